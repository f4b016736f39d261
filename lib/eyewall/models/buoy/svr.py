"""Support vector regression on a weighted sum of kernels, whose weights are fitted too."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from eyewall.models.nystroem import gaussian_kernel, pick_landmarks, whitening


class Kernel(NamedTuple):
    """Gaussian, or linear where `gamma` is None, on some columns scaled to a total variance of 1."""

    gamma: float | None = None
    columns: Sequence[int] | slice = slice(None)


class MultiKernelSVR(RegressorMixin, BaseEstimator):
    """Minimises sum_m |f_m|^2 / (2 d_m) + C sum_i loss(y_i - f(x_i)) over f = b + sum_m f_m and weights d of sum 1.

    The loss is zero up to `epsilon`, then quadratic for a further `smoothing`, then linear; both are shares of the
    target's mean absolute deviation. Gaussian kernels are spanned by `landmarks` rows, so time is linear in the rows.
    """

    def __init__(
        self,
        kernels: Sequence[Kernel] = (Kernel(), Kernel(0.25), Kernel(1.0)),
        C: float = 1.0,
        epsilon: float = 0.05,
        smoothing: float = 0.5,
        landmarks: int = 128,
        max_iter: int = 100,
        tol: float = 1e-3,
        random_state: int = 0,
    ) -> None:
        self.kernels = kernels
        self.C = C
        self.epsilon = epsilon
        self.smoothing = smoothing
        self.landmarks = landmarks
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, target = validate_data(self, X, y, dtype=float, y_numeric=True)
        weights = _check_sample_weight(sample_weight, rows, dtype=float, ensure_non_negative=True)
        centre = np.average(target, weights=weights)
        spread = np.average(np.abs(target - centre), weights=weights) or 1.0
        self.variances_ = np.average((rows - np.average(rows, 0, weights)) ** 2, 0, weights)
        self.landmarks_ = pick_landmarks(np.unique(rows[weights > 0], axis=0), self.landmarks, self.random_state)
        maps = [self._whitening(kernel) for kernel in self.kernels]
        features = [self._basis(kernel, rows) @ map_ for kernel, map_ in zip(self.kernels, maps, strict=True)]
        parts, intercept = self._solve(features, (target - centre) / spread, weights)
        self.coef_ = spread * np.concatenate([map_ @ part for map_, part in zip(maps, parts, strict=True)])
        self.intercept_ = centre + spread * intercept
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=float, reset=False)
        return np.hstack([self._basis(kernel, rows) for kernel in self.kernels]) @ self.coef_ + self.intercept_

    def _basis(self, kernel: Kernel, rows: np.ndarray) -> np.ndarray:
        gamma, columns = kernel
        variance = self.variances_[columns].sum() or 1.0
        if gamma is None:
            return rows[:, columns] / np.sqrt(variance)
        return gaussian_kernel(rows[:, columns], self.landmarks_[:, columns], gamma / variance)

    def _whitening(self, kernel: Kernel) -> np.ndarray:
        basis = self._basis(kernel, self.landmarks_)
        return np.eye(basis.shape[1]) if kernel.gamma is None else whitening(basis)

    def _solve(self, features: list[np.ndarray], y: np.ndarray, weights: np.ndarray) -> tuple[list[np.ndarray], float]:
        """Minimise in turn a quadratic bound on the loss, which needs one Gram matrix, and over the kernel weights."""
        sizes, roots = [block.shape[1] for block in features], np.sqrt(weights)
        design = np.column_stack([*features, np.ones(len(y))])
        design *= roots[:, None]
        gram, coefficients = design.T @ design, np.zeros(design.shape[1])
        shares, fitted = np.full(len(sizes), 1 / len(sizes)), np.zeros(len(y))
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            error = y * roots - fitted
            pull = np.sign(error) * np.clip(np.abs(error) - self.epsilon * roots, 0, self.smoothing * roots)
            penalty = np.append(np.repeat(self.smoothing / (self.C * shares), sizes), 0)
            coefficients = np.linalg.solve(gram + np.diag(penalty), (fitted + pull) @ design)
            *parts, intercept = np.split(coefficients, np.cumsum(sizes))
            norms = np.array([np.linalg.norm(part) for part in parts]) + 1e-12
            shares, before, fitted = norms / norms.sum(), fitted, design @ coefficients
            if np.sum((fitted - before) ** 2) < self.tol**2 * weights.sum():
                break
        self.kernel_weights_ = shares
        return parts, intercept.item()
