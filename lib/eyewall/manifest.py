"""`run.json`: what a result folder holds, and whether its models are as they were saved."""

import hashlib
import json
from pathlib import Path
from typing import Any

from eyewall.errors import InputError
from eyewall.tables import FORMAT_VERSION

MANIFEST = "run.json"
WORK = ".eyewall"
_REQUIRED = {"eyewall": str, "command": str, "settings": dict, "files": list, "models": dict}


def read_manifest(out: Path) -> dict[str, Any]:
    """A finished result's manifest."""
    if (out / WORK / "ready" / MANIFEST).exists():
        raise InputError("its command has not finished replacing the result; run that again", out)
    return parse_manifest(out)


def parse_manifest(out: Path) -> dict[str, Any]:
    """The manifest in a folder, if this release can read it."""
    try:
        manifest = json.loads((out / MANIFEST).read_bytes())
        is_later = manifest["format_version"] > FORMAT_VERSION
        is_whole = all(isinstance(manifest.get(key), kind) for key, kind in _REQUIRED.items())
    except OSError, ValueError, KeyError, TypeError:
        is_later = is_whole = False
    if is_later:
        version = manifest["format_version"]
        raise InputError(f"written in format {version}, and this release reads up to {FORMAT_VERSION}; upgrade", out)
    if not is_whole:
        raise InputError(f"not an eyewall result folder: it has no readable {MANIFEST}", out)
    return manifest


def model_hashes(out: Path) -> dict[str, str]:
    files = sorted(path for path in (out / "models").rglob("*") if path.is_file())
    return {path.relative_to(out).as_posix(): file_hash(path) for path in files}


def checked_manifest(out: Path, command: str) -> dict[str, Any]:
    """The manifest of this command's result, once every file of its models is known to be there and unchanged."""
    manifest = read_manifest(out)
    if manifest["command"] != command:
        raise InputError(f"holds the result of `eyewall {manifest['command']}`, not of `eyewall {command}`", out)
    found = model_hashes(out)
    for name, digest in manifest["models"].items():
        if found.get(name) != digest:
            fault = "has changed since it was saved" if name in found else "is missing"
            raise InputError(f"this part of the saved model {fault}; copy the folder again", out / name)
    return manifest


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
