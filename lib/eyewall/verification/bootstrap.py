"""Intervals that resample whole storms, because one storm's errors are not independent."""

from dataclasses import dataclass

import numpy as np

RESAMPLES = 2000
_FEWEST_STORMS = 5
_UNBOUNDED = 1e6  # the pivot of a resample that holds one storm only
_DRAWS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Ratio:
    """Estimates with 95% intervals, and the two-sided p-value of each being 1."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p_value: np.ndarray


def ratio_of_sums(top: np.ndarray, bottom: np.ndarray, seed: int = 0) -> Ratio:
    """For each column of storms by statistics, sum(top) / sum(bottom), by the studentised bootstrap.

    A mean error is error over count, and a paired comparison is one model's error over another's. Percentile
    intervals are too narrow for a few dozen storms with skewed errors; studentising mends that.
    """
    storms, rng = len(top), np.random.default_rng(seed)
    with np.errstate(invalid="ignore", divide="ignore"):
        value = top.sum(axis=0) / bottom.sum(axis=0)
        excess = top - np.nan_to_num(value) * bottom
        spread = np.sqrt(np.square(excess).sum(axis=0)) / bottom.sum(axis=0)
        moments = np.hstack([excess, bottom, excess**2, excess * bottom, bottom**2]).astype(np.float32)
        step = max(_DRAWS_AT_ONCE // max(storms, 1), 1)
        sums = [_resample(storms, min(step, RESAMPLES - at), rng) @ moments for at in range(0, RESAMPLES, step)]
        e, b, ee, eb, bb = np.split(np.vstack(sums).astype(float), 5, axis=1)
        shift = e / b
        pivots = np.nan_to_num(
            e / np.sqrt(np.maximum(ee - 2 * shift * eb + shift**2 * bb, 0)), posinf=_UNBOUNDED, neginf=-_UNBOUNDED
        )
        upper, lower = np.quantile(pivots, [0.025, 0.975], axis=0, method="nearest")
        observed = np.nan_to_num((value - 1) / spread, posinf=_UNBOUNDED, neginf=-_UNBOUNDED)
    tail = np.minimum((pivots >= observed).sum(axis=0), (pivots <= observed).sum(axis=0))
    enough = np.where(np.count_nonzero(bottom, axis=0) >= _FEWEST_STORMS, 1, np.nan)
    low, high = np.maximum(value - lower * spread, 0), value - upper * spread
    return Ratio(value, low * enough, high * enough, np.minimum(2 * (tail + 1) / (RESAMPLES + 1), 1) * enough)


def _resample(storms: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """How often each storm is drawn, in each of `count` resamples."""
    draws = (
        rng.integers(0, max(storms, 1), (count, storms), np.int32) + storms * np.arange(count, dtype=np.int32)[:, None]
    )
    return np.bincount(draws.ravel(), minlength=count * storms).reshape(count, storms).astype(np.float32)
