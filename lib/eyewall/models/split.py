"""Training, validation and test seasons, kept apart in time as well as by storm."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from eyewall.errors import InputError
from eyewall.models.samples import Samples

_TEST_SEASONS = 5


@dataclass(frozen=True)
class Split:
    """Masks over a table with `storm_id`, `season` and `time`."""

    table: pd.DataFrame
    training: np.ndarray
    validation: np.ndarray
    test: np.ndarray

    @classmethod
    def by_season(
        cls, table: pd.DataFrame, train_from: int | None, test_from: int | None, validation_seasons: int
    ) -> Self:
        """The latest seasons are the test, and those before them the validation."""
        season = table["season"].to_numpy(int)
        seasons = np.unique(season[season >= (season.min() if train_from is None else train_from)])
        span = f"the data hold seasons {season.min()} to {season.max()}"
        if len(seasons) < 2:
            raise InputError(f"one season is needed for training and a later one for the test; {span}")
        if test_from is None:
            test_from = seasons[-min(_TEST_SEASONS, max(len(seasons) // 4, 1))]
        known = seasons[seasons < test_from]
        if len(known) in (0, len(seasons)):
            raise InputError(f"--test-from {test_from} leaves no {'test' if len(known) else 'training'} season; {span}")
        usable = np.isin(season, known)
        if len(known) > 1:
            late = season >= known[-min(validation_seasons, max(len(known) // 3, 1))]
        else:
            start = table.groupby("storm_id")["time"].transform("min")
            late = (start > start[usable].drop_duplicates().quantile(0.7)).to_numpy()
        if not (usable & late).any():
            raise InputError(f"at least two storms are needed before the test seasons; {span}")
        return cls(table, usable & ~late, usable & late, season >= test_from)

    @property
    def known(self) -> np.ndarray:
        return self.training | self.validation

    def start_of(self, rows: np.ndarray) -> np.datetime64:
        return self.table["time"].to_numpy()[rows].min()

    def training_and_validation(self, known: Samples) -> tuple[Samples, Samples]:
        rows = known.fixes.index
        training = known_by(known.take(self.training[rows]), self.start_of(self.validation))
        return training, known.take(self.validation[rows])

    def describe(self) -> dict[str, Any]:
        parts = {"training": self.training, "validation": self.validation, "test": self.test}
        return {
            name: [int(end) for end in self.table["season"][rows].agg(["min", "max"])] for name, rows in parts.items()
        }


def known_by(samples: Samples, moment: np.datetime64) -> Samples:
    """Without the fixes after a moment, and without the outcomes that were not yet known then."""
    samples = samples.take(samples.fixes["time"].to_numpy() <= moment)
    valid = samples.fixes["time"].to_numpy()[:, None] + np.array(samples.leads, "timedelta64[h]")
    return samples.withholding((valid > moment)[:, :, None])
