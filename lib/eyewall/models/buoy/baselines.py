"""The forecasts that the stack has to beat."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eyewall.models.buoy.series import Series

_RIDGE_LAGS = 48


def persistence(series: Series, rows: np.ndarray, leads: Sequence[int]) -> pd.DataFrame:
    return pd.concat([_table("persistence", series, rows, lead, series.target.to_numpy()[rows]) for lead in leads])


def baselines(series: Series, cut: int, rows: np.ndarray, leads: Sequence[int]) -> pd.DataFrame:
    """Forecasts issued at these steps, by models that learn from the steps before `cut`."""
    filled, tables = series.target.ffill().to_numpy(), [persistence(series, rows, leads)]
    lags = np.arange(min(_RIDGE_LAGS, cut // 4))
    for lead in leads:
        reach, ahead = series.steps(lead), series.ahead(lead)
        same_hour = filled[np.maximum(rows - (-reach % series.steps_per_day), 0)]
        paired = np.flatnonzero(~np.isnan(ahead + series.target.to_numpy()))
        taught = paired[(paired >= lags[-1]) & (paired + reach < cut)]
        ridge = make_pipeline(StandardScaler(), Ridge(alpha=1)).fit(filled[taught[:, None] - lags], ahead[taught])
        tables.append(_table("yesterday", series, rows, lead, same_hour))
        tables.append(_table("ridge", series, rows, lead, ridge.predict(filled[rows[:, None] - lags])))
    return pd.concat(tables)


def _table(model: str, series: Series, rows: np.ndarray, lead: int, values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"model": model, "time": series.times[rows], "lead": lead, "value": values})
