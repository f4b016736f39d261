"""GA-MSApriori for any table, as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from eyewall.compute.pool import Pool
from eyewall.models.rules.candidates import Candidates
from eyewall.models.rules.fitness import Cases
from eyewall.models.rules.items import Items
from eyewall.settings.evolution import EvolutionSettings
from eyewall.settings.rules import MiningSettings, RuleEvolution

_NUMBERS: dict[str, Any] = {"dtype": float, "ensure_all_finite": "allow-nan"}


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """Predicts by the most confident rule over low, middle and high values of the columns, which may have gaps.

    `event` names the rare one of two classes, which is then sought by Peirce skill. After `fit`, `rules_` lists
    (items, class, confidence) in the order tried, `book_.items` holds the cuts, and `history_` the search.
    """

    def __init__(
        self,
        mining: MiningSettings | None = None,
        evolution: EvolutionSettings | None = None,
        event: Any = None,
        random_state: Any = 0,
        pool: Pool | None = None,
    ) -> None:
        self.mining = mining
        self.evolution = evolution
        self.event = event
        self.random_state = random_state
        self.pool = pool

    def fit(self, X: ArrayLike, y: ArrayLike, validation: ArrayLike | None = None) -> Self:
        """`validation` masks the rows that measure fitness: by default a random quarter of each class.

        Rows of one storm are alike, so for storms give a mask of whole seasons.
        """
        values, labels = validate_data(self, X, y, ensure_min_samples=2, **_NUMBERS)
        check_classification_targets(labels)
        self.classes_, observed = np.unique(labels, return_inverse=True)
        if self.event is not None and (len(self.classes_) != 2 or self.event not in self.classes_):
            raise ValueError(f"event must be one of two classes; it is {self.event!r}, and they are {self.classes_}")
        event = None if self.event is None else list(self.classes_).index(self.event)
        mining, random = self.mining or MiningSettings(), check_random_state(self.random_state)
        places = np.lexsort([random.random(len(observed)), observed]).argsort()
        held = places % 4 == 1 if validation is None else np.asarray(validation, bool)
        if held.shape != observed.shape or held.all() or not held.any():
            raise ValueError("validation must have a value for each row, and mark some rows but not all")
        names = list(getattr(self, "feature_names_in_", [f"x{column}" for column in range(values.shape[1])]))
        items = Items.fit(names, [False] * len(names), values[~held], observed[~held], mining.cuts)
        training, judging = (Cases(items.holds(values[rows]), observed[rows]) for rows in (~held, held))
        candidates = Candidates(items, training, judging, mining, event)
        search = candidates.search(self.evolution or RuleEvolution(), random.randint(2**31), self.pool or Pool())
        self.minimums_, self.history_ = candidates.minimums(search.best), search.history()
        self.book_ = book = candidates.book(self.minimums_)
        self.rules_ = list(
            zip(book.antecedents(), self.classes_[book.rules.outcomes], book.rules.confidence, strict=True)
        )
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.classes_[self.book_.apply(validate_data(self, X, reset=False, **_NUMBERS))[0]]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
