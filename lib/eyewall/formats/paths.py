"""Turning the paths that users give into files."""

import glob
from collections.abc import Iterable
from pathlib import Path

from eyewall.errors import InputError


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
    if not path.is_dir() or path.suffix == ".parquet":
        return [path]
    return [file for entry in sorted(path.iterdir()) if not entry.name.startswith(".") for file in _files_in(entry)]
