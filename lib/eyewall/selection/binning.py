"""Quantile bins, shared by NMI and the elimination."""

import numba
import numpy as np


def quantile_codes(columns: np.ndarray, bins: int) -> np.ndarray:
    """The bin of each value, one variable a row. Equal values share the bin of their middle rank."""
    columns = np.ascontiguousarray(columns)
    return _codes(columns, np.sort(columns, axis=1), bins)


@numba.njit(cache=True, nogil=True)
def _codes(columns: np.ndarray, ordered: np.ndarray, bins: int) -> np.ndarray:
    rows = columns.shape[1]
    codes = np.zeros(columns.shape, np.uint8)
    for variable in range(len(columns)):
        values, ranked, code = columns[variable], ordered[variable], codes[variable]
        for boundary in range(1, bins):
            edge = ranked[boundary * rows // bins]
            first, end = np.searchsorted(ranked, edge), np.searchsorted(ranked, edge, side="right")
            if (first + end) * bins < 2 * boundary * rows:  # most of this run of equal values lies below the boundary
                if end == rows:
                    break
                edge = ranked[end]
            for row in range(rows):
                code[row] += values[row] >= edge
    return codes
