"""Wind units and averaging periods."""

from eyewall.errors import InputError
from eyewall.tables import KNOT_MS

UNIT_MS = {"m/s": 1.0, "kt": KNOT_MS, "km/h": 1 / 3.6, "mph": 0.44704}
# The highest mean over so many minutes within an hour, over the hour's mean, at sea (WMO/TD-No. 1555, table 1.1).
_GUST_FACTORS = {1: 1.11, 2: 1.07, 3: 1.06, 10: 1.03}


def averaging_factor(from_minutes: int, to_minutes: int) -> float:
    """What turns a maximum wind of one averaging period into that of another: 0.93 from 1 to 10 minutes."""
    for minutes in (from_minutes, to_minutes):
        if minutes not in _GUST_FACTORS:
            raise InputError(f"winds averaged over {minutes} minutes cannot be converted; 1, 2, 3 and 10 can")
    return _GUST_FACTORS[to_minutes] / _GUST_FACTORS[from_minutes]
