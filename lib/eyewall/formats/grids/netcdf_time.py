"""When each step of a NetCDF variable became known: an analysis at its time, a mean when its period is over."""

import re
from typing import Any

import cftime
import numpy as np

from eyewall.formats.grids.field import DAY, HOUR, Timing, Unusable

_SHORTEST_MONTH = 28 * DAY
_FIRST_YEAR = 1800


def read_times(time: Any, numbers: np.ndarray) -> np.ndarray:
    """Numbers in the units and calendar of a time coordinate, to the nearest minute."""
    try:
        dates = cftime.num2date(np.ravel(numbers), time.units, getattr(time, "calendar", "standard").lower())
        times = np.array([date.isoformat() for date in dates], "datetime64[s]")
    except (ValueError, OverflowError, AttributeError) as error:
        raise Unusable(f"times that cannot be read ({error})") from None
    if "climatology" in time.ncattrs() or any(date.year < _FIRST_YEAR for date in dates):
        raise Unusable("a climatology, not analyses")
    return (times + np.timedelta64(30, "s")).astype("datetime64[m]").astype("datetime64[s]").reshape(np.shape(numbers))


def timing_of(variable: Any, time: Any, stamps: np.ndarray, bounds: np.ndarray | None, assume: str) -> Timing:
    """Go by the bounds, then by what the attributes say, then by `assume` and the spacing of the stamps."""
    methods, statistic = (str(getattr(variable, name, "")).lower() for name in ("cell_methods", "statistic"))
    if re.search(r"time: point", methods):
        return Timing.analyses(stamps)
    if bounds is not None and (bounds[:, 1] > bounds[:, 0]).all():
        return _bounded(bounds[:, 0], bounds[:, 1] - bounds[:, 0])
    words = f"{getattr(variable, 'long_name', '')} {getattr(time, 'avg_period', '')}".lower()
    gaps = np.diff(np.unique(stamps))
    step = gaps.min() if len(gaps) else None
    is_mean = bool(re.search(r"time: (\w+: )*(mean|average)", methods)) or "mean" in statistic
    if str(getattr(variable, "GRIB_stepType", "")).startswith("avg") and on_first_of_month(stamps).all():
        return Timing.months(stamps)
    if step is not None and step < DAY:
        return Timing.means(stamps, step) if is_mean else Timing.analyses(stamps)
    if re.search(r"monthly|0000-01-00", words):
        return Timing.months(stamps)
    if re.search(r"(?<!x)(?<!x )daily|0000-00-01", words):  # NCEP calls its six-hourly analyses 4xDaily
        return Timing.means(_midnight(stamps), DAY)
    if not is_mean and ("individual obs" in statistic or assume == "none" or (assume == "auto" and step is None)):
        return Timing.analyses(stamps)
    if assume == "monthly" or (assume != "daily" and (step is None or step >= _SHORTEST_MONTH)):
        return Timing.months(stamps)
    return Timing.means(_midnight(stamps), DAY if assume == "daily" or step is None else step)


def on_first_of_month(times: np.ndarray) -> np.ndarray:
    return times - times.astype("datetime64[M]") < DAY


def _bounded(start: np.ndarray, length: np.ndarray) -> Timing:
    """Some tools bound a mean by its first and last sample, so lengths are rounded up to whole days and months."""
    whole_days = -(-length // DAY) * DAY
    months = Timing.months(start + length // 2)
    if (length >= _SHORTEST_MONTH - DAY).all() and (start + length <= months.known).all():
        return months
    return Timing.means(start, np.where(length >= 18 * HOUR, whole_days, length))


def _midnight(times: np.ndarray) -> np.ndarray:
    return times.astype("datetime64[D]").astype("datetime64[s]")
