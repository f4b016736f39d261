"""Best tracks of the China Meteorological Administration."""

import re
from pathlib import Path

import pandas as pd

from eyewall.geodesy import wrap_longitude
from eyewall.tables import TRACK_COLUMNS

_STATUS = {"0": "DB", "1": "TD", "2": "TS", "3": "STS", "4": "TY", "5": "STY", "6": "SUPERTY", "9": "EX"}


def read_cma(path: Path, encoding: str) -> pd.DataFrame:
    rows = []
    lines = [line.split() for line in path.read_text(encoding).splitlines() if line.strip()]
    for index, fields in enumerate(lines):
        if fields[0] == "66666":
            serial, name, start = int(fields[3]), " ".join(fields[7:-1]), lines[index + 1][0]
            # The header has no year, and a storm may start in the year before or after the one that numbers it.
            season = int(start[:4]) + (start[4:6] == "12" and serial <= 2) - (start[4:6] == "01" and serial > 10)
            centre = re.search(r"\(-\)(\d+)$", name)
            storm = f"CMA{season}{serial:02}" + (f"-{centre[1]}" if centre else "")
        else:
            time, grade, lat, lon, pressure, wind = fields[:6]
            position = int(lat) / 10, int(lon) / 10
            rows.append((storm, name, "WP", season, time, *position, float(wind) or None, float(pressure), grade))
    fixes = pd.DataFrame(rows, columns=TRACK_COLUMNS)
    fixes["time"] = pd.to_datetime(fixes["time"], format="%Y%m%d%H").dt.as_unit("us")
    return fixes.assign(lon=wrap_longitude(fixes["lon"]), status=fixes["status"].map(_STATUS))
