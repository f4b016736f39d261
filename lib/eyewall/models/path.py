"""A forecast between its leads, and what lies along it."""

from collections.abc import Sequence

import numpy as np

from eyewall.factors.history import STEP_HOURS
from eyewall.factors.land import distance_to_land_km, land_fraction
from eyewall.geodesy import displace
from eyewall.models.samples import Samples

_STRETCH_ENDS_HOURS = (12, 24, 36, 48, 72, 96)
_STATE_HOURS = (24, 48, 72)


def between_leads(change: np.ndarray, leads: Sequence[int], hours: np.ndarray) -> np.ndarray:
    """Rows by leads by quantities, interpolated to quantities by rows by hours. It stands still after the last lead."""
    shares = np.array([np.interp(hours, [0, *leads], corner) for corner in np.eye(len(leads) + 1)[1:]])
    return np.einsum("rlq,lh->qrh", change, shares)


def along_forecast(samples: Samples, change: np.ndarray) -> np.ndarray:
    """Fixes by factors: each stretch's share of land and final distance to it, and the forecast state of each day."""
    hours, fixes = np.arange(STEP_HOURS, _STRETCH_ENDS_HOURS[-1] + 1, STEP_HOURS), samples.fixes
    east, poleward, wind = between_leads(change, samples.leads, hours)
    lat, lon = displace(fixes[["lat"]].to_numpy(), fixes[["lon"]].to_numpy(), east, poleward * samples.mirror[..., 1])
    ends, days = hours.searchsorted(_STRETCH_ENDS_HOURS), hours.searchsorted(_STATE_HOURS)
    land = [stretch.mean(axis=1) for stretch in np.split(land_fraction(lat, lon), ends[:-1] + 1, axis=1)]
    state = np.abs(lat), east, poleward, wind, wind + fixes[["wind"]].to_numpy()
    return np.column_stack([*land, distance_to_land_km(lat[:, ends], lon[:, ends]), *(part[:, days] for part in state)])
