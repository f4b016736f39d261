"""Sea temperature and potential intensity, at the storm and along its extrapolated track."""

from collections.abc import Iterator

import numba
import numpy as np
from tcpyPI.pi import _pi_numba

from eyewall.factors.reanalysis.column import Column
from eyewall.factors.reanalysis.sampling import Samples

_STANDARD_SLP = 1010.0
_LOWEST_HPA, _HIGHEST_HPA, _FEWEST_LEVELS = 925, 100, 8


def potential_intensity(samples: Samples) -> Iterator[Column]:
    if "sst" not in samples.levels:
        return
    sst = np.hstack([samples.means["sst"][:, 0, :1], samples.ahead["sst"][:, 0]])
    # DeMaria and Kaplan (1994), fitted to Atlantic storms
    limits = {"sst_potential": ("potential intensity from SST alone", 28.2 + 55.8 * np.exp(0.1813 * (sst - 30)))}
    if _has_sounding(samples):
        limits["potential"] = "potential intensity of Bister and Emanuel (2002)", _thermodynamic(samples, sst)
    for index, hours in enumerate([0, *samples.settings.ahead_hours]):
        place = f"after {hours} h of the present motion" if hours else "at the storm"
        if hours:
            yield Column(f"sst_{hours}h", "degC", f"sea surface temperature {place}", sst[:, index])
        for name, (meaning, wind) in limits.items():
            yield Column(f"{name}_intensity_{hours}h", "m/s", f"{meaning} {place}", wind[:, index])
            spare = wind[:, index] - samples.fixes.wind
            yield Column(f"{name}_less_wind_{hours}h", "m/s", f"{meaning} {place}, less the present wind", spare)


def _has_sounding(samples: Samples) -> bool:
    levels = samples.levels.get("temperature", ())
    humid = {"specific_humidity", "relative_humidity"} & set(samples.levels)
    return bool(humid) and len(levels) >= _FEWEST_LEVELS and levels[0] >= _LOWEST_HPA and levels[-1] <= _HIGHEST_HPA


def _thermodynamic(samples: Samples, sst: np.ndarray) -> np.ndarray:
    pressure = np.array(samples.levels["temperature"], float)
    celsius = _soundings(samples, "temperature", pressure) - 273.15
    specific = _soundings(samples, "specific_humidity", pressure)
    vapour = (
        _soundings(samples, "relative_humidity", pressure) / 100 * 6.112 * np.exp(17.67 * celsius / (celsius + 243.5))
    )
    mixing = np.where(np.isnan(specific), 622 * vapour / (pressure - vapour), specific / (1 - specific / 1000))
    slp = np.nan_to_num(_soundings(samples, "slp", np.zeros(1))[..., 0], nan=_STANDARD_SLP)
    return _maximum_winds(sst, slp, pressure, celsius, np.maximum(mixing, 0))


def _soundings(samples: Samples, name: str, pressure: np.ndarray) -> np.ndarray:
    """By fix, position and level. At the storm it is the ring's, which leaves out the warm core."""
    soundings = np.full((len(samples.fixes.time), 1 + len(samples.settings.ahead_hours), len(pressure)), np.nan)
    if name in samples.levels:
        _, ours, theirs = np.intersect1d(pressure, samples.levels[name], return_indices=True)
        soundings[:, 0, ours] = samples.means[name][:, theirs, -1]
        soundings[:, 1:, ours] = samples.ahead[name][:, theirs].transpose(0, 2, 1)
    return soundings


@numba.njit(cache=True, nogil=True)
def _maximum_winds(
    sst: np.ndarray, slp: np.ndarray, pressure: np.ndarray, celsius: np.ndarray, mixing: np.ndarray
) -> np.ndarray:
    # tcpyPI's public function compiles anew in every process. Called from here, its kernel is cached with this one.
    winds = np.full(sst.shape, np.nan)
    for fix, place in np.ndindex(sst.shape):
        known = np.flatnonzero(np.isfinite(celsius[fix, place]))
        if len(known) < _FEWEST_LEVELS or np.isnan(mixing[fix, place, known[0]]):
            continue
        if pressure[known[0]] >= _LOWEST_HPA and pressure[known[-1]] <= _HIGHEST_HPA:
            sounding = pressure[known], celsius[fix, place][known], mixing[fix, place][known]
            wind, _, status, _, _ = _pi_numba(sst[fix, place], slp[fix, place], *sounding)
            winds[fix, place] = wind if status == 1 else np.nan
    return winds
