"""The forecasts that any other has to beat."""

import numpy as np

from eyewall.compute.pool import Pool
from eyewall.models.base import Model
from eyewall.models.linear import apply_ridge, column_moments, fit_ridge, standard_scores
from eyewall.models.samples import Samples

_STATE = ["abs_lat", "lon_sin", "lon_cos", "year_sin", "year_cos", "wind_now"]
_LAGS_HOURS = np.array([6, 12, 18, 24])


class Persistence(Model):
    """The last 12 h of motion goes on, and the wind stays as it is."""

    def refit(self, samples: Samples, pool: Pool) -> None:
        """There is nothing to learn."""

    def predict(self, samples: Samples, pool: Pool) -> np.ndarray:
        motion = samples.history[["motion_east", "motion_poleward"]].assign(wind=0).to_numpy(float)
        return motion[:, None] * np.array(samples.leads)[:, None]


class Cliper(Model):
    """Climatology and persistence: a linear regression on place, time of year, wind and the last 24 h."""

    def refit(self, samples: Samples, pool: Pool) -> None:
        inputs = _inputs(samples)
        mean, spread = column_moments(inputs)
        coefficients = fit_leads(standard_scores(inputs, mean, spread), samples.change, 1.0, pool)
        self.arrays |= {"mean": mean, "spread": spread, "coefficients": coefficients}

    def predict(self, samples: Samples, pool: Pool) -> np.ndarray:
        inputs = standard_scores(_inputs(samples), self.arrays["mean"], self.arrays["spread"])
        return apply_ridge(inputs, self.arrays["coefficients"]).reshape(len(samples), len(samples.leads), 3)


def fit_leads(inputs: np.ndarray, change: np.ndarray, penalty: float, pool: Pool) -> np.ndarray:
    """Ridge coefficients for every lead and quantity, a lead to a task."""
    return np.hstack(pool.map(_fit_lead, (inputs, change, penalty), range(change.shape[1])))


def _fit_lead(shared: tuple[np.ndarray, np.ndarray, float], lead: int) -> np.ndarray:
    inputs, change, penalty = shared
    return fit_ridge(inputs, change[:, lead], penalty)


def _inputs(samples: Samples) -> np.ndarray:
    """Where the history is short, the longest known rate of change stands in for the longer ones."""
    history = samples.history
    columns = [history[_STATE].to_numpy(float)]
    for name, per_hour in {"motion_east": 1, "motion_poleward": 1, "wind_change": _LAGS_HOURS}.items():
        rates = history[[f"{name}_{hours}h" for hours in _LAGS_HOURS]] / per_hour
        columns.append(rates.ffill(axis=1).to_numpy(float))
    return np.hstack(columns)
