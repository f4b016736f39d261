"""The MLP that combines the base models' forecasts."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data


class GatedMLP(RegressorMixin, BaseEstimator):
    """One hidden layer looks at all the columns and gives each of the first `members` a weight between 0 and 1.

    The output is their weighted sum, so it cannot stray from them, and where they forecast a change, small weights
    fall back on persistence. `alpha` pulls the network toward the plain mean.
    """

    def __init__(self, members: int = 2, hidden: int = 4, alpha: float = 15.0, random_state: int = 0) -> None:
        self.members = members
        self.hidden = hidden
        self.alpha = alpha
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # on columns that are not forecasts
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, target = validate_data(self, X, y, dtype=float, y_numeric=True)
        weights = _check_sample_weight(sample_weight, rows, dtype=float, ensure_non_negative=True)
        self.spread_ = np.sqrt(np.average(rows**2, 0, weights)) + 1e-12
        tolerance = np.average(np.abs(target - rows[:, : self.members].mean(axis=1)), weights=weights) or 1.0
        size = (rows.shape[1] + 1) * self.hidden
        start = np.random.default_rng(self.random_state).normal(0, 0.5, size)
        start = np.append(start, np.zeros((self.hidden + 1) * min(self.members, rows.shape[1])))
        fixed = rows, self._seen(rows), target, weights, 3 * tolerance
        self.coef_ = minimize(self._loss, start, fixed, "L-BFGS-B", jac=True, options={"maxiter": 60}).x
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=float, reset=False)
        return (self._forward(self.coef_, self._seen(rows))[-1] * rows[:, : self.members]).sum(axis=1)

    def _seen(self, rows: np.ndarray) -> np.ndarray:
        return np.column_stack([np.arcsinh(rows / self.spread_), np.ones(len(rows))])

    def _forward(self, coefficients: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        first, second = np.split(coefficients, [seen.shape[1] * self.hidden])
        second = second.reshape(self.hidden + 1, -1)
        hidden = np.column_stack([np.tanh(seen @ first.reshape(-1, self.hidden)), np.ones(len(seen))])
        return second, hidden, expit(hidden @ second - np.log(max(second.shape[1] - 1, 1e-3)))

    def _loss(
        self,
        coefficients: np.ndarray,
        rows: np.ndarray,
        seen: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray,
        bend: float,
    ) -> tuple[float, np.ndarray]:
        """The penalised pseudo-Huber loss, which turns linear at errors of `bend`, and its gradient."""
        second, hidden, gates = self._forward(coefficients, seen)
        terms = gates * rows[:, : self.members]
        error = (terms.sum(axis=1) - y) / bend
        root = np.sqrt(1 + error**2)
        at_gates = (weights * error / root / bend)[:, None] * terms * (1 - gates)
        at_hidden = (at_gates @ second.T * (1 - hidden**2))[:, :-1]
        gradient = np.append(seen.T @ at_hidden, hidden.T @ at_gates) + self.alpha * coefficients
        return weights @ (root - 1) + self.alpha * coefficients @ coefficients / 2, gradient
