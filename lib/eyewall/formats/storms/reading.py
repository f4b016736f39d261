"""What every reader of tracks returns, and the checks that they share."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from eyewall.errors import InputError
from eyewall.formats.lines import Lines
from eyewall.geodesy import wrap_longitude

MAX_WIND_MS = 125  # CMA gives 110 m/s in the 1950s
_PRESSURE_RANGE_HPA = 800, 1100
_NO_NAME = re.compile(r"\(?(nameless|unnamed|not[_ ]named|no[_ ]?name|invest)\b.*|未命名|无名|", re.IGNORECASE)


class NotTracksError(InputError):
    """A file that holds something else. Among a folder's files it is a stray, not a fault."""


@dataclass(frozen=True)
class Storm:
    """One file's account of a storm. Accounts by one `agency` may be joined; None is a user's table."""

    storm_id: str
    name: str | None
    basin: str
    season: int
    path: Path
    agency: str | None
    wind_averaging_minutes: int | None


@dataclass(frozen=True)
class Reading:
    """Storms, and their fixes as arrays: storm (an index into `storms`), time, lat, lon, wind, pressure, status."""

    storms: list[Storm]
    fixes: dict[str, np.ndarray]
    notes: list[str] = field(default_factory=list)


def checked_fixes(
    refuse: Callable[[np.ndarray, str], None],
    storm: np.ndarray,
    time: np.ndarray,
    lat: np.ndarray,
    lon: np.ndarray,
    wind: np.ndarray,
    pressure: np.ndarray,
    status: np.ndarray,
) -> dict[str, np.ndarray]:
    """Fixes with null for the sentinels of wind and pressure. An impossible time, position or wind is refused."""
    refuse(np.isnat(time), "there is no such date and time")
    refuse(~(np.abs(lat) <= 90) | ~(np.abs(lon) <= 360), "the position is not on the globe")
    refuse(wind > MAX_WIND_MS, f"the wind is above {MAX_WIND_MS} m/s")
    wind, lon = np.where(wind > 0, wind, np.nan), tidy_longitude(lon)
    pressure = plausible_pressure(pressure)
    return {"storm": storm, "time": time, "lat": lat, "lon": lon, "wind": wind, "pressure": pressure, "status": status}


def tidy_longitude(lon: np.ndarray) -> np.ndarray:
    """In [-180, 180), so that 185.1 and -174.9 are the same number."""
    wrapped = wrap_longitude(lon)
    return np.where(wrapped == lon, lon, np.round(wrapped, 9))


def plausible_pressure(pressure: np.ndarray) -> np.ndarray:
    return np.where((pressure >= _PRESSURE_RANGE_HPA[0]) & (pressure <= _PRESSURE_RANGE_HPA[1]), pressure, np.nan)


def proper_name(name: str | None) -> str | None:
    """None for the words that agencies write where a storm has no name."""
    return None if name is None or _NO_NAME.fullmatch(name.strip()) else name.strip()


def split_headers(lines: Lines, pattern: str) -> tuple[Lines, list[re.Match[str]], Lines, np.ndarray]:
    """Header lines with their matches, the other lines, and each one's header. Headers give a `count` of rows."""
    is_header = lines.matching(r"^\s*(66666\s|[A-Za-z]{2}\d{6}\s*,)")
    lines.refuse(~is_header & (np.diff(lines.file, prepend=-1) != 0), "a storm's header should come first")
    headers, rows = lines.take(is_header), lines.take(~is_header)
    storm = (np.cumsum(is_header) - 1)[~is_header]
    found = [re.fullmatch(pattern, text.strip()[:200], re.ASCII) for text in headers.text.to_pylist()]
    headers.refuse(np.array([match is None for match in found]), "the header cannot be read")
    matches = [match for match in found if match]
    for index, (match, count) in enumerate(zip(matches, np.bincount(storm, minlength=len(matches)), strict=True)):
        if int(match["count"]) != count or not count:
            cause = f"the header announces {int(match['count'])} rows, but {count} follow; the file may be cut short"
            raise headers.error(index, cause)
    return headers, matches, rows, storm


def first_rows(storm: np.ndarray) -> np.ndarray:
    """Where each run of equal numbers starts."""
    return np.flatnonzero(np.diff(storm, prepend=-1))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("x") else "s")
