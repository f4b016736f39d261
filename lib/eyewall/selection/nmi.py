"""Normalised mutual information between each factor and the targets."""

import numba
import numpy as np
from scipy.special import entr

from eyewall.selection.binning import quantile_codes


def nmi_scores(factors: np.ndarray, targets: np.ndarray, bins: int) -> np.ndarray:
    """Per factor, the sum over targets of 2 I(x; y) / (H(x) + H(y)) on quantile bins. One variable a row."""
    joint = _joint_counts(quantile_codes(factors, bins), quantile_codes(targets, bins), bins) / factors.shape[1]
    separate = entr(joint.sum(axis=2)).sum(axis=2) + entr(joint.sum(axis=3)).sum(axis=2)
    information = np.maximum(separate - entr(joint).sum(axis=(2, 3)), 0)
    return (2 * information / np.maximum(separate, 1e-300)).sum(axis=1)


def chance_scores(factors: np.ndarray, targets: np.ndarray, bins: int) -> np.ndarray:
    """What `nmi_scores` gives on average to factors with these bins that are independent of the targets.

    With a and b occupied bins, 2 n I follows a chi-squared law of (a - 1)(b - 1) degrees of freedom.
    """
    rows = factors.shape[1]
    x, y = (
        np.array([np.bincount(codes, minlength=bins) for codes in quantile_codes(columns, bins)]) / rows
        for columns in (factors, targets)
    )
    freedom = np.outer(np.count_nonzero(x, axis=1) - 1, np.count_nonzero(y, axis=1) - 1)
    entropy = entr(x).sum(axis=1)[:, None] + entr(y).sum(axis=1)
    return (freedom / rows / np.maximum(entropy, 1e-300)).sum(axis=1)


@numba.njit(cache=True, nogil=True)
def _joint_counts(factors: np.ndarray, targets: np.ndarray, bins: int) -> np.ndarray:
    counts = np.zeros((len(factors), len(targets), bins, bins), np.int32)
    for factor in range(len(factors)):
        for target in range(len(targets)):
            table, x, y = counts[factor, target], factors[factor], targets[target]
            for row in range(len(x)):
                table[x[row], y[row]] += 1
    return counts
