"""Every selector as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from eyewall.compute.pool import Pool
from eyewall.selection.sample import sample_table
from eyewall.selection.screening import as_targets
from eyewall.selection.stages import Selector
from eyewall.settings.selection import DEFAULT_METHOD, SelectionSettings, known_method


class FactorSelector(SelectorMixin, BaseEstimator):
    """Keeps `count` columns by any `method` of `eyewall select`. Missing values are allowed, and several targets.

    After `fit`, `order_` holds the columns' positions in the order picked, `scores_` the score at each step, and
    `selection_` the tables that the command writes.
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        count: int | None = None,
        settings: SelectionSettings | None = None,
        pool: Pool | None = None,
        random_state: int = 0,
    ) -> None:
        self.method = method
        self.count = count
        self.settings = settings
        self.pool = pool
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """With `groups`, the rows that the elimination holds out are whole groups."""
        X, y = validate_data(self, X, y, multi_output=True, ensure_all_finite="allow-nan", ensure_min_samples=2)
        if self.count is not None and self.count < 1:
            raise ValueError(f"count must be at least 1, not {self.count}")
        names = pd.Index(getattr(self, "feature_names_in_", [f"x{at}" for at in range(X.shape[1])]))
        settings, groups = self.settings or SelectionSettings(), None if groups is None else np.asarray(groups)
        targets = as_targets(pd.DataFrame(y))
        sample = sample_table(pd.DataFrame(X, columns=names), targets, groups, settings.scaling, self.random_state)
        selector = Selector(sample, settings, self.pool or Pool(), self.random_state)
        self.selection_ = selector.select(known_method(self.method), self.count)
        self.order_ = names.get_indexer(self.selection_.ranking["factor"])
        self.scores_ = self.selection_.ranking["score"].to_numpy()
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = tags.target_tags.multi_output = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
