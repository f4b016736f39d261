"""Rules, items and scores as tables that people read."""

import numpy as np
import pandas as pd
import pyarrow as pa

from eyewall.models.rules.book import Rulebook
from eyewall.models.rules.fitness import Cases
from eyewall.models.rules.outcome import Outcome
from eyewall.models.rules.predictors import SHIPS_UNITS
from eyewall.models.rules.scores import accuracy_scores, event_scores, share


def item_table(book: Rulebook, outcome: Outcome, training: Cases, minimum_supports: np.ndarray) -> pd.DataFrame:
    """An item holds for values over `above` and not over `up_to`. A null leaves that side open."""
    items, open_end = book.items, np.full(len(book.items.cuts), np.nan)
    units = SHIPS_UNITS | {outcome.wind: outcome.unit}
    table = pd.DataFrame(
        {
            "item": items.names,
            "predictor": np.repeat(items.predictors, 3),
            "kind": np.repeat(np.where(items.trends, "trend", "level"), 3),
            "above": np.column_stack([open_end, items.cuts]).ravel(),
            "up_to": np.column_stack([items.cuts, open_end]).ravel(),
            "unit": np.repeat([units.get(name, "") for name in items.predictors], 3),
            "support": training.holds.mean(axis=1),
            "minimum_support": minimum_supports,
            "rules": np.bincount(book.rules.antecedents.ravel() + 1, minlength=len(items.names) + 1)[1:],
        }
    )
    table["text"] = list(
        map(_condition, *(table[name] for name in ("predictor", "kind", "above", "up_to", "unit")), strict=True)
    )
    return table


def _condition(predictor: str, kind: str, above: float, up_to: float, unit: str) -> str:
    unit = f"({unit})" if unit[:1].isdigit() else unit
    subject = f"{predictor} 6 h change" if kind == "trend" else predictor
    if np.isnan(above) and np.isnan(up_to):
        return f"{subject} never varied"
    if np.isnan(up_to):
        return f"{subject} > {above:.6g} {unit}".strip()
    return f"{'' if np.isnan(above) else f'{above:.6g} < '}{subject} <= {up_to:.6g} {unit}".strip()


def rule_table(book: Rulebook, outcome: Outcome, items: pd.DataFrame, training: Cases, test: Cases) -> pd.DataFrame:
    """Support, confidence and lift are the training windows'. A rule fires where no earlier one matches."""
    rules, windows, texts = book.rules, len(training.observed), list(items["text"])
    matches, hits = rules.record(test.holds, test.observed)
    fired = rules.fire(test.holds)
    right = np.append(rules.outcomes, -1)[fired] == test.observed
    firings, successes = (np.bincount(fired[rows], minlength=len(rules)) for rows in (fired >= 0, right))
    return pd.DataFrame(
        {
            "rank": np.arange(len(rules)) + 1,
            "antecedent": pd.Series(book.antecedents(), dtype=pd.ArrowDtype(pa.list_(pa.string()))),
            "outcome": np.array(outcome.names)[rules.outcomes],
            "support": rules.hits / windows,
            "confidence": rules.confidence,
            "lift": rules.confidence * windows / np.bincount(training.observed)[rules.outcomes],
            "test_matches": matches,
            "test_confidence": share(hits, matches),
            "test_fired": firings,
            "test_fired_accuracy": share(successes, firings),
            "text": pd.Series([" and ".join(texts[item] for item in row) for row in rules.itemsets()], dtype=object),
        }
    )


def score_row(outcome: Outcome, observed: np.ndarray, predicted: np.ndarray, matched: np.ndarray) -> dict[str, float]:
    skill = event_scores(observed == 1, predicted == 1) if outcome.event else {}
    return {"n": len(observed), **accuracy_scores(observed, predicted, matched), **skill}


def confusion_table(outcome: Outcome, predictions: pd.DataFrame) -> pd.DataFrame:
    """A row for every pair of outcomes, also those that never occur."""
    pairs = pd.MultiIndex.from_product([outcome.names] * 2, names=["observed", "predicted"])
    return predictions.value_counts(["observed", "predicted"]).reindex(pairs, fill_value=0).reset_index(name="n")
