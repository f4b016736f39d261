"""Cutting each feature into three items."""

from dataclasses import dataclass
from typing import Self

import numpy as np

LEVELS = ("LO", "M", "HI")
TRENDS = ("Decreasing", "Stable", "Increasing")
_QUANTILES = np.arange(1, 32) / 32
_LEAST_SHARE = 0.1


@dataclass(frozen=True)
class Items:
    """Feature f gives items 3f (up to its low cut), 3f + 1 (up to its high cut) and 3f + 2. A gap gives none."""

    predictors: list[str]
    trends: list[bool]  # whether each feature is its predictor's change
    cuts: np.ndarray  # low and high for each feature; NaN for one that never varied

    @classmethod
    def fit(cls, predictors: list[str], trends: list[bool], values: np.ndarray, observed: np.ndarray, how: str) -> Self:
        cuts = [
            _deviation_cuts(column) if how == "deviation" else information_cuts(column, observed, trend)[0]
            for column, trend in zip(values.T, trends, strict=True)
        ]
        return cls(predictors, trends, np.array(cuts))

    @property
    def names(self) -> list[str]:
        features = zip(self.predictors, self.trends, strict=True)
        return [f"{predictor}={label}" for predictor, trend in features for label in (TRENDS if trend else LEVELS)]

    def holds(self, values: np.ndarray) -> np.ndarray:
        """Item by window, from window by feature."""
        values, (low, high) = values.T, self.cuts.T[:, :, None]
        parts = [values <= low, (values > low) & (values <= high), values > high]
        return np.stack(parts, axis=1).reshape(3 * len(values), -1)


def _deviation_cuts(values: np.ndarray) -> np.ndarray:
    known = values[~np.isnan(values)]
    return known.mean() + np.array([-0.5, 0.5]) * known.std() if len(known) and np.ptp(known) else np.full(2, np.nan)


def information_cuts(values: np.ndarray, observed: np.ndarray, trend: bool) -> tuple[np.ndarray, float]:
    """The two cuts that tell most about the outcome, and how much: mutual information times windows, in nats.

    Where the values allow it, no item is rare, and a trend is `Stable` at zero.
    """
    known = ~np.isnan(values)
    values, observed = values[known], observed[known]
    edges = _edges(np.sort(values), trend) if len(values) else np.empty(0)
    if not len(edges):
        return np.full(2, np.nan), 0
    counts = np.zeros((len(edges) + 1, observed.max() + 1))
    np.add.at(counts, (np.searchsorted(edges, values), observed), 1)
    below, (low, high) = counts.cumsum(axis=0), np.triu_indices(len(edges))
    tables = np.stack([below[low], below[high] - below[low], below[-1] - below[high]], axis=1)
    gain = _surprise(below[-1]) - _surprise(tables).sum(axis=1)
    sizes = tables.sum(axis=2)
    rare = ((sizes > 0) & (sizes < _LEAST_SHARE * len(values))).sum(axis=1)
    misnamed = trend * ((edges[low] >= 0).astype(int) + (edges[high] < 0))
    best = np.lexsort([-gain.round(9), rare, misnamed])[0]
    return edges[[low[best], high[best]]], gain[best]


def _edges(ordered: np.ndarray, trend: bool) -> np.ndarray:
    """Short decimals midway between neighbouring values, so that rounding in a file moves no value across a cut."""
    below = ordered[(_QUANTILES * (len(ordered) - 1)).astype(int)]
    noise = 1e-3 * (below[-3] - below[2])
    if trend:
        below = np.concatenate([below, ordered[ordered < -noise][-1:], ordered[ordered <= noise][-1:]])
    above = np.unique(np.searchsorted(ordered, below + noise, "right"))
    above = above[above < len(ordered)]
    pairs = zip(ordered[above - 1].tolist(), ordered[above].tolist(), strict=True)
    return np.unique([round(low / 2 + high / 2, 1 - int(np.floor(np.log10(high - low)))) for low, high in pairs])


def _surprise(counts: np.ndarray) -> np.ndarray:
    """Entropy along the last axis, times the count."""
    total = counts.sum(axis=-1, keepdims=True)
    return (counts * np.log(np.maximum(total, 1) / np.maximum(counts, 1))).sum(axis=-1)
