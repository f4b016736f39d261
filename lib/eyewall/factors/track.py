"""The factors that a storm's own track gives.

Southern storms are mirrored: motion is poleward rather than north, and their year starts in July.
"""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from eyewall.factors.curvature import curvature_per_km
from eyewall.factors.history import STEP_HOURS, History
from eyewall.factors.land import distance_to_land_km, land_fraction
from eyewall.tables import FIX_KEY

LAGS_HOURS = (6, 12, 18, 24, 36, 48)
_AHEAD_HOURS = (6, 12, 24, 36, 48, 72)
_CATALOGUE = {
    "abs_lat": ("degrees", "distance from the equator"),
    "lon_east": ("degrees", "longitude from 0 to 360"),
    "lon_sin": ("1", "sine of the longitude"),
    "lon_cos": ("1", "cosine of the longitude"),
    "hemisphere": ("1", "1 in the north, -1 in the south"),
    "year_sin": ("1", "sine of the time of year, which starts in July in the south"),
    "year_cos": ("1", "cosine of the time of year, which starts in July in the south"),
    "day_sin": ("1", "sine of the local solar time"),
    "day_cos": ("1", "cosine of the local solar time"),
    "wind_now": ("m/s", "maximum wind"),
    "pressure_now": ("hPa", "central pressure"),
    "storm_age": ("h", "time since the first fix"),
    "wind_below_peak": ("m/s", "how far the wind is below the storm's strongest so far"),
    "motion_east": ("km/h", "eastward motion over the last 12 h, or as much of it as is known"),
    "motion_poleward": ("km/h", "poleward motion over the last 12 h, or as much of it as is known"),
    "motion_speed": ("km/h", "speed of that motion"),
    "motion_east_{}h": ("km/h", "mean eastward motion over the last {} h"),
    "motion_poleward_{}h": ("km/h", "mean poleward motion over the last {} h"),
    "wind_change_{}h": ("m/s", "change in wind over the last {} h"),
    "pressure_change_{}h": ("hPa", "change in pressure over the last {} h"),
    "acceleration_east_{}h": ("km/h", "eastward motion over the last {} h, less that of the period before"),
    "acceleration_poleward_{}h": ("km/h", "poleward motion over the last {} h, less that of the period before"),
    "wind_acceleration_{}h": ("m/s", "change in wind over the last {} h, less that of the period before"),
    "curvature_{}h": ("1/km", "curvature of the track {} h ago, positive when it turns cyclonically"),
    "land_distance_{}h": ("km", "distance to land after {} h of the present motion, negative inland"),
    "land_fraction_{}h": ("1", "mean share of land along the next {} h of the present motion"),
}


def track_factors(fixes: pd.DataFrame | History) -> pd.DataFrame:
    """`storm_id`, `time` and the factors of each distinct fix, from that fix and earlier ones only."""
    history = fixes if isinstance(fixes, History) else History(fixes)
    groups = _present(history), _tendencies(history), _land(history)
    factors = pd.DataFrame({name: values for group in groups for name, values in group}, dtype=np.float32)
    return history.fixes[FIX_KEY].join(factors)


def describe(name: str) -> tuple[str, str]:
    """The unit and meaning of a track factor."""
    unit, description = _CATALOGUE[re.sub(r"\d+", "{}", name)]
    return unit, description.format(*re.findall(r"\d+", name))


def _present(history: History) -> Iterator[tuple[str, np.ndarray]]:
    now, time = history.now, history.fixes["time"]
    year = time.dt.day_of_year.to_numpy() / 365.25 + (history.poleward < 0) / 2
    day = time.dt.hour.to_numpy() / 24 + now.lon / 360
    yield from {"abs_lat": np.abs(now.lat), "lon_east": now.lon % 360, "hemisphere": history.poleward}.items()
    for name, turns in {"lon": now.lon / 360, "year": year, "day": day}.items():
        yield f"{name}_sin", np.sin(2 * np.pi * turns)
        yield f"{name}_cos", np.cos(2 * np.pi * turns)
    yield from {"wind_now": now.wind, "pressure_now": now.pressure}.items()
    yield "storm_age", ((time - time.groupby(history.storm).transform("first")) / pd.Timedelta(hours=1)).to_numpy()
    yield "wind_below_peak", pd.Series(now.wind).groupby(history.storm).cummax().to_numpy() - now.wind


def _tendencies(history: History) -> Iterator[tuple[str, np.ndarray]]:
    now, sign = history.now, history.poleward
    east, north = history.motion_kmh
    yield from {"motion_east": east, "motion_poleward": north * sign, "motion_speed": np.hypot(east, north)}.items()
    for hours in LAGS_HOURS:
        past, (east, north) = history.before(hours), history.velocity_kmh(hours)
        yield f"motion_east_{hours}h", east
        yield f"motion_poleward_{hours}h", north * sign
        yield f"wind_change_{hours}h", now.wind - past.wind
        if hours in (6, 12, 24):
            yield f"pressure_change_{hours}h", now.pressure - past.pressure
        if hours in (6, 12):
            earlier_east, earlier_north = history.velocity_kmh(2 * hours, hours)
            yield f"acceleration_east_{hours}h", east - earlier_east
            yield f"acceleration_poleward_{hours}h", (north - earlier_north) * sign
            yield f"wind_acceleration_{hours}h", now.wind - 2 * past.wind + history.before(2 * hours).wind
    for hours in (0, 6, 12, 18):
        yield f"curvature_{hours}h", curvature_per_km(history, hours) * sign


def _land(history: History) -> Iterator[tuple[str, np.ndarray]]:
    fractions = []
    for hours in range(0, max(_AHEAD_HOURS) + 1, STEP_HOURS):
        lat, lon = history.extrapolate(hours)
        fractions.append(land_fraction(lat, lon))
        if hours in (0, *_AHEAD_HOURS):
            yield f"land_distance_{hours}h", distance_to_land_km(lat, lon)
            yield f"land_fraction_{hours}h", np.mean(fractions, axis=0)
