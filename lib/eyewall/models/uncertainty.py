"""Cones, wind intervals and the chance of rapid intensification, from a model's errors on the validation seasons."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit

from eyewall.models.samples import Samples
from eyewall.verification.calibration import RAPID_HOURS, RAPID_RISE_MS

_CONE_SHARE = 2 / 3
_LIVE_WIDENING = 1.2  # from simulated real-time input, cones held only 55% of the positions forecast from NHC's CARQ
_WIND_QUANTILES = (0.1, 0.9)
_FEWEST_ERRORS = 10
_NEIGHBOUR_SHARE = 0.3
_WIND_GRID_MS = np.arange(10.0, 71, 5)


@dataclass(frozen=True)
class Uncertainty:
    """What one model's held-out errors say about its next forecast."""

    track_misses: np.ndarray  # forecasts by leads by (east, poleward), observed less forecast, NaN once a storm ended
    wind_offsets: np.ndarray  # leads by `_WIND_GRID_MS` of forecast wind by (low, high)
    rapid: np.ndarray  # logistic coefficients of `_rapid_inputs`

    @classmethod
    def learn(cls, validation: Samples, forecast: np.ndarray) -> Self:
        misses = validation.change - forecast
        winds = validation.fixes["wind"].to_numpy()[:, None] + forecast[:, :, 2]
        offsets = [_wind_offsets(wind, miss) for wind, miss in zip(winds.T, misses[:, :, 2].T, strict=True)]
        track = misses[:, :, :2] * (_LIVE_WIDENING if validation.real_time else 1)
        return cls(track.astype(np.float32), np.array(offsets), _fit_rapid(validation, forecast))

    def cone_km(self) -> np.ndarray:
        lengths = [miss[~np.isnan(miss)] for miss in np.linalg.norm(self.track_misses.astype(float), axis=2).T]
        return np.array([np.quantile(miss, _CONE_SHARE) if len(miss) >= _FEWEST_ERRORS else np.nan for miss in lengths])

    def columns(self, samples: Samples, forecast: np.ndarray) -> dict[str, np.ndarray]:
        """Fixes by leads, for `forecasts.parquet`. The probability stands in the 24 h row."""
        wind = samples.fixes["wind"].to_numpy()[:, None] + forecast[:, :, 2]
        low, high = (
            wind + np.column_stack([np.interp(at, _WIND_GRID_MS, by) for at, by in zip(wind.T, offsets, strict=True)])
            for offsets in self.wind_offsets.transpose(2, 0, 1)
        )
        probability = np.full_like(wind, np.nan)
        if RAPID_HOURS in samples.leads:
            probability[:, samples.leads.index(RAPID_HOURS)] = expit(_rapid_inputs(samples, forecast) @ self.rapid)
        cone = np.broadcast_to(self.cone_km(), wind.shape)
        return {"cone_km": cone, "wind_low": low.clip(0), "wind_high": high.clip(0), "ri_probability": probability}

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(**stored)


def _wind_offsets(wind: np.ndarray, miss: np.ndarray) -> np.ndarray:
    """Stronger forecasts miss by more, so each wind takes the quantiles of the forecasts nearest to it."""
    wind, miss = wind[~np.isnan(miss)], miss[~np.isnan(miss)]
    if len(miss) < _FEWEST_ERRORS:
        return np.full((len(_WIND_GRID_MS), 2), np.nan)
    count = max(int(_NEIGHBOUR_SHARE * len(miss)), 200)
    nearest = np.argsort(np.abs(wind - _WIND_GRID_MS[:, None]), axis=1, kind="stable")[:, :count]
    low, high = np.quantile(miss[nearest], _WIND_QUANTILES, axis=1)
    return np.column_stack([low.clip(max=0), high.clip(min=0)])


def _rapid_inputs(samples: Samples, forecast: np.ndarray) -> np.ndarray:
    """A constant, the forecast rise, the last 12 h's, and the wind with its square: mid-strength storms jump most."""
    rise, wind = forecast[:, samples.leads.index(RAPID_HOURS), 2], samples.history["wind_now"].to_numpy(float) - 30
    trend = samples.history["wind_change_12h"].fillna(0).to_numpy(float)
    return np.column_stack([np.ones(len(rise)), rise / 3, trend / 10, wind / 10, (wind / 10) ** 2])


def _fit_rapid(validation: Samples, forecast: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    if RAPID_HOURS not in validation.leads:
        return np.full(5, np.nan)
    inputs, rise = _rapid_inputs(validation, forecast), validation.change[:, validation.leads.index(RAPID_HOURS), 2]
    known = ~np.isnan(rise + inputs.sum(axis=1))
    events = rise[known] >= RAPID_RISE_MS
    if len(np.unique(events)) < 2:  # nothing to tell apart, so the frequency alone, kept clear of 0 and 1
        return np.array([np.log((events.sum() + 0.5) / ((~events).sum() + 0.5)) if len(events) else np.nan, 0, 0, 0, 0])
    fitted = LogisticRegression().fit(inputs[known, 1:], events)
    return np.append(fitted.intercept_, fitted.coef_)
