"""Finished rules, which predict by the most confident match."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eyewall.models.rules.items import Items
from eyewall.models.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Rulebook:
    items: Items
    rules: RuleSet
    fallback: int  # the outcome of a window that no rule matches

    def apply(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of features, the outcome and the rule that gave it, or -1."""
        fired = self.rules.fire(self.items.holds(values))
        return np.append(self.rules.outcomes, self.fallback)[fired], fired

    def antecedents(self) -> list[list[str]]:
        names = self.items.names
        return [[names[item] for item in itemset] for itemset in self.rules.itemsets()]

    def to_json(self, outcomes: list[str]) -> dict[str, Any]:
        items, rules = self.items, self.rules
        cuts = np.where(np.isnan(items.cuts), None, items.cuts).tolist()  # type: ignore[call-overload]
        columns = zip(self.antecedents(), rules.outcomes, rules.hits.tolist(), rules.matches.tolist(), strict=True)
        return {
            "features": [
                {"predictor": predictor, "trend": trend, "cuts": pair}
                for predictor, trend, pair in zip(items.predictors, items.trends, cuts, strict=True)
            ],
            "rules": [
                {"if": antecedent, "then": outcomes[outcome], "hits": hits, "matches": matches}
                for antecedent, outcome, hits, matches in columns
            ],
            "fallback": outcomes[self.fallback],
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any], outcomes: list[str]) -> Self:
        predictors, trends, cuts = ([row[key] for row in stored["features"]] for key in ("predictor", "trend", "cuts"))
        items, rules = Items(predictors, trends, np.array(cuts, float).reshape(len(predictors), 2)), stored["rules"]
        numbers = {name: number for number, name in enumerate(items.names)}
        antecedents = np.full((len(rules), max((len(rule["if"]) for rule in rules), default=1)), -1, np.int32)
        for row, rule in zip(antecedents, rules, strict=True):
            row[: len(rule["if"])] = sorted(numbers[name] for name in rule["if"])
        counts = np.array([[outcomes.index(rule["then"]), rule["hits"], rule["matches"]] for rule in rules], int)
        return cls(items, RuleSet(antecedents, *counts.reshape(-1, 3).T), outcomes.index(stored["fallback"]))
