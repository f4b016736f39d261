"""A latitude-longitude grid, in whatever order and convention its file uses."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from eyewall.geodesy import wrap_longitude

_ROUNDING_DEGREES = 2e-3  # GRIB 1 stores thousandths of a degree


class Window(NamedTuple):
    """A rectangle of one time step. Its columns run on round the globe, so `column` may lie outside the file's."""

    step: int
    row: int
    rows: int
    column: int
    columns: int


@dataclass(frozen=True, eq=False)
class Grid:
    """`lon` rises without a jump from the file's column `first_column`. If the file runs west, it is negated."""

    lat: np.ndarray
    lon: np.ndarray
    eastward: int
    first_column: int
    periodic: bool

    @cached_property
    def spacing(self) -> float:
        """Degrees between points, in the finer direction."""
        return round(min(float(np.ptp(axis)) / (len(axis) - 1) for axis in (self.lat, self.lon)), 3)

    @cached_property
    def key(self) -> tuple:
        """Equal for equal grids, also when different tasks indexed them."""
        return self.lat.tobytes(), self.lon.tobytes(), self.eastward, self.first_column

    def locate(self, lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fractional row and column in the file, NaN outside the grid."""
        northward = np.sign(self.lat[1] - self.lat[0])
        row = np.interp(lat * northward, self.lat * northward, np.arange(len(self.lat)), np.nan, np.nan)
        edges = np.append(self.lon, self.lon[0] + 360) if self.periodic else self.lon
        column = np.interp(self._past_first(lon), edges - edges[0], np.arange(len(edges)), np.nan, np.nan)
        return row, column + self.first_column

    def margin_degrees(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """How far points are from the nearest edge, negative outside."""
        margin = np.minimum(lat - self.lat.min(), self.lat.max() - lat)
        if self.periodic:
            return margin
        turn = self._past_first(lon)
        return np.minimum(margin, np.minimum(turn, np.ptp(self.lon) - turn) * np.cos(np.radians(lat)))

    def coordinates(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """The latitudes of a window's rows and the longitudes of its columns."""
        lon = self.lon.take(np.arange(window.columns) + (window.column - self.first_column), mode="wrap")
        return self.lat[window.row : window.row + window.rows], lon * self.eastward

    def column_runs(self, window: Window) -> Iterator[slice]:
        """The file's columns that make up a window, in order."""
        start, left = window.column % len(self.lon), window.columns
        while left:
            count = min(left, len(self.lon) - start)
            yield slice(start, start + count)
            start, left = 0, left - count

    def _past_first(self, lon: np.ndarray) -> np.ndarray:
        turn = lon * self.eastward - self.lon[0]
        return turn - 360 * np.floor(turn / 360)


def grid_of(lat: np.ndarray, lon: np.ndarray) -> Grid | None:
    """The grid with these axes, if they make one. Files with the same axes share one object."""
    return _grid_of(*(np.asarray(axis, float).tobytes() for axis in (lat, lon)))


@lru_cache(64)
def _grid_of(lat_bytes: bytes, lon_bytes: bytes) -> Grid | None:
    lat, lon = np.frombuffer(lat_bytes), np.frombuffer(lon_bytes)
    if len(lon) > 2 and abs(wrap_longitude(lon[-1] - lon[0])) < _ROUNDING_DEGREES:
        lon = lon[:-1]  # the first meridian again, at 360
    if min(len(lat), len(lon)) < 2 or not np.isfinite(lon).all() or abs(np.sign(np.diff(lat)).sum()) != len(lat) - 1:
        return None
    eastward = 1 if np.median(wrap_longitude(np.diff(lon))) > 0 else -1
    gaps = (eastward * (np.roll(lon, -1) - lon)) % 360
    if abs(gaps.sum() - 360) > 1 or not gaps.all():
        return None
    periodic = bool(gaps.max() < 1.5 * np.median(gaps))
    first = 0 if periodic else (int(gaps.argmax()) + 1) % len(lon)  # sorting puts a Pacific region's middle at its ends
    turns = (eastward * (np.roll(lon, -first) - lon[first])) % 360
    return Grid(lat, eastward * lon[first] + turns, eastward, first, periodic)
