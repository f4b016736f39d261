"""Our code as a zip, for workers that have only the dependencies."""

import hashlib
import os
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path


def pack() -> dict[str, bytes]:
    """Each source file by its name in the zip."""
    package = Path(__file__).parent
    return {
        source.relative_to(package.parent).as_posix(): source.read_bytes() for source in sorted(package.rglob("*.py"))
    }


def write_zip(path: Path) -> None:
    """The same code gives the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, source in pack().items():
            archive.writestr(zipfile.ZipInfo(name), source)


def unpack(archive: Path) -> Path:
    """The package as real files, in the same place for every job that ships this code.

    Numba files its cache by the source's path, and Spark gives the zip a new one in each job, so without this each
    executor would compile every kernel every time.
    """
    name = hashlib.sha256(archive.read_bytes()).hexdigest()[:16]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111  # may have no home
    for parent in (cache / "eyewall" / "shipped", archive.parent):
        with suppress(OSError):  # a read-only home, or another worker got there first
            if not (parent / name).exists():
                parent.mkdir(parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(dir=parent) as scratch, zipfile.ZipFile(archive) as zipped:
                    zipped.extractall(Path(scratch, name))
                    Path(scratch, name).rename(parent / name)
        if (parent / name).exists():
            return parent / name / "eyewall"
    return archive / "eyewall"
