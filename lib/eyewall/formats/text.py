"""Text files, plain or gzipped, as UTF-8 with plain line ends."""

import codecs
import gzip
import zlib
from pathlib import Path

from eyewall.errors import InputError

MAX_TEXT_BYTES = 1 << 30
_HEAD_BYTES = 1 << 16


def read_utf8(path: Path, encoding: str) -> bytes:
    """The whole file."""
    if path.stat().st_size <= MAX_TEXT_BYTES:
        data = _content(path, MAX_TEXT_BYTES + 1)
        if len(data) <= MAX_TEXT_BYTES:
            return _decode(data, path, encoding, final=True).encode(errors="replace")
    raise InputError(f"holds more than the limit of {MAX_TEXT_BYTES >> 20} MiB of text; split it or use Parquet", path)


def read_head(path: Path, encoding: str) -> str:
    """The start of the file, enough to tell its format."""
    return _decode(_content(path, _HEAD_BYTES), path, encoding, final=False)


def signature(path: Path) -> bytes:
    """The first bytes, which tell binary formats apart. A folder can only be one of Parquet parts."""
    if path.is_dir():
        return b"PAR1"
    if not path.is_file():
        raise InputError("is not a regular file" if path.exists() else "no such file or folder", path)
    with path.open("rb") as file:
        return file.read(4)


def _content(path: Path, size: int) -> bytes:
    if not signature(path).startswith(b"\x1f\x8b"):
        with path.open("rb") as file:
            return file.read(min(size, path.stat().st_size))
    try:
        with gzip.open(path) as packed:
            return packed.read(size)
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise InputError("the gzip file is damaged or cut short", path) from None


def _decode(data: bytes, path: Path, encoding: str, final: bool) -> str:
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(data, final)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"is not {encoding.removesuffix('-sig')} text; if it is text, give --encoding (gbk, latin-1, utf-16)"
        raise InputError(cause, path, line) from None
    # Loggers leave NUL bytes, DOS leaves Ctrl-Z, and joining files leaves byte-order marks inside.
    for mark in "\0\x1a\ufeff":
        text = text.replace(mark, "")
    text = text.replace("\u00a0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
