"""Best tracks as they might have looked at the time, before hindsight smoothed them."""

import numpy as np

from eyewall.factors.history import History, State
from eyewall.geodesy import displace

# These describe how NHC's CARQ lines differ from its best tracks, over 373 cycles of 2018 to 2021.
_POSITION_ERROR_KM, _WIND_ERROR_MS = 15.0, 1.5  # standard deviations; that of position is along each axis
_UNEVENNESS = 0.45  # of the errors' log size, which brings the mean miss to 17 km
_MEMORY_HOURS = 5  # of an analyst's error from one fix to the next
_SETTLED_SHARE = 0.77  # of the error, that is still there once later cycles have revised a fix


class AsIfLive(History):
    """Each fix, and the past as seen from it, with errors like those of real-time analyses."""

    def __init__(self, history: History, seed: int) -> None:
        vars(self).update(vars(history))
        vars(self).pop("motion_kmh", None)
        self._truth, self._past = history, {}
        self._draws = _draws(history, seed)
        self.now = self.before(0)
        self.fixes = history.fixes.assign(lat=self.now.lat, lon=self.now.lon, wind=self.now.wind)

    def before(self, hours: int) -> State:
        if hours not in self._past:
            true, kept = self._truth.before(hours), np.exp(-hours / _MEMORY_HOURS)
            rows = self._truth.rows_at(-hours)
            then = np.where(rows[:, None] < 0, 0, self._draws[rows])
            error = (kept * self._draws + np.sqrt(1 - kept**2) * then) * (_SETTLED_SHARE if hours else 1)
            lat, lon = displace(true.lat, true.lon, *(error[:, :2].T * _POSITION_ERROR_KM))
            self._past[hours] = State(lat, lon, true.wind + error[:, 2] * _WIND_ERROR_MS, true.pressure)
        return self._past[hours]


def _draws(history: History, seed: int) -> np.ndarray:
    """Errors of unit variance, dealt in order of time so that later fixes cannot change those of earlier ones."""
    order = np.argsort(history.fixes["time"].to_numpy(), kind="stable")
    draws = np.empty((len(order), 4))
    draws[order] = np.random.default_rng(seed).standard_normal(draws.shape)
    return draws[:, :3] * np.exp(_UNEVENNESS * draws[:, 3:] - _UNEVENNESS**2)
