"""`xgboost`: the history-only forecast, corrected where the environment is known."""

from dataclasses import dataclass

import numpy as np

from eyewall.compute.pool import Pool
from eyewall.models.base import Model
from eyewall.models.linear import column_moments, standard_scores
from eyewall.models.nystroem import gaussian_kernel, pick_landmarks, whitening
from eyewall.models.samples import QUANTITIES, Samples

HISTORY_MODEL = "xgboost-history"
CONTEXT = [
    *["abs_lat", "lon_sin", "lon_cos", "hemisphere", "year_sin", "year_cos", "day_sin", "day_cos", "wind_now"],
    *["pressure_now", "wind_change_12h", "motion_east", "motion_poleward", "land_distance_0h", "land_distance_24h"],
]
_WIDTH = 0.2  # gamma times the number of inputs: smooth, because a few thousand fixes are only a few hundred storms
_PENALTIES = np.array([0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 1e3, 1e9])
_SIZE_PENALTY = 3
_LANDMARKS = 500
_FOLDS = 4
_FEWEST_ROWS, _MOST_ROWS = 20, 50_000


def has_environment(samples: Samples, quantity: str) -> np.ndarray:
    """The fixes at which enough of a quantity's factors are known to use them."""
    factors = samples.environment.get(quantity)
    if factors is None or not factors.shape[1]:
        return np.zeros(len(samples), bool)
    return factors.notna().mean(axis=1).to_numpy() >= 0.25


class Corrected(Model):
    """Kernel ridge regression from the selected factors to what the history-only model gets wrong.

    It learns how large each miss is likely to be, and then the miss in that unit: a storm dying inland leaves the
    environment little to decide. Cross-validation sets the penalty for each lead, so factors that tell nothing leave
    the forecast as it was.
    """

    def refit(self, samples: Samples, pool: Pool) -> None:
        self.arrays = {}
        for quantity, part in QUANTITIES.items():
            rows = samples.take(np.flatnonzero(has_environment(samples, quantity))[-_MOST_ROWS:])
            if len(rows) < _FEWEST_ROWS:
                continue
            inputs = _inputs(rows, quantity)
            mean, spread = column_moments(inputs)
            scores = standard_scores(inputs, mean, spread, 4)
            landmarks = pick_landmarks(scores, _LANDMARKS, self.settings.seed)
            misses = ((rows.change - rows.guidance[HISTORY_MODEL]) * rows.mirror)[:, :, part]
            white = whitening(_kernel(landmarks, landmarks))
            task = _Task(_kernel(scores, landmarks) @ white, misses, rows.folds(_FOLDS))
            weights = white @ np.stack(pool.map(_fit_lead, task, range(len(samples.leads))))
            learned = {"mean": mean, "spread": spread, "landmarks": landmarks, "weights": weights}
            self.arrays |= {f"{quantity}_{name}": array for name, array in learned.items()}

    def predict(self, samples: Samples, pool: Pool) -> np.ndarray:
        correction = np.zeros_like(samples.change)
        for quantity, part in QUANTITIES.items():
            rows = has_environment(samples, quantity)
            if f"{quantity}_weights" in self.arrays and rows.any():
                mean, spread, landmarks, weights = (
                    self.arrays[f"{quantity}_{name}"] for name in ("mean", "spread", "landmarks", "weights")
                )
                scores = standard_scores(_inputs(samples.take(rows), quantity), mean, spread, 4)
                fitted = (_kernel(scores, landmarks) @ weights).transpose(1, 0, 2)
                correction[rows, :, part] = fitted[..., 1:] * _size(fitted[..., :1])
        return samples.guidance[HISTORY_MODEL] + correction * samples.mirror


@dataclass(frozen=True)
class _Task:
    features: np.ndarray
    misses: np.ndarray
    folds: np.ndarray


def _inputs(samples: Samples, quantity: str) -> np.ndarray:
    expected = samples.guidance[HISTORY_MODEL][:, min(1, len(samples.leads) - 1)]
    return np.hstack([samples.environment[quantity], samples.history[CONTEXT], expected], dtype=float)


def _kernel(scores: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    return gaussian_kernel(scores, landmarks, _WIDTH / scores.shape[1])


def _size(excess: np.ndarray) -> np.ndarray:
    """A miss's likely length, over the mean length."""
    return np.maximum(1 + excess, 0.25)


def _fit_lead(task: _Task, lead: int) -> np.ndarray:
    """Weights of the features: a column for the excess size, and one for each part of the miss."""
    known = ~np.isnan(task.misses[:, lead]).any(axis=1)
    features, misses, folds = task.features[known], task.misses[known, lead], task.folds[known]
    length = np.linalg.norm(misses, axis=1, keepdims=True)
    excess = length / length.mean() - 1 if length.any() else length
    sizing = np.linalg.solve(features.T @ features + _SIZE_PENALTY * np.eye(features.shape[1]), features.T @ excess)
    misses = misses / _size(features @ sizing)
    parts = [(features[folds == fold], misses[folds == fold]) for fold in range(_FOLDS)]
    grams, moments = np.array([x.T @ x for x, _ in parts]), np.array([x.T @ y for x, y in parts])
    errors = np.zeros(len(_PENALTIES))
    for (x, y), gram, moment in zip(parts, grams, moments, strict=True):
        weights = _ridge_path(grams.sum(axis=0) - gram, moments.sum(axis=0) - moment)
        errors += np.linalg.norm(x @ weights - y, axis=2).sum(axis=1)
    strongest_best = len(errors) - 1 - errors[::-1].argmin()
    return np.hstack([sizing, _ridge_path(grams.sum(axis=0), moments.sum(axis=0))[strongest_best]])


def _ridge_path(gram: np.ndarray, moment: np.ndarray) -> np.ndarray:
    """Penalties by features by targets."""
    energy, axes = np.linalg.eigh(gram)
    return axes @ (axes.T @ moment / (energy + _PENALTIES[:, None])[:, :, None])
