"""What every storm model does."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.models.samples import Samples
from eyewall.settings.run import StudySettings


class Model(ABC):
    """Forecasts the change in position and wind at every lead, with NaN for what it does not forecast."""

    def __init__(self, settings: StudySettings, checkpoints: Path | None = None) -> None:
        self.settings, self._checkpoints = settings, checkpoints
        self.arrays: dict[str, np.ndarray] = {}  # all that it has learned, unless it overrides `save` and `load`

    def fit(self, training: Samples, validation: Samples, pool: Pool) -> None:
        """Learn from `training`. `validation` may steer a choice of settings, and nothing else."""
        self.refit(training, pool)

    @abstractmethod
    def refit(self, samples: Samples, pool: Pool) -> None:
        """Learn from more seasons, with the settings that `fit` chose."""

    @abstractmethod
    def predict(self, samples: Samples, pool: Pool) -> np.ndarray:
        """Fixes by leads by (km east, km poleward, m/s)."""

    def tables(self, samples: Samples, pool: Pool) -> dict[str, pd.DataFrame]:
        """What else it has to show about itself, or about its forecasts for these samples, by file name."""
        return {}

    def checkpoint(self, name: str) -> Path | None:
        """Where a long search may keep its state, for a run that is started again."""
        return self._checkpoints and self._checkpoints / f"{type(self).__name__}-{name}.npz"

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(folder / "arrays.npz", allow_pickle=False, **self.arrays)

    def load(self, folder: Path) -> None:
        with np.load(folder / "arrays.npz") as stored:
            self.arrays = dict(stored)
