"""The result folder: one writer at a time, and results that appear whole or not at all."""

import errno
import fcntl
import json
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from eyewall import __version__
from eyewall.errors import InputError
from eyewall.manifest import MANIFEST, WORK, file_hash, model_hashes, parse_manifest, read_manifest
from eyewall.settings.base import CommandSettings
from eyewall.stages import Stages
from eyewall.tables import FORMAT_VERSION
from eyewall.versions import library_versions

_HASH_LIMIT_BYTES = 1 << 28
_DISK_FULL = re.compile(r"No space left|\d requested and \d+ written")  # libraries and Spark drop the error number


class ResultFolder:
    """Where a command writes. Nothing shows in the user's folder until the command has succeeded."""

    def __init__(self, work: Path) -> None:
        self.root = work / "partial"
        self.scratch = work / "scratch"
        self.inputs: dict[str, str] = {}
        self.seconds: dict[str, float] = {}
        self.facts: dict[str, Any] = {}
        self.stages = Stages(work / "stages", self.inputs, library_versions())

    def path(self, name: str) -> Path:
        """Where to write the result that users will find under this relative name."""
        target = self.root / name
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    def record_inputs(self, files: Iterable[Path]) -> None:
        """Note each file's hash or, where reading them all would rival the job itself, its size and time."""
        found = [file for path in files for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
        statuses = {file: file.stat() for file in found if file.is_file()}
        hashed = sum(status.st_size for status in statuses.values()) <= _HASH_LIMIT_BYTES
        for file, status in statuses.items():
            stamp = f"size:{status.st_size},changed_ns:{status.st_ctime_ns}"
            self.inputs[str(file)] = file_hash(file) if hashed else stamp

    def resume_notes(self) -> list[str]:
        return [f"Kept from an earlier run: {', '.join(self.stages.resumed)}."] if self.stages.resumed else []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Add the block's seconds to the manifest."""
        start = time.perf_counter()
        yield
        self.seconds[name] = round(self.seconds.get(name, 0) + time.perf_counter() - start, 3)


@contextmanager
def result_folder(command: str, settings: CommandSettings) -> Iterator[ResultFolder]:
    """Claim `settings.out`, and on success replace the same command's earlier result there."""
    out = settings.out.resolve()
    work = out / WORK
    if out.exists() and not work.is_dir() and not _is_free_or_ours(out):
        raise InputError("this is not an eyewall result folder; give --out a new or empty one", settings.out)
    is_new = not out.exists()
    work.mkdir(parents=True, exist_ok=True)
    with (work / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.fstat(lock.fileno()).st_nlink:  # its holder failed, and removed it, after we opened it
                raise BlockingIOError
        except BlockingIOError:
            raise InputError("another eyewall command is writing this folder", settings.out) from None
        _publish(out)
        nothing: dict[str, Any] = {"command": command, "files": []}
        earlier = read_manifest(out) if (out / MANIFEST).exists() else nothing
        if earlier["command"] != command:
            raise InputError(f"holds the result of `eyewall {earlier['command']}`; choose another --out", settings.out)
        folder = ResultFolder(work)
        for directory in (folder.root, folder.scratch):
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
        try:
            yield folder
            _seal(folder, command, settings, out, earlier["files"])
            _publish(out)
            folder.stages.prune()
        except OSError as error:
            if _DISK_FULL.search(str(error)):
                cause = "the disk is full; earlier results are untouched. Make room and run this again"
                raise OSError(errno.ENOSPC, cause, str(settings.out)) from error
            raise
        finally:
            shutil.rmtree(folder.root, ignore_errors=True)
            shutil.rmtree(folder.scratch, ignore_errors=True)
            if not (out / MANIFEST).exists() and not (work / "ready").exists() and not any(work.glob("stages/*/*")):
                shutil.rmtree(work)
                if is_new and not any(out.iterdir()):
                    out.rmdir()


def _is_free_or_ours(out: Path) -> bool:
    return out.is_dir() and (not any(out.iterdir()) or ((out / MANIFEST).exists() and bool(read_manifest(out))))


def _seal(folder: ResultFolder, command: str, settings: CommandSettings, out: Path, earlier: list[str]) -> None:
    """Write the manifest and mark the result complete, in one rename."""
    files = sorted(entry.name for entry in folder.root.iterdir())
    for name in set(files) - set(earlier):
        if (out / name).exists():
            raise InputError("was not written by eyewall and would be overwritten; move it", out / name)
    manifest = {
        "format_version": FORMAT_VERSION,
        "eyewall": __version__,
        "command": command,
        "seed": settings.seed,
        "settings": settings.model_dump(mode="json"),
        "inputs": folder.inputs,
        "libraries": library_versions(),
        "resumed": folder.stages.resumed,
        "seconds": folder.seconds,
        "files": files,
        "models": model_hashes(folder.root),
        **folder.facts,
    }
    folder.path(MANIFEST).write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    folder.root.rename(folder.root.with_name("ready"))


def _publish(out: Path) -> None:
    """Move a complete result into place. Safe to repeat, so the next command finishes an interrupted move."""
    ready = out / WORK / "ready"
    if (ready / MANIFEST).exists():
        earlier = parse_manifest(out)["files"] if (out / MANIFEST).exists() else []
        replaced = {entry.name for entry in ready.iterdir()} - {MANIFEST}
        outdated = replaced | (set(earlier) - set(parse_manifest(ready)["files"]))
        for entry in [entry for entry in out.iterdir() if entry.name in outdated]:
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        for name in [*replaced, MANIFEST]:
            (ready / name).replace(out / name)
    shutil.rmtree(ready, ignore_errors=True)
