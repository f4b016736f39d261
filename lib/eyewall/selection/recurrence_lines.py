"""Diagonal lines of a cross-recurrence plot, counted without storing the plot.

States are arrays of coordinates by time. A state with a NaN recurs with nothing, so a gap ends every line.
"""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import ArrayLike

from eyewall.compute.pool import Pool

_BAND = 1024  # diagonals that advance together; their states stay in the first-level cache


@dataclass(frozen=True)
class Recurrence:
    """`lines` are those of at least the minimum length, and `pairs` those of two states without a gap."""

    pairs: int
    points: int
    lines: int
    points_on_lines: int
    longest_diagonal: int

    @property
    def recurrence_rate(self) -> float:
        return self.points / max(self.pairs, 1)

    @property
    def determinism(self) -> float:
        return self.points_on_lines / max(self.points, 1)

    @property
    def mean_diagonal(self) -> float:
        return self.points_on_lines / max(self.lines, 1)


def embed(series: ArrayLike, dimension: int, delay: int) -> np.ndarray:
    """State i is (s[i], s[i + delay], ...). float32 stays float32, which is counted twice as fast."""
    series = np.asarray(series)
    count = max(len(series) - (dimension - 1) * delay, 0)
    coordinates = [series[axis * delay :][:count] for axis in range(dimension)]
    return np.array(coordinates, np.float32 if series.dtype == np.float32 else float)


def is_whole(states: np.ndarray) -> np.ndarray:
    return np.isfinite(states).all(axis=0)


def cross_recurrence(
    x: np.ndarray, y: np.ndarray, radius: float, min_length: int = 2, theiler: int = 0, pool: Pool | None = None
) -> Recurrence:
    """States recur at a Euclidean distance of at most `radius`, unless they are fewer than `theiler` steps apart.

    >>> states = embed([0, 1, 2, 0, 1, 2], dimension=2, delay=1)
    >>> cross_recurrence(states, states, radius=0.5).mean_diagonal
    3.0
    """
    if len(x) != len(y):
        raise ValueError(f"states of {len(x)} and of {len(y)} coordinates cannot be compared")
    middle = [] if theiler else [(0, 1)]
    upper, lower = (_bands(max(theiler, 1), states.shape[1]) for states in (y, x))
    is_mirrored = np.array_equal(x, y, equal_nan=True)
    bands = upper + middle + ([] if is_mirrored else [(1 - high, 1 - low) for low, high in lower])
    counts = (pool or Pool(1)).map(_count_band, (*_comparable(x, y, radius), min_length), bands)
    mirrored = counts[: len(upper)] if is_mirrored else []
    points, lines, beyond, longest = np.array([(0, 0, 0, 0), *counts, *mirrored]).T
    pairs, found = int(is_whole(x).sum()) * int(is_whole(y).sum()), int(lines.sum())
    return Recurrence(pairs, int(points.sum()), found, int(beyond.sum()) + (min_length - 1) * found, int(longest.max()))


def distances(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Between states, whose axes after the first broadcast."""
    return np.sqrt(np.square(x - y).sum(axis=0))


def _bands(start: int, stop: int) -> list[tuple[int, int]]:
    return [(low, min(low + _BAND, stop)) for low in range(start, stop, _BAND)]


def _comparable(x: np.ndarray, y: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray, np.floating]:
    kind = np.result_type(x, y, np.float32)
    return np.ascontiguousarray(x, kind), np.ascontiguousarray(y, kind), kind.type(radius) ** 2


def _count_band(shared: tuple[np.ndarray, np.ndarray, np.floating, int], band: tuple[int, int]) -> tuple[int, ...]:
    x, y, limit, min_length = shared
    return _sweep(x, y, (0,) * len(x), limit, np.int32(min_length), *band)


@numba.njit(cache=True, nogil=True)
def _sweep(
    x: np.ndarray, y: np.ndarray, axes: tuple[int, ...], limit: np.floating, min_length: np.int32, low: int, high: int
) -> tuple[int, ...]:
    """Walk down the rows with the length so far of the line on each diagonal from `low` to `high`.

    Gives the points, the points at which a line reaches `min_length`, those at or past it, and the longest line.
    The length of `axes` is known when compiling, so the loop over diagonals has no branch and fills the SIMD lanes.
    """
    lengths = np.zeros(high - low, np.int32)
    points = lines = beyond = 0
    longest = np.int32(0)
    for row in range(max(1 - high, 0), min(y.shape[1] - low, x.shape[1])):
        first, stop = max(row + low, 0), min(row + high, y.shape[1])
        row_points = row_lines = row_beyond = np.int32(0)
        for step in range(stop - first):
            column, diagonal = np.uint64(first + step), np.uint64(first - row - low + step)  # unsigned: no wraparound
            distance = (x[0, row] - y[0, column]) ** 2
            for axis in range(1, len(axes)):
                distance += (x[axis, row] - y[axis, column]) ** 2
            length = np.int32(lengths[diagonal] + 1) if distance <= limit else np.int32(0)
            lengths[diagonal] = length
            row_points = np.int32(row_points + (distance <= limit))
            row_lines = np.int32(row_lines + (length == min_length))
            row_beyond = np.int32(row_beyond + (length >= min_length))
            longest = max(longest, length)
        points, lines, beyond = points + int(row_points), lines + int(row_lines), beyond + int(row_beyond)
    return points, lines, beyond, int(longest)
