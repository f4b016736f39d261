"""GA-SVR for any table, as a scikit-learn regressor."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from eyewall.compute.pool import Pool
from eyewall.models.svr.scaling import Scaling
from eyewall.models.svr.search import fit_machine, search_parameters
from eyewall.settings.models import SvrSettings


class GeneticSVR(RegressorMixin, BaseEstimator):
    """The last `validation_share` of the rows judges each candidate, and the winner is then fitted to them all.

    After `fit`, `parameters_` holds C, gamma and epsilon for the scaled data, and `history_` the search.
    """

    def __init__(
        self,
        settings: SvrSettings | None = None,
        validation_share: float = 0.25,
        pool: Pool | None = None,
        random_state: int = 0,
    ) -> None:
        self.settings = settings
        self.validation_share = validation_share
        self.pool = pool
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2, dtype=float)
        settings, y = self.settings or SvrSettings(), y.astype(float)
        self.scaling_ = Scaling.fit(X, y, settings)
        everything = training = validation = self.scaling_.rows(X, y)
        if settings.fitness == "validation":
            cut = min(max(round(len(y) * (1 - self.validation_share)), 1), len(y) - 1)
            training, validation = self.scaling_.rows(X[:cut], y[:cut]), self.scaling_.rows(X[cut:], y[cut:])
        found = search_parameters(training, validation, settings, self.random_state, self.pool or Pool())
        self.parameters_, self.history_ = found
        self.machine_ = fit_machine(everything, self.parameters_, settings, self.random_state)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        inputs = self.scaling_.inputs(validate_data(self, X, reset=False, dtype=float))
        return self.scaling_.restore(self.machine_.predict(inputs))
