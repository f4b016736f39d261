"""Best tracks of the Japan Meteorological Agency (RSMC Tokyo)."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from eyewall.formats.lines import Fields, read_lines
from eyewall.formats.storms.reading import Reading, Storm, checked_fixes, plural, proper_name, split_headers
from eyewall.formats.storms.statuses import statuses
from eyewall.formats.tabular.dates import from_digits
from eyewall.tables import KNOT_MS

SIGN = re.compile(r"^\s*66666\s.*\n\s*\d{8}\s+002\s", re.MULTILINE)
_HEADER = r"66666\s+(?P<year>\d\d)(?P<number>\d\d)\s+(?P<count>\d+)[\d\s]*(?P<name>.*?)\s*(\d{8})?"
_FIRST_YEAR = 1951


def read_jma(paths: Sequence[Path], encoding: str) -> Reading:
    headers, matches, rows, storm = split_headers(read_lines(paths, encoding), _HEADER)
    fields = Fields(rows, 7, commas=False)
    rows.refuse(fields.numbers(1, "indicator") != 2, "the second field should be 002")
    stamps = fields.numbers(0, "time")
    time = from_digits(stamps + np.where(stamps < _FIRST_YEAR % 100 * 1e6, 2000e6, 1900e6))
    lat, lon = fields.numbers(3, "latitude") / 10, fields.numbers(4, "longitude") / 10
    pressure, wind = fields.numbers(5, "pressure"), fields.numbers(6, "wind", required=False) * KNOT_MS  # from 1977
    fixes = checked_fixes(rows.refuse, storm, time, lat, lon, wind, pressure, statuses(fields.text(2), "TOKYO"))
    storms = []
    for header, file in zip(matches, headers.file, strict=True):
        season = _FIRST_YEAR + (int(header["year"]) - _FIRST_YEAR) % 100
        name = proper_name(header["name"].replace("NO-NAME", ""))
        storms.append(Storm(f"JMA{season}{header['number']}", name, "WP", season, paths[file], "TOKYO", 10))
    counts = f"{plural(len(paths), 'file')}, {plural(len(storms), 'storm')}, {plural(len(rows), 'row')}"
    return Reading(storms, fixes, [f"JMA: {counts}."])
