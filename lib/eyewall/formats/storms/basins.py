"""A storm's basin and season."""

from datetime import datetime

import numpy as np

from eyewall.geodesy import wrap_longitude
from eyewall.settings.tracks import BASINS

# The Americas between the Pacific and the Atlantic, as latitudes and longitudes.
_DIVIDE = [0, 8, 9, 11, 14, 17, 19, 24, 32], [-77, -78, -83, -85, -88, -95, -99, -103, -108]


def basin_of(code: str | None, lat: float, lon: float) -> str:
    """IBTrACS's code for a basin's other codes or, where they don't settle it, for the place where a storm forms."""
    named = BASINS.get((code or "").upper(), [])
    if len(named) == 1:
        return named[0]
    lon = float(wrap_longitude(lon))
    if lat < 0 or code == "SH":
        return "SI" if 10 <= lon < 135 else "SA" if -70 <= lon < 10 else "SP"
    return "WP" if lon >= 100 else "NI" if lon >= 30 else "NA" if lon >= np.interp(lat, *_DIVIDE) else "EP"


def season_of(start: datetime, basin: str, stated: float | None = None) -> int:
    """A southern season runs from July to June, and has the number of the year in which it ends.

    A source's own label stands where it can be true, as when an agency counts a storm of late December to next year.
    """
    is_south = basin.startswith("S")
    season = start.year + (is_south and start.month >= 7)
    if stated in (season - 1, season + 1) and (not is_south or start.month in (6, 7)):
        return int(stated)
    return season


def numbering_year(start: datetime, number: int) -> int:
    """The year that numbers a northern storm, which may form in the December before or the January after."""
    return start.year + (start.month == 12 and number <= 2) - (start.month == 1 and 10 < number < 70)
