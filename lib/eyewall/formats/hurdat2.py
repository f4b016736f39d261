"""HURDAT2, the best tracks of the National Hurricane Center."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from eyewall.formats.lines import Fields, Lines, read_lines
from eyewall.formats.storms.basins import basin_of
from eyewall.formats.storms.reading import Reading, Storm, checked_fixes, first_rows, plural, proper_name, split_headers
from eyewall.formats.storms.statuses import statuses
from eyewall.formats.tabular.dates import from_digits
from eyewall.tables import KNOT_MS

SIGN = re.compile(r"^\s*[A-Z]{2}\d{6}\s*,[^,\n]*,\s*\d+[\s,]*$\s*\d{8}\b(?![\d-])", re.MULTILINE)
_HEADER = r"(?P<id>[A-Z]{2}\d{6})\s*,(?P<name>[^,]*),\s*(?P<count>\d+)[\s,]*"
_ROW = [r"\d{8}", r"\d{1,4}", "[A-Z]?", "[A-Z]{2}", r"[\d.]+[NS]", r"-?[\d.]+[EW]", r"-?\d+", r"-?\d+"]


def read_hurdat2(paths: Sequence[Path], encoding: str) -> Reading:
    headers, matches, rows, storm = split_headers(read_lines(paths, encoding), _HEADER)
    rows, repairs = _with_commas(rows)
    fields = Fields(rows, len(_ROW), commas=True)
    hour, minute = np.divmod(fields.numbers(1, "time"), 100)
    time = from_digits(fields.numbers(0, "date") * 100 + hour, minute)
    lat, lon = fields.degrees(4, "latitude", "NS"), fields.degrees(5, "longitude", "EW")
    wind, pressure = fields.numbers(6, "wind") * KNOT_MS, fields.numbers(7, "pressure")
    fixes = checked_fixes(rows.refuse, storm, time, lat, lon, wind, pressure, statuses(fields.text(3)))
    storms = []
    for header, file, row in zip(matches, headers.file, first_rows(storm), strict=True):
        basin, season = basin_of(header["id"][:2], lat[row], lon[row]), int(header["id"][4:])
        storms.append(Storm(header["id"], proper_name(header["name"]), basin, season, paths[file], "USA", 1))
    counts = f"{plural(len(paths), 'file')}, {plural(len(storms), 'storm')}, {plural(len(rows), 'row')}"
    return Reading(storms, fixes, [f"HURDAT2: {counts}.", *repairs])


def _with_commas(rows: Lines) -> tuple[Lines, list[str]]:
    """Put back a comma that is missing where blanks still part the fields, as in some of NHC's own releases."""
    broken = rows.take(~rows.matching(r"^\s*" + r"\s*,\s*".join(_ROW) + r"\s*(,|$)"))
    if not len(broken):
        return rows, []
    loose = r"^\s*" + r"(?:\s*,\s*|\s+)".join(f"({field})" for field in _ROW) + r"(?:[\s,].*)?$"
    broken.refuse(~broken.matching(loose), "expected date, time, record, status, latitude, longitude, wind, pressure")
    text = pc.replace_substring_regex(rows.text, loose, ",".join(rf"\{index + 1}" for index in range(len(_ROW))))
    notes = [
        str(broken.error(row, "a comma is missing; the line was read by its blanks.")) for row in range(len(broken))
    ]
    return replace(rows, text=text), notes[:10]
