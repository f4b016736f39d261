"""How sharply a track turns."""

import numpy as np

from eyewall.factors.history import STEP_HOURS, History
from eyewall.geodesy import bearing_degrees, distance_km

TIGHTEST_RADIUS_KM = 25.0  # positions come in tenths of a degree, so a tighter circle is rounding


def curvature_per_km(history: History, hours_ago: int = 0) -> np.ndarray:
    """One over the radius of the circle through a fix and the two before it, positive for a turn to the left.

    That is 2 sin(turn) / chord. It is zero where the storm stood still, and bounded where it barely moved.
    """
    last, middle, first = (history.before(hours_ago + step * STEP_HOURS) for step in range(3))
    back = bearing_degrees(middle.lat, middle.lon, first.lat, first.lon)
    ahead = bearing_degrees(middle.lat, middle.lon, last.lat, last.lon)
    sides = [distance_km(a.lat, a.lon, b.lat, b.lon) for a, b in ((first, middle), (middle, last), (first, last))]
    curvature = 2 * np.sin(np.radians(ahead - back)) / np.maximum(sides[2], 1e-3)
    bound = 1 / TIGHTEST_RADIUS_KM
    return np.where(np.min(sides, axis=0) < 1e-3, 0, np.clip(curvature, -bound, bound))
