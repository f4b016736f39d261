"""The six metrics of the factor-selection paper."""

import numpy as np


def regression_metrics(forecast: np.ndarray, observed: np.ndarray) -> dict[str, float]:
    """Rows by outputs, averaged over outputs. MAPE and SMAPE are in percent, over the values that are not zero."""
    miss, size = np.abs(forecast - observed), np.abs(observed)
    mse, pair = float(np.square(miss).mean()), (size + np.abs(forecast)) / 2
    return {
        "mse": mse,
        "rmse": mse**0.5,
        "mae": float(miss.mean()),
        "mape": 100 * float((miss[size > 0] / size[size > 0]).mean()),
        "smape": 100 * float((miss[pair > 0] / pair[pair > 0]).mean()),
        "r2": float((1 - np.square(miss).mean(axis=0) / observed.var(axis=0)).mean()),
    }
