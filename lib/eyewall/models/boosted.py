"""XGBoost on a storm's history."""

from pathlib import Path

import numpy as np

from eyewall.compute.pool import Pool
from eyewall.models.baselines import Cliper
from eyewall.models.samples import Samples
from eyewall.models.trees import Forest, TreeTask

_WIND_HALF_LIFE_SEASONS = 25  # agencies have changed how they estimate wind; old positions are as good as new


class BoostedHistory(Cliper):
    """Boosting that starts from the linear regression, which carries the trends that trees fit badly."""

    def refit(self, samples: Samples, pool: Pool) -> None:
        super().refit(samples, pool)
        misses = (samples.change - super().predict(samples, pool)).reshape(len(samples), -1)
        seasons = samples.fixes["season"].to_numpy()
        recency = 0.5 ** ((seasons.max() - seasons) / _WIND_HALF_LIFE_SEASONS)
        tasks = [TreeTask(miss, recency if column % 3 == 2 else None) for column, miss in enumerate(misses.T)]
        self.arrays["factors"] = samples.history.columns.to_numpy(str)
        settings = self.settings
        self.forest = Forest.fit(self.inputs(samples), tasks, settings.xgboost, settings.seed, pool, "Training XGBoost")

    def predict(self, samples: Samples, pool: Pool) -> np.ndarray:
        linear = super().predict(samples, pool)
        return linear + self.forest.predict(self.inputs(samples), pool).reshape(linear.shape)

    def inputs(self, samples: Samples) -> np.ndarray:
        return samples.history[list(self.arrays["factors"])].to_numpy(np.float32)

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.forest.save(folder)

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.forest = Forest.load(folder)
