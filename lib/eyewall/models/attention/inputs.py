"""Samples as the network's series and static factors."""

import numpy as np
import pandas as pd

from eyewall.factors.history import STEP_HOURS
from eyewall.geodesy import displace, wrap_longitude
from eyewall.models.samples import Samples

STEPS_HOURS_AGO = (18, 12, 6, 0)
SERIES = ("latitude", "longitude", "curvature", "motion_east", "motion_poleward", "wind", "wind_change")
_MAY_BE_MISSING = [
    "motion_east_6h",
    "motion_east_24h",
    "motion_east_48h",
    "wind_now",
    "pressure_now",
    "pressure_change_12h",
]


def series(samples: Samples, centre_lon: float) -> np.ndarray:
    """Fixes by steps by `SERIES`. Motion and wind change are over the 6 h before each step, so they span 24 h."""
    history, steps = samples.history, []

    def since(hours: int) -> np.ndarray:
        names = [f"{name}_{hours}h" for name in ("motion_east", "motion_poleward", "wind_change")]
        return history[names].to_numpy(float).T * [[hours], [hours], [1]] if hours else np.zeros((3, len(history)))

    for hours in STEPS_HOURS_AGO:
        east, poleward, wind = since(hours)
        lat, lon = displace(history["abs_lat"].to_numpy(), history["lon_east"].to_numpy(), -east, -poleward)
        place = lat, wrap_longitude(lon - centre_lon), history[f"curvature_{hours}h"]
        last = since(hours + STEP_HOURS) - since(hours)
        steps.append(np.column_stack([*place, last[0], last[1], history["wind_now"] - wind, last[2]]))
    return np.stack(steps, axis=1)


def static_factors(samples: Samples) -> pd.DataFrame:
    """Every factor of the history, and flags for what is missing."""
    history = samples.history
    missing = history[_MAY_BE_MISSING].isna().add_suffix(" missing")
    return history.assign(**missing)


def environment_factors(samples: Samples) -> np.ndarray:
    """Each selected factor once."""
    table = pd.concat([samples.history[[]], *samples.environment.values()], axis=1)
    return table.loc[:, ~table.columns.duplicated()].to_numpy(float)


def central_longitude(samples: Samples) -> float:
    return float(np.degrees(np.arctan2(samples.history["lon_sin"].mean(), samples.history["lon_cos"].mean())))
