"""Gradient-boosted trees, one booster per column of the targets, trained side by side."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import xgboost

from eyewall.compute.pool import Pool
from eyewall.settings.models import TreeSettings

_BINS = 32
_NEIGHBOURS = 3  # the targets of one lead
_Training = tuple[np.ndarray, np.ndarray, TreeSettings, int]


@dataclass(frozen=True)
class Forest:
    """Boosters in XGBoost's own binary format."""

    models: list[bytes]

    @classmethod
    def fit(cls, inputs: np.ndarray, targets: np.ndarray, settings: TreeSettings, seed: int, pool: Pool) -> Self:
        """A row whose target is NaN does not teach that booster."""
        count = targets.shape[1]
        step = 1 if pool.workers >= count else _NEIGHBOURS
        columns = [range(count)[at : at + step] for at in range(0, count, step)]
        trained = pool.map(_train, (inputs, targets, settings, seed), columns, "Training XGBoost")
        return cls([model for models in trained for model in models])

    def predict(self, inputs: np.ndarray, pool: Pool) -> np.ndarray:
        """Rows by targets."""
        nearby = pool.for_work(len(inputs) * len(self.models) * 1e-6)
        return np.column_stack(nearby.map(_predict, (self.models, inputs), range(len(self.models))))

    def save(self, folder: Path) -> None:
        for index, model in enumerate(self.models):
            (folder / f"booster-{index:03}.ubj").write_bytes(model)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls([path.read_bytes() for path in sorted(folder.glob("booster-*.ubj"))])


def _train(shared: _Training, columns: range) -> list[bytes]:
    """Neighbouring targets are known in nearly the same rows, so they share one quantised matrix."""
    inputs, targets, settings, seed = shared
    first = columns[0] - columns[0] % _NEIGHBOURS
    rows = np.isfinite(targets[:, first : first + _NEIGHBOURS]).sum(axis=1) > 0
    rows[0] = True  # XGBoost needs a row, even for a lead that no storm lived to see
    matrix = xgboost.QuantileDMatrix(inputs[rows], max_bin=_BINS, nthread=1)
    models = []
    for column in columns:
        known = ~np.isnan(targets[rows, column])
        target = np.nan_to_num(targets[rows, column])
        matrix.set_info(label=target, weight=known)
        parameters = {
            # Scores are mean distances, so a large miss counts by its size, not its square.
            "objective": "reg:pseudohubererror",
            "huber_slope": float(target.std()) / 2 or 1,
            "base_score": 0,
            "eta": settings.rate,
            "max_depth": settings.depth,
            "min_child_weight": settings.leaf_rows,
            "lambda": settings.l2,
            "subsample": 0.7,
            "colsample_bytree": 0.5,
            "max_bin": _BINS,
            "seed": seed + column,
            "nthread": 1,
        }
        models.append(bytes(xgboost.train(parameters, matrix, settings.rounds).save_raw()))
    return models


def _predict(shared: tuple[list[bytes], np.ndarray], index: int) -> np.ndarray:
    models, inputs = shared
    booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(models[index]))
    return booster.inplace_predict(inputs).astype(float) if len(inputs) else np.zeros(0)
