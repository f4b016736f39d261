"""Cross-recurrence analysis of each factor with the target: the selector `crqa`."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.selection.matrix import Matrix
from eyewall.selection.recurrence_lines import cross_recurrence, distances, is_whole
from eyewall.selection.recurrence_states import (
    Embedding,
    choose_embedding,
    paired_correlation,
    radius_for_rate,
    strongest_correlation,
    without_stuck,
)
from eyewall.selection.sample import Sample
from eyewall.settings.recurrence import RecurrenceSettings

MEASURES = ["mean_diagonal", "determinism", "recurrence_rate", "longest_diagonal", "synchrony", "lag", "radius"]
_LEAST_COVERAGE = 0.2


@dataclass(frozen=True)
class RecurrenceAnalysis:
    """A sample put back in order. `rows` has the sample's row at each place, and -1 between unbroken runs."""

    factors: Matrix
    rows: np.ndarray
    targets: list[np.ndarray]
    embeddings: list[Embedding]
    settings: RecurrenceSettings

    @classmethod
    def of(cls, sample: Sample, settings: RecurrenceSettings) -> Self:
        """Each target's embedding serves all the factors, so that the lengths of their lines can be compared."""
        rows = _in_order(sample, settings.max_rows)
        targets = [_prepare_target(np.where(rows < 0, np.nan, target[rows]), settings) for target in sample.targets]
        runs = np.cumsum(rows < 0)
        embeddings = [choose_embedding(target, runs, settings.dimension, settings.delay) for target in targets]
        return cls(sample.factors, rows, targets, embeddings, settings)

    def measure(self, factors: np.ndarray, pool: Pool) -> pd.DataFrame:
        """A row for each factor, averaged over the targets. One that is mostly missing or stuck scores 0."""
        found = pool.map(_measure, self, factors.tolist(), "Counting recurrences")
        return pd.DataFrame(found, factors, [*MEASURES, "correlation", "coverage"], float)

    def series(self, factor: int) -> np.ndarray:
        values = self.factors[[factor], :][0, self.rows]
        # Screening centres a factor, which leaves exactly 0 wherever it was missing.
        return _prepare(np.where((self.rows < 0) | (values == 0), np.nan, values), self.settings)

    def states(self, series: np.ndarray, target: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Of a factor's series, and of a target."""
        values, embedding = self.targets[target], self.embeddings[target]
        is_opposed = self.settings.robust and strongest_correlation(series, values, self.settings.max_lag) < 0
        return embedding.states(-series if is_opposed else series), embedding.states(values)


def _in_order(sample: Sample, most: int) -> np.ndarray:
    """A run ends where the group changes, or where the table has rows that the sample lacks."""
    latest = np.argsort(sample.positions)[-most:]
    groups = sample.groups[latest]
    if len(np.unique(groups)) == len(groups):  # each row is its own group when the table has none
        groups = np.zeros_like(groups)
    skipped = sample.positions[latest] - np.arange(len(latest))
    order = np.argsort(pd.factorize(groups)[0], kind="stable")
    breaks = (np.diff(groups[order]) != 0) | (np.diff(skipped[order]) != 0)
    return np.insert(latest[order], np.flatnonzero(breaks) + 1, -1)


def _prepare_target(series: np.ndarray, settings: RecurrenceSettings) -> np.ndarray:
    """A target that mostly stands still is coarse, or a class, rather than stuck."""
    prepared = _prepare(series, settings)
    is_coarse = 2 * np.isfinite(prepared).sum() < np.isfinite(series).sum()
    return _prepare(series, settings.model_copy(update={"stuck_rows": 0})) if is_coarse else prepared


def _prepare(series: np.ndarray, settings: RecurrenceSettings) -> np.ndarray:
    """Ranks keep a spike from squeezing the other readings together, and spread out a stuck sensor's jitter."""
    series = without_stuck(series, settings.stuck_rows)
    known = ~np.isnan(series)
    if known.any():
        values = pd.Series(series[known]).rank().to_numpy() if settings.robust else series[known]
        series[known] = (values - values.mean()) / (values.std() or 1)
    return series.astype(np.float32)


def _measure(analysis: RecurrenceAnalysis, factor: int) -> np.ndarray:
    series, found = analysis.series(factor), []
    for target, values in enumerate(analysis.targets):
        x, y = analysis.states(series, target)
        coverage = is_whole(x).sum() / is_whole(y).sum() if is_whole(y).any() else 0.0
        measures = _measures(x, y, analysis.settings) if coverage >= _LEAST_COVERAGE else [0.0] * len(MEASURES)
        found.append([*measures, paired_correlation(series, values), min(coverage, 1.0)])
    return np.mean(found, axis=0)


def _measures(x: np.ndarray, y: np.ndarray, settings: RecurrenceSettings) -> list[float]:
    radius = settings.radius or radius_for_rate(x, y, settings.rate)
    plot = cross_recurrence(x, y, radius, settings.min_length, settings.theiler)
    count, rates = x.shape[1], []
    for lag in range(min(settings.max_lag + 1, count)):
        apart = distances(x[:, : count - lag], y[:, lag:])
        pairs = int(np.count_nonzero(~np.isnan(apart)))
        if lag == 0:
            fewest = max(pairs / 2, 1)  # a rate from the few longest runs would be high by chance
        rates.append(np.count_nonzero(apart <= radius) / max(pairs, fewest))
    lines = [plot.mean_diagonal, plot.determinism, plot.recurrence_rate, plot.longest_diagonal]
    return [*lines, max(rates) / (plot.recurrence_rate or 1), float(np.argmax(rates)), radius]
