"""What storms did before in the same place and period of the year."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numba
import numpy as np
import pandas as pd

from eyewall.factors.land import distance_to_land_km, land_fraction
from eyewall.geodesy import displace, wrap_longitude

CLIMATOLOGY_HOURS = (12, 24, 36, 48)
CELL_DEGREES = 2.5
_MOTION_MEMORY_HOURS = 45
_GRID = (21, int(180 / CELL_DEGREES), int(360 / CELL_DEGREES))
# Periods per month, from January: one for January to April, then halves, and thirds in the peak season.
_FIRST_PERIOD = np.array([0, 0, 0, 0, 1, 3, 5, 8, 11, 14, 17, 19])
_PERIODS = np.array([1, 1, 1, 1, 2, 2, 3, 3, 3, 3, 2, 2])


def climatology_names(hours: Sequence[int] = CLIMATOLOGY_HOURS) -> list[str]:
    return [f"climate_{part}_{lead}h" for lead in hours for part in ("east", "poleward", "wind")]


def period_of_year(fixes: pd.DataFrame) -> np.ndarray:
    """One of 21 periods. The southern year is shifted by six months."""
    month = (fixes["time"].dt.month.to_numpy() - 1 + 6 * (fixes["lat"].to_numpy() < 0)) % 12
    day = np.minimum(fixes["time"].dt.day.to_numpy(), 30) - 1
    return _FIRST_PERIOD[month] + day * _PERIODS[month] // 30


@dataclass(frozen=True)
class Climatology:
    """Mean change in position and wind per cell and period, with a cell widened until it holds enough samples."""

    cells: np.ndarray  # the flat indices of those that hold any sample
    sums: np.ndarray  # those cells by quantities
    counts: np.ndarray
    min_samples: int

    @classmethod
    def fit(cls, fixes: pd.DataFrame, change: np.ndarray, min_samples: int) -> Self:
        """`change` is fixes by `CLIMATOLOGY_HOURS` by (east, poleward, wind), with NaN where it is not known."""
        by_cell = pd.DataFrame(change.reshape(len(fixes), 3 * len(CLIMATOLOGY_HOURS))).groupby(_cells(fixes))
        sums = by_cell.sum()
        return cls(sums.index.to_numpy(), sums.to_numpy(), by_cell.count().to_numpy(), min_samples)

    def factors(self, fixes: pd.DataFrame) -> pd.DataFrame:
        slots = np.full(_GRID, -1)
        slots.flat[self.cells] = np.arange(len(self.cells))
        wanted, inverse = np.unique(_cells(fixes), return_inverse=True)
        places = np.column_stack(np.unravel_index(wanted, _GRID))
        sums, counts = np.ascontiguousarray(self.sums), np.ascontiguousarray(self.counts)
        means = _widened_means(slots, sums, counts, places, self.min_samples)
        return pd.DataFrame(means[inverse], fixes.index, climatology_names(), np.float32)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(stored["cells"], stored["sums"], stored["counts"], int(stored["min_samples"]))


def curved_track_factors(fixes: pd.DataFrame, factors: pd.DataFrame) -> pd.DataFrame:
    """Land and latitude along a track that starts with the present motion and bends toward the climatological one."""
    lat, lon, sign = fixes["lat"].to_numpy(), fixes["lon"].to_numpy(), factors["hemisphere"].to_numpy()
    present = factors[["motion_east", "motion_poleward"]].to_numpy(float)
    late, early = (factors[[f"climate_east_{h}h", f"climate_poleward_{h}h"]].to_numpy(float) for h in (48, 24))
    columns, fractions = {}, []
    for hours in range(6, 97, 6):
        usual = early / 24 if hours <= 24 else (late - early) / 24
        memory = np.exp(-hours / _MOTION_MEMORY_HOURS)
        east, poleward = 6 * np.where(np.isnan(usual), present, memory * present + (1 - memory) * usual).T
        lat, lon = displace(lat, lon, east, poleward * sign)
        fractions.append(land_fraction(lat, lon))
        if hours % 24 == 0:
            columns[f"curved_abs_lat_{hours}h"] = np.abs(lat)
            columns[f"curved_land_distance_{hours}h"] = distance_to_land_km(lat, lon)
            columns[f"curved_land_fraction_{hours}h"] = np.mean(fractions[-4:], axis=0)
    return pd.DataFrame(columns, fixes.index, dtype=np.float32)


def _cells(fixes: pd.DataFrame) -> np.ndarray:
    row = ((fixes["lat"].to_numpy() + 90) / CELL_DEGREES).astype(int)
    column = ((wrap_longitude(fixes["lon"]) + 180) / CELL_DEGREES).astype(int)
    return np.ravel_multi_index((period_of_year(fixes), row, column), _GRID, mode="clip")


@numba.njit(cache=True, nogil=True)
def _widened_means(
    slots: np.ndarray, sums: np.ndarray, counts: np.ndarray, places: np.ndarray, min_samples: int
) -> np.ndarray:
    """Widen east and west, then north and south, in turn; past 30 degrees, make do with what there is."""
    quantities = sums.shape[1]
    means = np.full((len(places), quantities), np.nan)
    for index, (period, row, column) in enumerate(places):
        total, count = np.zeros(quantities), np.zeros(quantities)
        for step in range(25):
            wide, tall = (step + 1) // 2, step // 2
            for north in range(-tall, tall + 1, 1 if step % 2 else max(2 * tall, 1)):
                for east in range(-wide, wide + 1, 2 * wide if step % 2 else 1):
                    inside = 0 <= row + north < slots.shape[1]
                    slot = slots[period, row + north, (column + east) % slots.shape[2]] if inside else -1
                    for quantity in range(quantities if slot >= 0 else 0):
                        if np.isnan(means[index, quantity]):
                            total[quantity] += sums[slot, quantity]
                            count[quantity] += counts[slot, quantity]
            for quantity in range(quantities):
                if count[quantity] >= (min_samples if step < 24 else 1):
                    means[index, quantity] = total[quantity] / count[quantity]
            if count.min() >= min_samples:
                break
    return means
