"""Two ways to keep a set from filling with factors that say the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eyewall.compute.pool import Pool
from eyewall.selection.hsic import Blocks
from eyewall.selection.lowrank import factor_kernels
from eyewall.selection.matrix import Matrix

_TOLERANCE = 3e-3
_CANDIDATES_PER_TASK = 32
_BLOCKS_PER_TASK = 8
_ROWS_PER_REGRESSOR = 10
_SECONDS_PER_VALUE = 5e-8
_NEW_SHARE = 0.1  # a candidate with this share of its variance left counts half: what is left may be only noise


@dataclass(frozen=True)
class Unexplained:
    """Factors, targets and what is known anyway, one variable a row."""

    factors: Matrix
    targets: np.ndarray
    context: np.ndarray
    blocks: Blocks


def grow_by_residual(problem: Unexplained, candidates: np.ndarray, count: int, pool: Pool) -> dict[int, float]:
    """Repeatedly add the factor whose new part has most HSIC0 with what the set leaves unexplained of the targets."""
    picked: dict[int, float] = {}
    pool = pool.for_work(problem.blocks.count * problem.blocks.size * len(candidates) * _SECONDS_PER_VALUE)
    blocks = range(problem.blocks.count)
    spans = [blocks[at : at + _BLOCKS_PER_TASK] for at in blocks[::_BLOCKS_PER_TASK]]
    with pool.share(problem) as shared, pool.progress.track("Growing the set by HSIC0", count) as advance:
        for _ in range(count):
            runs = [candidates[run] for run in _candidate_shares(len(candidates), len(spans), pool)]
            items = [(list(picked), run, span) for span in spans for run in runs]
            found = pool.map_shared(_residual_scores, shared, items)
            scores = np.concatenate(found).reshape(len(spans), -1).sum(axis=0)
            picked[int(candidates[scores.argmax()])] = float(scores.max()) / len(blocks)
            candidates = np.delete(candidates, scores.argmax())
            advance(1)
    return picked


def _candidate_shares(candidates: int, spans: int, pool: Pool) -> list[slice]:
    """Whole runs of candidates for each task, so that the arithmetic is the same on any number of workers."""
    if spans >= pool.workers:
        return [slice(None)]
    shares = pool.split(-(-candidates // _CANDIDATES_PER_TASK))
    return [slice(share.start * _CANDIDATES_PER_TASK, share.stop * _CANDIDATES_PER_TASK) for share in shares]


def _residual_scores(problem: Unexplained, item: tuple[Sequence[int], np.ndarray, range]) -> np.ndarray:
    chosen, candidates, span = item
    size, scores = problem.blocks.size, np.zeros(len(candidates))
    for block in span:
        rows = slice(block * size, (block + 1) * size)
        known = np.vstack([problem.factors[chosen, rows], problem.context[:, rows]])[: size // _ROWS_PER_REGRESSOR]
        axes = _orthonormal(known.astype(float))
        residuals, _ = _new_part(problem.targets[:, rows], axes)
        target_basis = factor_kernels(residuals, 0.5, _TOLERANCE).basis
        target_basis -= target_basis.mean(axis=1, keepdims=True)  # HSH, which also cancels the kernels' anchor terms
        axes = axes.astype(np.float32)
        for at in range(0, len(candidates), _CANDIDATES_PER_TASK):
            run = slice(at, at + _CANDIDATES_PER_TASK)
            new, share = _new_part(problem.factors[candidates[run], rows], axes)
            low_rank = factor_kernels(new, 0.5, _TOLERANCE)
            hsic = np.bincount(low_rank.owner, np.square(low_rank.basis @ target_basis.T).sum(axis=1), len(new))
            scores[run] += hsic * share / (share + _NEW_SHARE) / (size - 1) ** 2
    return scores


def _orthonormal(variables: np.ndarray) -> np.ndarray:
    """Orthonormal rows that span the centred variables."""
    centred = variables - variables.mean(axis=1, keepdims=True)
    energy, axes = np.linalg.eigh(centred @ centred.T)
    real = energy > 1e-9 * energy.max(initial=0)
    return (axes[:, real] / np.sqrt(energy[real])).T @ centred


def _new_part(variables: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What a regression on the axes leaves of each variable, standardised, and its share of the variance."""
    new = variables.astype(axes.dtype)
    new -= new.mean(axis=1, keepdims=True)
    whole = np.einsum("ij,ij->i", new, new) + 1e-30
    new -= new @ axes.T @ axes
    left = np.einsum("ij,ij->i", new, new) + 1e-30
    new *= np.sqrt(new.shape[1] / left)[:, None]
    return new.astype(np.float32, copy=False), left / whole


def grow_by_penalty(relevance: np.ndarray, correlation: np.ndarray, count: int) -> dict[int, float]:
    """Repeatedly add the factor with most relevance times 1 - r^2, for its largest correlation r with the set."""
    picked: dict[int, float] = {}
    novelty = np.ones(len(relevance))
    for _ in range(count):
        scores = relevance * novelty
        scores[list(picked)] = -np.inf
        best = int(scores.argmax())
        picked[best], novelty = float(scores[best]), np.minimum(novelty, 1 - correlation[best] ** 2)
    return picked
