"""HSIC0 = tr(K H S H) / (n - 1)^2 for a set of factors plus each candidate, all candidates at once.

The Gaussian kernel is a product over factors, so a candidate f scores sum(W * K_f), where W = K_set * HSH is the same
for every candidate. With K_f in low-rank form that is one matrix product. W is symmetric, so only its lower triangle
is made, a tile of rows at a time, and tiles are what the workers share out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from eyewall.compute.kernels import decay, kernel
from eyewall.compute.pool import Pool, Shared
from eyewall.selection.lowrank import factor_kernels
from eyewall.selection.matrix import Matrix

_TILE_ROWS = 256
_PART_ROWS = 2048
_FLOPS_PER_SECOND = 5e10


@dataclass(frozen=True)
class Precision:
    dtype: type[np.floating]
    tolerance: float  # of the low-rank factors
    rounding: float  # an allowance for the arithmetic, on the same scale


FINE = Precision(np.float32, 5e-7, 2e-7)
EXACT = Precision(np.float64, 1e-14, 0.0)


def rough(set_size: int) -> Precision:
    """Enough to rule out most candidates. Their scores draw together as the set grows."""
    return Precision(np.float32, min(0.15 / set_size**2, 0.01), FINE.rounding)


@dataclass(frozen=True)
class Blocks:
    """HSIC0 is averaged over `count` consecutive blocks of `size` rows. The exact statistic is one block."""

    count: int
    size: int

    def tiles(self) -> list[tuple[slice, slice]]:
        """A run of whole blocks, and the rows within each of them."""
        step = max(_PART_ROWS // self.size, 1) * self.size
        end = self.count * self.size
        parts = [slice(start, min(start + step, end)) for start in range(0, end, step)]
        rows = [slice(start, min(start + _TILE_ROWS, self.size)) for start in range(0, self.size, _TILE_ROWS)]
        return [(part, tile) for part in parts for tile in rows]


@dataclass(frozen=True)
class Problem:
    """Factors and targets, one variable a row, with the mean of each row of the targets' kernel in its block."""

    factors: Matrix
    targets: np.ndarray
    blocks: Blocks
    kernel_means: np.ndarray

    @classmethod
    def of(cls, factors: Matrix, targets: np.ndarray, blocks: Blocks, pool: Pool) -> Problem:
        tiles = blocks.tiles()
        nearby = pool.for_work(blocks.count * blocks.size**2 * 5e-9)
        means = np.zeros(blocks.count * blocks.size)
        for (part, rows), found in zip(tiles, nearby.map(_kernel_means, (targets, blocks), tiles), strict=True):
            means[part].reshape(-1, blocks.size)[:, rows] = found
        return cls(factors, targets, blocks, means)


def hsic_with_each(
    shared: Shared[Problem], chosen: Sequence[int], candidates: np.ndarray, precision: Precision, pool: Pool
) -> tuple[np.ndarray, np.ndarray]:
    """HSIC0 of the chosen factors plus each candidate, and how far above that the true value can lie.

    W and the remainder R of a candidate's kernel are positive semi-definite, so 0 <= sum(W * R) <= |W| trace(R).
    """
    blocks = shared.value.blocks
    tiles = blocks.tiles()
    if chosen and precision in (FINE, EXACT):  # a few finalists may not be worth a round of remote tasks
        pool = pool.for_work(blocks.count * blocks.size**2 * (8 * len(candidates) + 200) / _FLOPS_PER_SECOND)
    shares = _share_out(tiles, pool.workers if blocks.count == 1 else 4 * pool.workers)
    items = [(list(chosen), candidates, precision, [tiles[index] for index in share]) for share in shares]
    results = np.empty((len(tiles), 2 * len(candidates) + 1))
    for share, found in zip(shares, pool.map_shared(_score_tiles, shared, items), strict=True):
        results[share] = found
    totals = results.sum(axis=0)  # in the tiles' order, so that the workers' number cannot change the rounding
    scores, squared_traces, squared_norm = np.split(totals, [len(candidates), 2 * len(candidates)])
    bound = np.sqrt(squared_norm * squared_traces)  # Cauchy-Schwarz over the blocks
    scale = blocks.count * max(blocks.size - 1, 1) ** 2
    return scores / scale, bound / scale


def _share_out(tiles: list[tuple[slice, slice]], tasks: int) -> list[np.ndarray]:
    """Runs of tiles of about equal area."""
    area = np.array([(part.stop - part.start) * (rows.stop - rows.start) * rows.stop for part, rows in tiles], float)
    task = ((np.cumsum(area) - area / 2) / area.sum() * tasks).astype(int)
    return [np.flatnonzero(task == number) for number in np.unique(task)]


