"""Gradient-boosted trees, one booster per column of a target, trained side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import xgboost

from eyewall.compute.pool import Pool
from eyewall.settings.models import TreeSettings

_BINS = 64


@dataclass(frozen=True)
class TreeTask:
    """One target to learn, NaN in the rows that should not teach it."""

    target: np.ndarray
    weight: np.ndarray | None = None


@dataclass(frozen=True)
class Forest:
    """Boosters in XGBoost's own binary format, each predicting in its target's unit."""

    models: list[bytes]

    @classmethod
    def fit(
        cls,
        inputs: np.ndarray,
        tasks: Sequence[TreeTask],
        settings: TreeSettings,
        seed: int,
        pool: Pool,
        label: str = "",
    ) -> Self:
        return cls(pool.map(_train, (inputs.astype(np.float32), tasks, settings, seed), range(len(tasks)), label))

    def booster(self, index: int) -> xgboost.Booster:
        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.models[index]))

    def predict(self, inputs: np.ndarray, pool: Pool) -> np.ndarray:
        """Rows by targets."""
        nearby = pool.for_work(len(inputs) * len(self.models) * 2e-6)
        return np.column_stack(nearby.map(_predict, (self, inputs.astype(np.float32)), range(len(self.models))))

    def save(self, folder: Path) -> None:
        for index, model in enumerate(self.models):
            (folder / f"booster-{index:03}.ubj").write_bytes(model)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls([path.read_bytes() for path in sorted(folder.glob("booster-*.ubj"))])


def _train(shared: tuple[np.ndarray, Sequence[TreeTask], TreeSettings, int], index: int) -> bytes:
    inputs, tasks, settings, seed = shared
    task = tasks[index]
    rows = ~np.isnan(task.target)
    rounds = settings.rounds if rows.sum() > 1 else 0
    if not rounds:
        rows = np.arange(len(rows)) == 0
    target = np.nan_to_num(task.target[rows])
    weight = None if task.weight is None else task.weight[rows] / task.weight[rows].mean()
    parameters = {
        # Scores are mean distances, so past one standard deviation a miss counts by its size, not its square.
        "objective": "reg:pseudohubererror",
        "huber_slope": float(target.std()) or 1,
        "base_score": 0,
        "eta": settings.rate,
        "max_depth": settings.depth,
        "min_child_weight": settings.leaf_rows,
        "subsample": 0.7,
        "colsample_bytree": 0.5,
        "max_bin": _BINS,
        "seed": seed + index,
        "nthread": 1,
    }
    matrix = xgboost.QuantileDMatrix(inputs[rows], target, weight=weight, max_bin=_BINS, nthread=1)
    return bytes(xgboost.train(parameters, matrix, rounds).save_raw())


def _predict(shared: tuple[Forest, np.ndarray], index: int) -> np.ndarray:
    forest, inputs = shared
    return forest.booster(index).inplace_predict(inputs).astype(float) if len(inputs) else np.zeros(0)
