"""The error of each forecast against the best track."""

import numpy as np
import pandas as pd

from eyewall.factors.history import STEP_HOURS, History
from eyewall.factors.land import is_land
from eyewall.geodesy import bearing_degrees, distance_km
from eyewall.tables import KNOT_MS
from eyewall.verification.cases import is_synoptic, is_tropical

_STRENGTHS = {"under 34 kt": 0, "34 to 63 kt": 33.5, "64 to 95 kt": 63.5, "96 kt and over": 95.5}


def case_errors(forecasts: pd.DataFrame, history: History, issuable: np.ndarray | None = None) -> pd.DataFrame:
    """One row per forecast that is a case: issued at a six-hourly fix, with the storm tropical then and when valid.

    `issuable` narrows the fixes further. Errors are forecast less observed: along the track is ahead of the storm,
    and across it is to the right. The index is that of `forecasts`.
    """
    fixes, now = history.fixes, history.now
    tropical = np.append(is_tropical(fixes), False)  # row -1 is a time with no fix
    starts = tropical & np.append(is_synoptic(fixes) & (True if issuable is None else issuable), False)
    lead = forecasts["lead"].to_numpy(int)
    issued, valid = history.find(forecasts["storm_id"], forecasts["time"], [0, lead])
    counts = starts[issued] & tropical[valid] & (lead > 0)
    cases, issued, valid = forecasts[counts], issued[counts], valid[counts]

    earlier = history.before(STEP_HOURS)
    heading = bearing_degrees(now.lat, now.lon, earlier.lat, earlier.lon) + 180
    heading[(now.lat == earlier.lat) & (now.lon == earlier.lon)] = np.nan
    ends = now.lat[valid], now.lon[valid], cases["lat"].to_numpy(float), cases["lon"].to_numpy(float)
    miss_km, angle = distance_km(*ends), np.radians(bearing_degrees(*ends) - heading[valid])
    strength = pd.cut(now.wind / KNOT_MS, [*_STRENGTHS.values(), np.inf], right=False, labels=list(_STRENGTHS))
    columns = {
        "model": cases["model"].astype("category"),
        "storm_id": pd.Categorical.from_codes(history.storm[issued], history.storm_ids),
        "time": cases["time"],
        "lead": cases["lead"],
        "season": fixes["season"].to_numpy()[issued],
        "strength": strength[issued],
        "surface": pd.Categorical.from_codes(is_land(now.lat, now.lon)[valid].astype(np.int8), ["water", "land"]),
        "track_km": miss_km,
        "along_km": miss_km * np.cos(angle),
        "cross_km": miss_km * np.sin(angle),
        "wind_error": cases["wind"].to_numpy(float) - now.wind[valid],
        "observed_wind": now.wind[valid],
        "observed_wind_change": now.wind[valid] - now.wind[issued],
        "fix": issued,
    }
    return pd.DataFrame(columns, cases.index, copy=False)
