"""Which fixes count as cases, and what happened after them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eyewall.factors.history import STEP_HOURS, History
from eyewall.geodesy import displacement_km
from eyewall.tables import TROPICAL_STATUSES

HISTORY_HOURS = 24


def is_tropical(fixes: pd.DataFrame) -> np.ndarray:
    """Tropical or subtropical, as is assumed where an agency gives no status."""
    return (fixes["status"].isna() | fixes["status"].isin(TROPICAL_STATUSES)).to_numpy()


def is_synoptic(fixes: pd.DataFrame) -> np.ndarray:
    """At 00, 06, 12 or 18 UTC."""
    return fixes["time"].to_numpy("datetime64[s]").astype(np.int64) % (STEP_HOURS * 3600) == 0


def has_history(history: History) -> np.ndarray:
    """Whether the storm has a fix at each six-hourly step of the last 24 h."""
    return np.all([history.rows_at(-hours) >= 0 for hours in range(STEP_HOURS, HISTORY_HOURS + 1, STEP_HOURS)], axis=0)


def observed_change(history: History, leads: Sequence[int]) -> np.ndarray:
    """Fixes by leads by (km east, km poleward, m/s). NaN unless the storm is tropical at both ends."""
    now, tropical = history.now, is_tropical(history.fixes)
    change = np.full((len(tropical), len(leads), 3), np.nan)
    for index, lead in enumerate(leads):
        later = history.rows_at(lead)
        east, north = displacement_km(now.lat, now.lon, now.lat[later], now.lon[later])
        counts = (later >= 0) & tropical & tropical[later]
        change[counts, index] = np.column_stack([east, north * history.poleward, now.wind[later] - now.wind])[counts]
    return change
