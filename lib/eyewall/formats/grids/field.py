"""What a file holds of one quantity, and when each of its steps became known."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from eyewall.formats.grids.grid import Grid, Window

HOUR = np.timedelta64(3600, "s")
DAY = 24 * HOUR
_ANALYSIS_LIFE = 6 * HOUR


class Store(ABC):
    """Where the numbers are. It holds no open file, so it can be sent to a task."""

    @abstractmethod
    def read(self, field: Field, windows: Sequence[Window]) -> list[np.ndarray]:
        """Each window by level, row and column, as stored. No slab is unpacked twice."""

    @abstractmethod
    def decode(self, stored: np.ndarray) -> np.ndarray:
        """A new float64 array in the quantity's unit, NaN where there is no value."""


@dataclass(frozen=True)
class Timing:
    """For each step, the moment that it describes or its period ends, and when the next is due."""

    known: np.ndarray
    due: np.ndarray
    kind: str

    @classmethod
    def analyses(cls, times: np.ndarray) -> Self:
        # The life is fixed, not the file's own step, so that it can't depend on what comes later.
        return cls(times, times + _ANALYSIS_LIFE, "analyses")

    @classmethod
    def means(cls, start: np.ndarray, length: np.ndarray | np.timedelta64) -> Self:
        hours = np.max(length) / HOUR
        kind = "daily means" if hours == 24 else f"{hours:g} h means"
        return cls(start + length, start + 2 * length, kind)

    @classmethod
    def months(cls, times: np.ndarray) -> Self:
        """Means of the calendar months that hold these times."""
        end, next_end = (times.astype("datetime64[M]") + np.timedelta64(months, "M") for months in (1, 2))
        return cls(end.astype("datetime64[s]"), next_end.astype("datetime64[s]"), "monthly means")


@dataclass(frozen=True)
class Field:
    """`steps` are the store's numbers for the entries of `timing`, which `sorted_by_time` puts in order."""

    path: Path
    quantity: str
    levels: tuple[float, ...]
    grid: Grid
    timing: Timing
    steps: np.ndarray
    store: Store

    @property
    def source(self) -> str:
        return f"{self.grid.spacing:g} degree {self.timing.kind}"

    def span(self, times: np.ndarray, max_age: np.timedelta64) -> slice:
        """The part of some sorted times outside which this field serves none."""
        last = max(self.timing.due[-1], self.timing.known[-1] + max_age)
        return slice(np.searchsorted(times, self.timing.known[0]), np.searchsorted(times, last, side="right"))

    def serving(self, times: np.ndarray, max_age: np.timedelta64) -> np.ndarray:
        """For each time, the latest entry known by then, or -1 if there is none or it is out of date."""
        latest = np.searchsorted(self.timing.known, times, side="right") - 1
        fresh = (times < self.timing.due[latest]) | (times - self.timing.known[latest] <= max_age)
        return np.where(fresh, latest, -1)

    def take(self, entries: np.ndarray) -> Self:
        timing = Timing(self.timing.known[entries], self.timing.due[entries], self.timing.kind)
        return replace(self, timing=timing, steps=self.steps[entries])

    def sorted_by_time(self) -> Self:
        """In time order, with the first of any time that is given twice."""
        return self.take(np.unique(self.timing.known, return_index=True)[1])


class Unusable(Exception):
    """Why a variable or message gives no factors. The rest of its file may."""
