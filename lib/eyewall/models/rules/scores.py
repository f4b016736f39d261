"""Scores of predicted outcomes."""

import numpy as np
from numpy.typing import ArrayLike


def share(part: ArrayLike, whole: ArrayLike) -> np.ndarray:
    """A ratio of counts: NaN, without a warning, where there is nothing to count."""
    return np.divide(part, np.where(whole, whole, np.nan))


def peirce_skill(hits: ArrayLike, misses: ArrayLike, false_alarms: ArrayLike, quiet: ArrayLike) -> np.ndarray:
    """The share of events that were forecast, less the share of non-events that were."""
    return share(hits, np.add(hits, misses)) - share(false_alarms, np.add(false_alarms, quiet))


def accuracy_scores(observed: np.ndarray, predicted: np.ndarray, matched: np.ndarray) -> dict[str, float]:
    """`accuracy` counts the fallback's answers, and `accuracy_no_fallback` counts unmatched windows wrong."""
    right, windows = observed == predicted, len(observed)
    return {
        "accuracy": float(share(right.sum(), windows)),
        "accuracy_no_fallback": float(share(right[matched].sum(), windows)),
        "accuracy_matched": float(share(right[matched].sum(), matched.sum())),
        "coverage": float(share(matched.sum(), windows)),
    }


def event_scores(happened: np.ndarray, forecast: np.ndarray) -> dict[str, float]:
    """The false alarm ratio is a share of the alarms, and the false alarm rate a share of the non-events."""
    quiet, false_alarms, misses, hits = np.bincount(2 * happened + forecast, minlength=4)
    return {
        "detection_rate": float(share(hits, hits + misses)),
        "false_alarm_ratio": float(share(false_alarms, hits + false_alarms)),
        "false_alarm_rate": float(share(false_alarms, false_alarms + quiet)),
        "peirce_skill": float(peirce_skill(hits, misses, false_alarms, quiet)),
    }
