"""HSIC0_CLU: grow a set by the factor that raises its HSIC0 with the targets most."""

import numpy as np

from eyewall.compute.pool import Pool, Shared
from eyewall.selection.hsic import EXACT, FINE, Problem, hsic_with_each, rough


def grow_by_hsic(problem: Problem, candidates: np.ndarray, count: int, pool: Pool) -> dict[int, float]:
    """The factors in the order picked, each with the HSIC0 of the set that it completed."""
    picked: dict[int, float] = {}
    with pool.share(problem) as shared, pool.progress.track("Growing the set by HSIC0", count) as advance:
        for _ in range(count):
            best, score = _best_addition(shared, list(picked), candidates, pool)
            picked[best] = score
            candidates = candidates[candidates != best]
            advance(1)
    return picked


def _best_addition(shared: Shared[Problem], chosen: list[int], rivals: np.ndarray, pool: Pool) -> tuple[int, float]:
    """Score roughly, and again more finely those whose error bound leaves them a chance."""
    for precision in (rough(len(chosen) + 1), FINE, EXACT):
        scores, bounds = hsic_with_each(shared, chosen, rivals, precision, pool)
        alive = scores + bounds >= scores.max()
        rivals, scores = rivals[alive], scores[alive]
        if precision is FINE and len(rivals) == 1:
            break
    best = np.flatnonzero(scores >= scores.max() - 1e-11 * abs(scores.max()))[0]  # a tie goes to the first
    return int(rivals[best]), float(scores[best])
