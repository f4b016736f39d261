"""Fitting one support vector regression: by libsvm on a small sample, and on Nyström features on a large one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from eyewall.compute.kernels import kernel
from eyewall.models.nystroem import pick_landmarks, row_blocks, squared_distances, whitening


class Parameters(NamedTuple):
    c: float
    gamma: float
    epsilon: float


def geometry(rows: np.ndarray, points: np.ndarray, kind: str) -> np.ndarray:
    """The part of a kernel that no parameter changes, which a search computes once."""
    return squared_distances(rows, points) if kind == "rbf" else rows @ points.T


def kernel_values(shape: np.ndarray, gamma: float, kind: str) -> np.ndarray:
    """scikit-learn's kernels; `poly` is of degree 3 with coef0 = 1."""
    if kind == "rbf":
        return np.exp(np.maximum(shape * -gamma, -40))
    return (gamma * shape + 1) ** 3 if kind == "poly" else shape


@dataclass(frozen=True)
class Machine:
    """f(x) = sum of weight * k(x, point), plus the intercept."""

    points: np.ndarray
    weights: np.ndarray
    intercept: float
    gamma: float
    kind: str

    def predict(self, rows: np.ndarray) -> np.ndarray:
        parts = [
            kernel_values(geometry(rows[part], self.points, self.kind), self.gamma, self.kind) @ self.weights
            for part in row_blocks(len(rows))
        ]
        return np.concatenate([np.zeros(0), *parts]) + self.intercept


def fit_exact(rows: np.ndarray, target: np.ndarray, parameters: Parameters, kind: str) -> Machine:
    from sklearn.svm import SVR

    c, gamma, epsilon = parameters
    # A cubic kernel with a large C can take libsvm hours.
    limit = -1 if kind == "rbf" else 1000 * len(rows)
    svr = SVR(kernel=kind, C=c, gamma=gamma, epsilon=epsilon, coef0=1, max_iter=limit).fit(rows, target)
    return Machine(svr.support_vectors_, svr.dual_coef_[0], float(svr.intercept_[0]), gamma, kind)


def fit_nystroem(
    rows: np.ndarray, target: np.ndarray, parameters: Parameters, kind: str, landmarks: int, seed: int
) -> Machine:
    """Time and memory are linear in the rows."""
    points = pick_landmarks(rows, landmarks, seed)
    white = whitening(kernel_values(geometry(points, points, kind), parameters.gamma, kind))
    features = np.empty((len(rows), white.shape[1]), np.float32)
    for part in row_blocks(len(rows)):
        features[part] = kernel_values(geometry(rows[part], points, kind), parameters.gamma, kind) @ white
    weights, intercept = solve_primal(features, target, parameters, 60)
    return Machine(points, white @ weights, intercept, parameters.gamma, kind)


def solve_primal(
    features: np.ndarray, target: np.ndarray, parameters: Parameters, iterations: int
) -> tuple[np.ndarray, float]:
    """Minimise |w|^2 / 2 + C sum(max(|y - Fw - b| - epsilon, 0)), by ADMM. It centres `features` in place.

    Each iteration is a ridge regression with the same matrix, on targets whose outliers have been pulled in.
    """
    centre = features.mean(axis=0, dtype=float)
    features -= centre.astype(features.dtype)
    pull = max(0.5 * float(target.std()), 1e-6)  # C over ADMM's penalty; it converges fastest near the residuals' size
    gram = (features.T @ features).astype(float)
    floor = 10 * np.finfo(features.dtype).eps * np.trace(gram)  # or rounding could leave the matrix indefinite
    factor = cho_factor(gram + max(pull / parameters.c, floor) * np.eye(len(gram)), check_finite=False)
    adjusted, dual = target.astype(features.dtype), np.zeros(len(target))
    for _ in range(iterations):
        level = float(adjusted.mean(dtype=float))
        weights = cho_solve(factor, (adjusted - level) @ features, check_finite=False)
        _pull_in(target, features @ weights.astype(features.dtype) + level, parameters.epsilon, pull, dual, adjusted)
    return weights, level - float(centre @ weights)


@kernel
def _pull_in(
    target: np.ndarray, fitted: np.ndarray, epsilon: float, pull: float, dual: np.ndarray, adjusted: np.ndarray
) -> None:
    for row in range(len(target)):
        miss = target[row] - fitted[row] + dual[row]
        dual[row] = np.sign(miss) * min(max(abs(miss) - epsilon, 0), pull)
        adjusted[row] = target[row] - miss + 2 * dual[row]
