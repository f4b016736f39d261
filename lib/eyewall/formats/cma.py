"""Best tracks of the China Meteorological Administration."""

import re
from collections.abc import Sequence
from pathlib import Path

from eyewall.formats.lines import Fields, read_lines
from eyewall.formats.storms.basins import numbering_year
from eyewall.formats.storms.reading import Reading, Storm, checked_fixes, first_rows, plural, proper_name, split_headers
from eyewall.formats.storms.statuses import statuses
from eyewall.formats.tabular.dates import from_digits

SIGN = re.compile(r"^\s*66666\s.*\n\s*\d{10}\s", re.MULTILINE)
_HEADER = r"66666\s+\d+\s+(?P<count>\d+)\s+(?P<serial>\d{1,4})\s+[\d,]+\s+\d+\s+\d+\s*(?P<name>.*?)\s*(\d{8})?"


def read_cma(paths: Sequence[Path], encoding: str) -> Reading:
    headers, matches, rows, storm = split_headers(read_lines(paths, encoding), _HEADER)
    fields = Fields(rows, 6, commas=False)
    time = from_digits(fields.numbers(0, "time"))
    lat, lon = fields.numbers(2, "latitude") / 10, fields.numbers(3, "longitude") / 10
    pressure, wind = fields.numbers(4, "pressure"), fields.numbers(5, "wind")
    fixes = checked_fixes(rows.refuse, storm, time, lat, lon, wind, pressure, statuses(fields.text(1), "CMA"))
    storms = []
    for header, file, start in zip(matches, headers.file, time[first_rows(storm)].tolist(), strict=True):
        serial, centre = int(header["serial"]), re.search(r"\(-\)(\d+)$", header["name"])
        season = numbering_year(start, serial)
        storm_id = f"CMA{season}{serial:02}" + (f"-{centre[1]}" if centre else "")
        storms.append(Storm(storm_id, proper_name(header["name"]), "WP", season, paths[file], "CMA", 2))
    centres = sum("-" in found.storm_id for found in storms)
    kinds = f"{plural(len(storms) - centres, 'storm')} and {plural(centres, 'sub-centre')}"
    counts = f"{plural(len(paths), 'file')}, {plural(len(storms), 'header')} ({kinds}), {plural(len(rows), 'row')}"
    return Reading(storms, fixes, [f"CMA: {counts}."])
