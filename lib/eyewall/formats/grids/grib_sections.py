"""The framing of GRIB messages. ecCodes trusts a section's stated length, and crashes where it is wrong."""

import mmap
import re
from pathlib import Path

from eyewall.errors import InputError

MESSAGE_START = re.compile(rb"GRIB...([\x01\x02])", re.DOTALL)  # it may follow a bulletin's header
_INDICATOR_BYTES, _SHORTEST_SECTION_BYTES = 16, 5


def check_sections(path: Path) -> None:
    """Refuse a file in which the sections of an edition 2 message do not lead to its end."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        at = 0
        while found := MESSAGE_START.search(data, at):
            start, at = found.start(), found.start() + _INDICATOR_BYTES
            if found[1] == b"\x01":
                at = max(at, start + int.from_bytes(data[start + 4 : start + 7]))
                continue
            end = start + int.from_bytes(data[at - 8 : at]) - 4
            while at < end and (length := int.from_bytes(data[at : at + 4])) >= _SHORTEST_SECTION_BYTES:
                at += length
            if at != end or data[end : end + 4] != b"7777":
                raise InputError(f"the GRIB message at byte {start:,} is damaged or truncated", path)
