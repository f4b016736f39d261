"""Windows of one storm's records. Lags go by time, never by row."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from eyewall.factors.history import STEP_HOURS
from eyewall.tables import FIX_KEY


@dataclass(frozen=True)
class Windows:
    """Each record with a wind whose storm also had one 6 h before. `records` has one row per storm and time."""

    records: pd.DataFrame
    wind: np.ndarray  # of every record
    following: np.ndarray  # the row 6 h after each record, or -1 if that is absent or has no wind
    before: np.ndarray  # the row of each window's first record
    middle: np.ndarray

    @classmethod
    def of(cls, records: pd.DataFrame, wind: str) -> Self:
        winds, storms = records[wind].to_numpy(float), pd.factorize(records["storm_id"])[0]
        later = pd.MultiIndex.from_arrays([storms, records["time"] + pd.Timedelta(hours=STEP_HOURS)])
        following = pd.MultiIndex.from_arrays([storms, records["time"]]).get_indexer(later)
        following[np.isnan(winds) | np.isnan(winds[following])] = -1
        before = np.flatnonzero(following >= 0)
        return cls(records, winds, following, before, following[before])

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.records, self.wind, self.following, self.before[rows], self.middle[rows])

    @property
    def keys(self) -> pd.DataFrame:
        return self.records[FIX_KEY].iloc[self.middle].reset_index(drop=True)

    @property
    def last_change(self) -> np.ndarray:
        return self.wind[self.middle] - self.wind[self.before]

    def change(self, lead_hours: int) -> np.ndarray:
        """The wind's change over the lead; NaN if the storm ends or has a gap on the way."""
        rows = self.middle
        for _ in range(lead_hours // STEP_HOURS):
            rows = np.append(self.following, -1)[rows]
        return np.append(self.wind, np.nan)[rows] - self.wind[self.middle]

    def features(self, predictors: list[str], trends: list[bool]) -> np.ndarray:
        """Window by feature: each predictor's level at the middle record or, for a trend, its change from the first."""
        values = self.records[predictors].to_numpy(float)
        return values[self.middle] - np.where(trends, values[self.before], 0)


def level_and_trend(predictors: list[str]) -> tuple[list[str], list[bool]]:
    """The two features of each predictor."""
    return [name for name in predictors for _ in range(2)], [False, True] * len(predictors)