def _score_tiles(
    problem: Problem, item: tuple[list[int], np.ndarray, Precision, list[tuple[slice, slice]]]
) -> np.ndarray:
    """Per tile: each candidate's sum(W * K_f), the squared traces of their remainders, and the squared norm of W."""
    chosen, candidates, precision, tiles = item
    size, dtype, gamma = problem.blocks.size, precision.dtype, 0.5 / (len(chosen) + 1)
    results = []
    for part, part_tiles in groupby(tiles, key=lambda tile: tile[0]):
        low_rank = factor_kernels(problem.factors[candidates, part].astype(dtype), gamma, precision.tolerance)
        count = (part.stop - part.start) // size
        basis, anchor = (_by_block(array, count) for array in (low_rank.basis, low_rank.anchor))
        traces = np.abs(_by_block(low_rank.remainder, count).sum(axis=1)) + precision.rounding * size
        set_kernel = _GaussianKernel(_by_block(problem.factors[chosen, part], count), gamma, dtype)
        target_kernel = _target_kernel(problem.targets[:, part], count, dtype)
        means = problem.kernel_means[part].reshape(count, size)
        offset = (means - means.mean(axis=1, keepdims=True) / 2).astype(dtype)
        for _, rows in part_tiles:
            left = slice(rows.stop)
            weights, margins = set_kernel.exponents(rows, left), np.zeros((count, rows.stop), dtype)
            squared_norm = _weigh(weights, target_kernel.exponents(rows, left), offset, margins)
            quadratic = np.einsum("bir,bir->r", weights @ basis[:, left], basis[:, rows])
            linear = (margins[:, None] @ anchor[:, left]).sum(axis=(0, 1)) - margins.sum(dtype=float) / 2
            scores = 2 * (np.bincount(low_rank.owner, quadratic, len(candidates)) + linear)
            results.append([*scores, *(np.square(traces).sum(axis=0) * (rows.start == 0)), squared_norm])
    return np.array(results)


@kernel
def _weigh(weights: np.ndarray, target_exponents: np.ndarray, offset: np.ndarray, margins: np.ndarray) -> float:
    """Turn a tile of the set's exponents into W, add its row and column sums to `margins`, and return its |W|^2.

    The caller doubles the tile to stand for its mirror image, so the part on the diagonal, which has none, is halved.
    """
    blocks, height, width = weights.shape
    squared_norm = 0.0
    share = np.ones(width, weights.dtype)
    share[width - height :] = 0.5
    for block in range(blocks):
        columns, margin = offset[block], margins[block]
        for row in range(height):
            line, target, own = weights[block, row], target_exponents[block, row], columns[width - height + row]
            total = squares = weights.dtype.type(0)
            for column in range(width):
                whole = decay(line[column]) * (decay(target[column]) - own - columns[column])
                weight = whole * share[column]
                line[column] = weight
                margin[column] += weight
                total += weight
                squares += weight * whole
            margin[width - height + row] += total
            squared_norm += 2 * squares
    return squared_norm


def _kernel_means(shared: tuple[np.ndarray, Blocks], tile: tuple[slice, slice]) -> np.ndarray:
    (targets, blocks), (part, rows) = shared, tile
    target_kernel = _target_kernel(targets[:, part], (part.stop - part.start) // blocks.size, np.float64)
    return np.exp(target_kernel.exponents(rows, slice(None))).mean(axis=2)


def _by_block(variables: np.ndarray, count: int) -> np.ndarray:
    """A view of variables by rows as blocks by rows by variables."""
    return variables.reshape(len(variables), count, variables.shape[1] // count).transpose(1, 2, 0)


class _GaussianKernel:
    """exp(-gamma |x - y|^2), with the exponent as one matrix product."""

    def __init__(self, points: np.ndarray, gamma: float, dtype: type[np.floating]) -> None:
        squares = -gamma * np.square(points, dtype=float).sum(axis=2, keepdims=True)
        ones = np.ones_like(squares)
        self.left = np.concatenate([2 * gamma * points.astype(float), squares, ones], axis=2, dtype=dtype)
        self.right = np.concatenate([points, ones, squares], axis=2, dtype=dtype).transpose(0, 2, 1)

    def exponents(self, rows: slice, columns: slice) -> np.ndarray:
        return self.left[:, rows] @ self.right[:, :, columns]


def _target_kernel(targets: np.ndarray, count: int, dtype: type[np.floating]) -> _GaussianKernel:
    return _GaussianKernel(_by_block(targets, count), 0.5 / len(targets), dtype)
