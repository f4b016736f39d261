"""What the base models see at each step. All of it comes from that step and earlier ones, and none of it is a level.

The target is measured from its present value in units of its recent movement, so that a bloom and a calm month look
alike to a model, and what it learns in one holds in the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from eyewall.models.buoy.series import DAY, Series

_LIMIT = 30
_MOVEMENT_STEPS = 12
_RHYTHM_DAYS = (2, 7)


@dataclass(frozen=True)
class Inputs:
    """One row per step. A forecast is `level + scale * change`, and the models learn `change`."""

    level: np.ndarray
    scale: np.ndarray
    summary: np.ndarray  # the latest reading, recent means and medians, and how unsettled the target is
    rhythm: np.ndarray  # steps by leads by memories: the usual change over that lead from this time of day
    clock: np.ndarray
    drivers: np.ndarray
    change: np.ndarray  # steps by leads; NaN unless both ends were observed
    reach: np.ndarray  # of each lead, in steps
    window: int

    @classmethod
    def of(cls, series: Series, leads: Sequence[int], window: int, floor: float) -> Self:
        """`floor` keeps the scale above zero where the target stands still."""
        target, level = series.target, series.target.ffill()
        movement = target.dropna().diff().abs().reindex(series.times)
        scale = _recent(movement, _MOVEMENT_STEPS).fillna(0) + floor
        marks = [
            series.latest.ffill(),
            level + (series.latest - target).shift(1).fillna(0),
            *(level.rolling(steps, min_periods=1).median() for steps in (3, 6, 12, 24)),
            *(_recent(target, steps) for steps in (6, 24)),
        ]
        unrest = [np.log((_recent(movement, steps).fillna(0) + floor) / scale) for steps in (3, 168)]
        same_hour = pd.concat([level.shift(day * series.steps_per_day) for day in range(7)], axis=1)
        usual = [np.arcsinh((same_hour.iloc[:, :days].median(axis=1) - level) / scale) for days in (3, 7)]
        summary = np.column_stack([*usual, *((mark - level) / scale for mark in marks), *unrest])
        rhythm = np.stack([_rhythm(series, series.steps(lead), scale) for lead in leads], axis=1)
        change = np.column_stack([(series.ahead(lead) - target) / scale for lead in leads])
        summary, rhythm, clock, drivers = map(_bounded, (summary, rhythm, _clock(series), _departures(series.drivers)))
        reach = np.array([series.steps(lead) for lead in leads])
        return cls(level.to_numpy(), scale.to_numpy(), summary, rhythm, clock, drivers, change, reach, window)

    def past(self, rows: np.ndarray) -> np.ndarray:
        """The steps in the window that ends at each row, oldest first."""
        return np.maximum(rows[..., None] + np.arange(1 - self.window, 1), 0)

    def history(self, rows: np.ndarray) -> np.ndarray:
        return _bounded((self.level[self.past(rows)] - self.level[rows, None]) / self.scale[rows, None])

    def lessons(self, start: int, stop: int) -> np.ndarray:
        """`change`, with NaN for each pair that is not wholly between these steps."""
        steps = np.arange(len(self.change))[:, None]
        return np.where((steps >= start) & (steps + self.reach < stop), self.change, np.nan)

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Errors count in the target's own unit, so lively steps matter more; the root keeps one bloom from ruling."""
        roots = np.sqrt(self.scale[rows])
        return roots / roots.mean()


def scale_floor(target: pd.Series) -> float:
    movement = target.dropna().diff().abs()
    return 0.1 * float(movement[movement > 0].median())


def _recent(values: pd.Series, steps: float) -> pd.Series:
    return values.ewm(halflife=steps, ignore_na=True).mean()


def _bounded(values: np.ndarray) -> np.ndarray:
    return np.clip(np.nan_to_num(values), -_LIMIT, _LIMIT).astype(np.float32)


def _rhythm(series: Series, reach: int, scale: pd.Series) -> np.ndarray:
    day = series.steps_per_day
    if reach % day == 0:  # over whole days there is no daily cycle to follow, only a drift that need not last
        return np.zeros((len(series), len(_RHYTHM_DAYS)))
    finished = (series.target.diff(reach) / scale).shift(-reach % day).to_numpy()
    by_hour = pd.DataFrame(np.pad(finished, (0, -len(series) % day)).reshape(-1, day))
    return np.column_stack([_recent(by_hour, days).to_numpy().ravel()[: len(series)] for days in _RHYTHM_DAYS])


def _clock(series: Series) -> np.ndarray:
    angle = 2 * np.pi * ((series.times - series.times.normalize()) / DAY).to_numpy()
    return np.column_stack([wave(turns * angle) for turns in (1, 2) for wave in (np.sin, np.cos)]) * (series.step < DAY)


def _departures(drivers: pd.DataFrame) -> np.ndarray:
    """Each driver's last change and its departure from its recent mean, against their usual size, within (-1, 1)."""
    filled = drivers.ffill()
    departures = pd.concat([filled.diff(), filled - _recent(filled, 12)], axis=1, ignore_index=True)
    usual = _recent(departures.abs(), 72).to_numpy() + 1e-9 * np.tile(filled.abs().to_numpy(), 2)
    return np.tanh(departures.to_numpy() / np.where(usual > 0, 2 * usual, np.inf))
