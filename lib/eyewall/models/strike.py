"""The chance that the centre passes near a place, and when, from whole held-out track errors."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from eyewall.geodesy import displace, distance_km
from eyewall.models.path import between_leads
from eyewall.models.samples import Samples
from eyewall.models.uncertainty import Uncertainty

_MOST_TRACKS = 2000
_STEP_HOURS = 0.5
_COLUMNS = ["storm_id", "time", "place", "lead", "probability", "earliest_hours", "likely_hours", "latest_hours"]


def whole_track_errors(uncertainty: Uncertainty) -> np.ndarray:
    """Tracks by leads by (east, poleward). Where a storm ended, its last error grows on as the cone does."""
    misses, radius = uncertainty.track_misses.astype(float), uncertainty.cone_km()
    misses = misses[~np.isnan(misses[:, 0, 0])]
    for lead in range(1, misses.shape[1]):
        growth = np.nan_to_num(radius[lead] / max(radius[lead - 1], 1), nan=1)
        misses[:, lead] = np.where(np.isnan(misses[:, lead]), misses[:, lead - 1] * growth, misses[:, lead])
    return misses[:: max(-(-len(misses) // _MOST_TRACKS), 1)]


def strike_table(
    samples: Samples,
    change: np.ndarray,
    errors: np.ndarray,
    places: Mapping[str, tuple[float, float]],
    within_km: float,
) -> pd.DataFrame:
    """By each lead, the share of tracks that have come within the distance, and the 10th, 50th and 90th percentiles
    of the hour at which those first did."""
    hours = np.arange(0, samples.leads[-1] + _STEP_HOURS, _STEP_HOURS)
    rows = []
    for fix, forecast, mirror in zip(samples.fixes.itertuples(), change, samples.mirror, strict=True):
        east, north = between_leads((forecast[:, :2] + errors) * mirror[:, :2], samples.leads, hours)
        lat, lon = displace(fix.lat, fix.lon, east, north)
        for place, position in places.items():
            near = distance_km(lat, lon, *position) <= within_km
            arrivals = hours[near.argmax(axis=1)[near.any(axis=1)]]
            for lead in samples.leads:
                by_then = arrivals[arrivals <= lead]
                when = np.quantile(by_then, [0.1, 0.5, 0.9]) if len(by_then) else [np.nan] * 3
                rows.append(
                    (fix.storm_id, fix.time, place, lead, len(by_then) / len(errors) if len(errors) else np.nan, *when)
                )
    return pd.DataFrame(rows, columns=_COLUMNS)
