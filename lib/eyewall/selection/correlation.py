"""Pearson's and distance correlation of each factor with the targets, summed over targets. One variable a row."""

import numpy as np

from eyewall.compute.kernels import kernel


def correlations(factors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Pearson's r, factors by targets; zero for a constant."""
    x, y = _centred(factors), _centred(targets)
    return x @ y.T / np.maximum(np.outer(np.linalg.norm(x, axis=1), np.linalg.norm(y, axis=1)), 1e-300)


def partial_correlations(factors: np.ndarray, targets: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`correlations` of what a linear regression on the known variables leaves of each."""
    both, design = np.vstack([factors, targets], dtype=float), np.vstack([known, np.ones(known.shape[1])])
    left = both - both @ np.linalg.pinv(design) @ design
    left[left.std(axis=1) <= 1e-6 * both.std(axis=1)] = 0  # only rounding is left of a copy of what is known
    left[np.ptp(both, axis=1) == 0] = 0
    return correlations(left[: len(factors)], left[len(factors) :])


def pearson_scores(factors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.abs(correlations(factors, targets)).sum(axis=1)


def dcor_scores(factors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Székely's distance correlation, in n log n time and linear memory."""
    x, y = np.ascontiguousarray(_centred(factors)), np.ascontiguousarray(_centred(targets))
    return _distance_correlations(x, np.argsort(x, axis=1), y, np.argsort(y, axis=1)).sum(axis=1)


def _centred(variables: np.ndarray) -> np.ndarray:
    return variables - variables.mean(axis=1, keepdims=True, dtype=float)


@kernel
def _distance_correlations(x: np.ndarray, x_order: np.ndarray, y: np.ndarray, y_order: np.ndarray) -> np.ndarray:
    rows = x.shape[1]
    result = np.zeros((len(x), len(y)))
    for target in range(len(y)):
        y_sums, y_variance = _distance_sums(y[target], y_order[target])
        y_rank = np.empty(rows, np.int64)
        y_rank[y_order[target]] = np.arange(rows)
        for factor in range(len(x)):
            x_sums, x_variance = _distance_sums(x[factor], x_order[factor])
            products = _sum_of_distance_products(x[factor], x_order[factor], y[target], y_rank)
            if x_variance * y_variance > 0:
                covariance = max(_double_centred(products, x_sums, y_sums), 0.0)
                result[factor, target] = np.sqrt(covariance / np.sqrt(x_variance * y_variance))
    return result


@kernel
def _double_centred(products: float, a_sums: np.ndarray, b_sums: np.ndarray) -> float:
    rows = len(a_sums)
    return products - 2 * (a_sums * b_sums).sum() / rows + a_sums.sum() * b_sums.sum() / rows**2


@kernel
def _distance_sums(centred: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, float]:
    """Each value's summed distance to the others, and n^2 times the distance variance."""
    rows, below = len(centred), 0.0
    sums = np.empty(rows)
    for rank, row in enumerate(order):
        sums[row] = (2 * rank - rows) * centred[row] - 2 * below
        below += centred[row]
    return sums, _double_centred(2 * rows * (centred * centred).sum(), sums, sums)


@kernel
def _sum_of_distance_products(x: np.ndarray, x_order: np.ndarray, y: np.ndarray, y_rank: np.ndarray) -> float:
    """The sum of |dx| |dy| over ordered pairs: concordant pairs, from a Fenwick tree, less discordant ones."""
    rows, concordant = len(x), 0.0
    tree = np.zeros((rows + 1, 4))
    for row in x_order:
        a, b = x[row], y[row]
        count = sum_a = sum_b = sum_ab = 0.0
        node = y_rank[row]
        while node > 0:
            count, sum_a = count + tree[node, 0], sum_a + tree[node, 1]
            sum_b, sum_ab = sum_b + tree[node, 2], sum_ab + tree[node, 3]
            node &= node - 1
        concordant += count * a * b - a * sum_b - b * sum_a + sum_ab
        node = y_rank[row] + 1
        while node <= rows:
            tree[node, 0] += 1
            tree[node, 1] += a
            tree[node, 2] += b
            tree[node, 3] += a * b
            node += node & -node
    return 2 * (2 * concordant - rows * (x * y).sum())
