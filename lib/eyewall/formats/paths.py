"""Turning the paths that users give into files."""

import glob
from collections.abc import Iterable
from pathlib import Path

from eyewall.errors import InputError

_HIDDEN = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


def expand_paths(paths: Iterable[Path]) -> list[Path]:
    """The files that some files, folders and globs name, each once. A folder of Parquet parts counts as one file."""
    files: dict[Path, Path] = {}
    for given in paths:
        path = given.expanduser()
        matches = [path] if path.exists() else map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
        found = [file for match in matches for file in _files_in(match)]
        if not found:
            raise InputError("the folder holds no files" if path.is_dir() else "no such file or folder", given)
        for file in found:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir() or path.suffix == ".parquet" or (path / "_SUCCESS").exists():
        return [path]
    entries = [path / name for name in sorted(entry.name for entry in path.iterdir()) if not name.startswith(_HIDDEN)]
    if entries and all(entry.name.startswith("part") and entry.suffix == ".parquet" for entry in entries):
        return [path]
    return [file for entry in entries for file in _files_in(entry)]
