"""Low-rank factors of one-dimensional Gaussian kernels."""

from dataclasses import dataclass

import numpy as np

from eyewall.compute.kernels import decay, kernel

_MAX_RANK = 200


@dataclass(frozen=True)
class KernelFactors:
    """For each variable, K[i, j] = anchor[i] + anchor[j] - 1 + (sum of g[i] g[j] over its basis rows g) + R[i, j].

    The remainder R is positive semi-definite, and `remainder` is its diagonal.
    """

    anchor: np.ndarray  # variables by rows
    basis: np.ndarray  # all variables' basis rows, by rows
    owner: np.ndarray  # the variable of each basis row
    remainder: np.ndarray  # variables by rows


def factor_kernels(values: np.ndarray, gamma: float, tolerance: float) -> KernelFactors:
    """The fewest basis rows for each variable that leave the mean of its remainder within the tolerance.

    It factors k(x, y) - k(x, 0) - k(0, y) + 1, not k. That takes out the nearly constant part, which would otherwise
    cost each variable one more row than the two or three that it needs.
    """
    floor = 16 * np.finfo(values.dtype).eps  # a smaller pivot is rounding error
    return KernelFactors(*_factor(np.ascontiguousarray(values), values.dtype.type(-gamma), tolerance, floor))


@kernel
def _factor(
    values: np.ndarray, rate: float, tolerance: float, floor: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    variables, rows = values.shape
    anchor, remainder = np.empty_like(values), np.empty_like(values)
    layers = np.empty((_MAX_RANK, rows), values.dtype)
    basis, owner, filled = np.empty((4 * variables, rows), values.dtype), np.empty(variables * _MAX_RANK, np.int64), 0
    for variable in range(variables):
        left = remainder[variable]
        rank = _cholesky(values[variable], rate, tolerance / 3 * rows, floor, anchor[variable], left, layers)
        if rank == 0:
            continue
        # Pivots chase outliers. The principal axes of the layers hold as much in fewer rows.
        energies, axes = np.linalg.eigh(layers[:rank] @ layers[:rank].T)
        spare = tolerance * rows - _total(left)
        for axis in range(rank):
            if filled == len(basis):
                basis = np.concatenate((basis, np.empty_like(basis)))
            row = basis[filled]
            row[:] = 0
            for layer in range(rank):
                _add_multiple(row, axes[layer, axis], layers[layer])
            spare -= abs(energies[axis])
            if spare >= 0:
                for index in range(rows):
                    left[index] += row[index] * row[index]
            else:
                owner[filled] = variable
                filled += 1
    return anchor, basis[:filled], owner[:filled], remainder


@kernel
def _cholesky(
    x: np.ndarray, rate: float, allowed: float, floor: float, anchor: np.ndarray, left: np.ndarray, layers: np.ndarray
) -> int:
    """Pivoted Cholesky. It fills `anchor`, the remaining diagonal `left` and some `layers`, and returns how many."""
    one = x.dtype.type(1)
    for index in range(len(x)):
        anchor[index] = decay(rate * x[index] * x[index])
        left[index] = (one + one) * (one - anchor[index])
    for rank in range(len(layers)):
        if _total(left) <= allowed:
            return rank
        pivot = _position_of_largest(left)
        if left[pivot] <= floor:
            return rank
        layer, centre, shift, scale = layers[rank], x[pivot], one - anchor[pivot], one / np.sqrt(left[pivot])
        for index in range(len(x)):
            offset = x[index] - centre
            layer[index] = decay(rate * offset * offset) - anchor[index] + shift
        for earlier in range(rank):
            _add_multiple(layer, -layers[earlier, pivot], layers[earlier])
        for index in range(len(x)):
            layer[index] *= scale
            left[index] -= layer[index] * layer[index]
    return len(layers)


@kernel
def _add_multiple(target: np.ndarray, weight: float, source: np.ndarray) -> None:
    for index in range(len(target)):
        target[index] += weight * source[index]


@kernel
def _total(values: np.ndarray) -> float:
    total = values.dtype.type(0)
    for index in range(len(values)):
        total += values[index]
    return total


@kernel
def _position_of_largest(values: np.ndarray) -> int:
    position, largest = 0, values[0]
    for index in range(len(values)):
        if values[index] > largest:
            position, largest = index, values[index]
    return position
