"""Where each storm was, and how strong, some hours before or after each fix. Lags go by time, never by row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from eyewall.geodesy import displace, displacement_km, wrap_longitude
from eyewall.tables import FIX_KEY

STEP_HOURS = 6
_LONGEST_GAP_HOURS = 12
_STORM_STRIDE = 1 << 40  # seconds; far longer than any archive, so one sorted key holds storm and time


@dataclass(frozen=True)
class State:
    """One value per fix, NaN where it is not known."""

    lat: np.ndarray
    lon: np.ndarray
    wind: np.ndarray
    pressure: np.ndarray


class History:
    """Lookups along tracks. `fixes` holds one row per storm and time: of a time given twice, the first."""

    def __init__(self, fixes: pd.DataFrame) -> None:
        self.fixes = fixes.drop_duplicates(FIX_KEY).sort_values(FIX_KEY, kind="stable", ignore_index=True)
        self.storm, self.storm_ids = pd.factorize(self.fixes["storm_id"])
        self.now = State(*(self.fixes[name].to_numpy(float) for name in ("lat", "lon", "wind", "pressure")))
        self.poleward = np.where(self.now.lat < 0, -1.0, 1.0)
        self._key = self.storm * _STORM_STRIDE + self.fixes["time"].to_numpy("datetime64[s]").astype(np.int64)
        self._past = {0: self.now}

    def rows_at(self, hours: int) -> np.ndarray:
        """The row of the same storm exactly `hours` later (earlier if negative), or -1."""
        return self._rows(self._key + hours * 3600)

    def find(self, storm_ids: pd.Series, times: pd.Series, hours: Sequence[ArrayLike] = (0,)) -> list[np.ndarray]:
        """For each offset in `hours`, the row of each storm that long after each time, or -1."""
        codes, distinct = pd.factorize(storm_ids)
        storm = self.storm_ids.get_indexer(np.asarray(distinct))[codes]
        key = storm * _STORM_STRIDE + times.to_numpy("datetime64[s]").astype(np.int64)
        return [self._rows(key + np.multiply(offset, 3600)) for offset in hours]

    def _rows(self, wanted: np.ndarray) -> np.ndarray:
        rows = np.minimum(np.searchsorted(self._key, wanted), len(self._key) - 1)
        return np.where(self._key[rows] == wanted, rows, -1)

    def before(self, hours: int) -> State:
        """The state `hours` earlier, interpolated across a short gap. It never draws on a later fix."""
        if hours not in self._past:
            wanted = self._key - hours * 3600
            late = np.searchsorted(self._key, wanted)
            exact = self._key[late] == wanted
            early = np.where(exact, late, late - 1)
            gap = self._key[late] - self._key[early]
            known = (early >= 0) & (gap <= _LONGEST_GAP_HOURS * 3600)
            share = np.where(known, (wanted - self._key[early]) / np.maximum(gap, 1), np.nan)
            now = self.now
            lon = wrap_longitude(now.lon[early] + share * wrap_longitude(now.lon[late] - now.lon[early]))
            lat, wind, pressure = (x[early] + share * (x[late] - x[early]) for x in (now.lat, now.wind, now.pressure))
            self._past[hours] = State(lat, lon, wind, pressure)
        return self._past[hours]

    def velocity_kmh(self, start_hours: int, end_hours: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Mean motion east and north from `start_hours` ago to `end_hours` ago."""
        start, end = self.before(start_hours), self.before(end_hours)
        east, north = displacement_km(start.lat, start.lon, end.lat, end.lon)
        return east / (start_hours - end_hours), north / (start_hours - end_hours)

    @cached_property
    def motion_kmh(self) -> tuple[np.ndarray, np.ndarray]:
        """The last 12 h of motion, or as much of it as there is. A storm with no past stands still."""
        east = north = np.zeros(len(self.fixes))
        for hours in (3, 6, 12):
            longer_east, longer_north = self.velocity_kmh(hours)
            east, north = np.where(np.isnan(longer_east), (east, north), (longer_east, longer_north))
        return east, north

    def extrapolate(self, hours: float) -> tuple[np.ndarray, np.ndarray]:
        """Latitude and longitude after `hours` more of the present motion."""
        east, north = self.motion_kmh
        return displace(self.now.lat, self.now.lon, east * hours, north * hours)
