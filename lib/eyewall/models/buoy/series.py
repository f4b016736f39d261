"""Readings on a regular step, and the columns that cannot be drivers."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

import numpy as np
import pandas as pd

from eyewall.errors import InputError

MAX_STEPS = 1_000_000
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
_USUAL_HOURS = (1, 2, 3, 4, 6, 8, 12, 24)


@dataclass(frozen=True)
class Series:
    """Means over [t, t + step), labelled t, from the target's first reading to its last. A step with none is NaN.

    `latest` is the target's last reading within each step, which is fresher than the mean.
    """

    target: pd.Series
    latest: pd.Series
    drivers: pd.DataFrame
    step: timedelta

    @classmethod
    def of(cls, readings: pd.DataFrame, target: str, step: timedelta) -> Self:
        """From readings indexed by time, in order."""
        known = readings[target].dropna().index
        if known.empty:
            raise InputError(f"column {target!r} holds no readings")
        first, last = known[0].floor(step), known[-1].floor(step)
        if (last - first) / step > MAX_STEPS:
            raise InputError(
                f"{first} to {last} is over the limit of {MAX_STEPS:,} steps; give --start, --end or a longer --step"
            )
        times = pd.date_range(first, last, freq=step, unit="us")
        steps = readings.groupby(readings.index.floor(step))
        means = steps.mean().reindex(times)
        return cls(means[target], steps[target].last().reindex(times), means.drop(columns=target), step)

    def __len__(self) -> int:
        return len(self.target)

    @property
    def times(self) -> pd.DatetimeIndex:
        return self.target.index

    @property
    def steps_per_day(self) -> int:
        return max(DAY // self.step, 1)

    def head(self, count: int) -> Self:
        return type(self)(self.target[:count], self.latest[:count], self.drivers[:count], self.step)

    def steps(self, lead: int) -> int:
        return lead * HOUR // self.step

    def ahead(self, lead: int) -> np.ndarray:
        """What a forecast issued at each step should have said."""
        return self.target.shift(-self.steps(lead)).to_numpy()


def spacing(readings: pd.Series) -> timedelta:
    """The usual time between readings."""
    times = readings.dropna().index
    return (times[1:] - times[:-1]).median().to_pytimedelta() if len(times) > 1 else timedelta(0)


def natural_step(readings: pd.Series) -> timedelta:
    """An hour or, where readings come less often, the shortest usual step that most of them fill."""
    usual = spacing(readings)
    return next((hours * HOUR for hours in _USUAL_HOURS if hours * HOUR >= 0.95 * usual), round(usual / DAY) * DAY)


def unfit_drivers(drivers: pd.DataFrame, target: pd.Series, allowed: Collection[str] = ()) -> dict[str, str]:
    """Why each column that counts, or is the target on another scale, is left out."""
    reasons = {
        name: "a copy of the target" if _is_copy(column, target) else "a counter" if _is_counter(column) else None
        for name, column in drivers.items()
    }
    return {name: reason for name, reason in reasons.items() if reason and name not in allowed}


def _is_copy(column: pd.Series, target: pd.Series) -> bool:
    """Rounding blurs the ranks of a linear copy, and one shared spike is enough for a high linear correlation."""
    pair = pd.concat([column, target], axis=1).dropna()
    linear, ranked = (abs(values.corr(min_periods=10).iat[0, 1]) for values in (pair, pair.rank()))
    return ranked > 0.999 or (linear > 0.999 and ranked > 0.98)


def _is_counter(column: pd.Series) -> bool:
    """It nearly always rises, or changes by the same amount. A logger's restart sets it back now and then."""
    changes = column.diff().dropna().to_numpy()
    if len(changes) < 10 or not (usual := np.median(changes)):
        return False
    return (changes > 0).mean() > 0.995 or np.isclose(changes, usual, rtol=1e-3, atol=0).mean() > 0.8
