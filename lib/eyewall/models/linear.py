"""Ridge regression with gaps in its inputs and targets."""

import numpy as np

from eyewall.models.nystroem import row_blocks


def column_moments(inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean and standard deviation of what is known; a column with no spread gets 1."""
    known = np.maximum(np.count_nonzero(~np.isnan(inputs), axis=0), 1)
    mean = np.nansum(inputs, axis=0, dtype=float) / known
    spread = np.sqrt(np.nansum((inputs - mean) ** 2, axis=0) / known)
    return mean, np.where(spread > 1e-9 * np.abs(mean), spread, 1)


def standard_scores(inputs: np.ndarray, mean: np.ndarray, spread: np.ndarray, limit: float = 6) -> np.ndarray:
    """A gap takes the mean, and a value far outside the training range cannot carry a forecast away."""
    return np.clip(np.nan_to_num((inputs - mean) / spread), -limit, limit)


def fit_ridge(inputs: np.ndarray, targets: np.ndarray, penalty: float) -> np.ndarray:
    """Coefficients for each column of targets, from the rows that have it. The last row is the intercept."""
    design = np.empty((len(inputs), inputs.shape[1] + 1), inputs.dtype)  # each target's rows, in turn
    ridge = np.diag([*[penalty] * inputs.shape[1], 1e-9])
    coefficients, known, rows, gram = [], None, design, ridge
    for target in targets.T:
        if known is None or not np.array_equal(known, ~np.isnan(target)):
            known = ~np.isnan(target)
            taught = np.flatnonzero(known)
            rows = design[: len(taught)]
            for block in row_blocks(len(rows)):
                rows[block, :-1], rows[block, -1] = inputs[taught[block]], 1
            gram = rows.T @ rows + ridge
        coefficients.append(np.linalg.solve(gram, target[known].astype(rows.dtype) @ rows))
    return np.column_stack(coefficients)


def apply_ridge(inputs: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    # Unlike BLAS, einsum gives a row the same last digit whatever other rows come with it.
    return np.einsum("ij,jk->ik", np.ascontiguousarray(inputs), coefficients[:-1]) + coefficients[-1]
