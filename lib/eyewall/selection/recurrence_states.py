"""From series to states: stuck sensors, and the delay, dimension and radius that the data ask for."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from eyewall.selection.recurrence_lines import distances, embed, is_whole

_MAX_DELAY, _MAX_DIMENSION = 12, 5
_NEIGHBOUR_STATES, _RADIUS_PAIRS = 2000, 200_000
_FALSE_STRETCH, _FALSE_SHARE = 10, 0.05


@dataclass(frozen=True)
class Embedding:
    """`runs` numbers the unbroken runs of rows. No state reaches from one into another."""

    dimension: int
    delay: int
    runs: np.ndarray

    def states(self, series: np.ndarray) -> np.ndarray:
        states, runs = embed(series, self.dimension, self.delay), embed(self.runs, self.dimension, self.delay)
        states[:, runs[0] != runs[-1]] = np.nan
        return states


def without_stuck(series: np.ndarray, rows: int) -> np.ndarray:
    """NaN wherever at least this many readings in a row are equal. A gap between them does not hide it."""
    known = np.flatnonzero(~np.isnan(series))
    run = np.cumsum(np.diff(series[known], prepend=np.nan) != 0)
    cleaned = series.copy()
    if rows > 1:
        cleaned[known[np.bincount(run)[run] >= rows]] = np.nan
    return cleaned


def choose_embedding(series: np.ndarray, runs: np.ndarray, dimension: int | None, delay: int | None) -> Embedding:
    """What is not given comes from the series, within a span that leaves half of its readings a state."""
    readings = np.count_nonzero(~np.isnan(series))
    spans = range(1, (_MAX_DIMENSION - 1) * _MAX_DELAY + 1)
    span = max([s for s in spans if 2 * is_whole(Embedding(2, s, runs).states(series)).sum() >= readings], default=0)
    delay = delay or _choose_delay(series, runs, min(_MAX_DELAY, span // max((dimension or 3) - 1, 1)))
    tried = range(1, min(_MAX_DIMENSION, span // delay + 1))
    enough = (count for count in tried if _false_share(Embedding(count + 1, delay, runs).states(series)) < _FALSE_SHARE)
    return Embedding(dimension or next(enough, tried.stop), delay, runs)


def _choose_delay(series: np.ndarray, runs: np.ndarray, longest: int) -> int:
    """The first at which the autocorrelation is under 1/e, or after which it rises."""
    previous = 1.0
    for delay in range(1, longest + 1):
        correlation = paired_correlation(*Embedding(2, delay, runs).states(series))
        if correlation > previous or correlation < 1 / np.e:
            return max(delay - (correlation > previous), 1)
        previous = correlation
    return max(longest, 1)


def paired_correlation(first: np.ndarray, second: np.ndarray) -> float:
    both = ~np.isnan(first + second)
    varies = both.any() and np.ptp(first[both]) > 0 and np.ptp(second[both]) > 0
    return float(np.corrcoef(first[both], second[both])[0, 1]) if varies else 0.0


def strongest_correlation(leader: np.ndarray, follower: np.ndarray, max_lag: int) -> float:
    """Over all lags up to `max_lag`: a factor that acts late may show the wrong sign, or none, at lag 0."""
    lags = range(min(max_lag, len(leader) // 2) + 1)
    return max((paired_correlation(leader[: len(leader) - lag], follower[lag:]) for lag in lags), key=abs)


def _false_share(states: np.ndarray) -> float:
    """False nearest neighbours: the share of states whose nearest is torn away by the last coordinate."""
    whole = np.unique(states[:, is_whole(states)].T, axis=0)
    if len(whole) < 3:
        return 0.0
    whole = whole[np.random.default_rng(0).permutation(len(whole))[:_NEIGHBOUR_STATES]]
    apart, nearest = KDTree(whole[:, :-1]).query(whole[:, :-1], k=2)
    other = np.where(nearest[:, 1] == np.arange(len(whole)), nearest[:, 0], nearest[:, 1])
    return float(np.mean(np.abs(whole[:, -1] - whole[other, -1]) > _FALSE_STRETCH * apart[:, 1]))


def radius_for_rate(x: np.ndarray, y: np.ndarray, rate: float) -> float:
    """The distance within which this share of the pairs of states lie, from a fixed sample of them."""
    rng = np.random.default_rng(0)
    drawn = [states[:, rng.choice(np.flatnonzero(is_whole(states)), _RADIUS_PAIRS)] for states in (x, y)]
    return float(np.quantile(distances(*drawn), rate))
