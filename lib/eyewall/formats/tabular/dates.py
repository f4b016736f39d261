"""The spellings of dates and clock times, parsed a column at a time."""

import datetime
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from eyewall.formats.tabular.numbers import NO_TEXT, flags

Refuse = Callable[[np.ndarray, str], None]

NAT = np.datetime64("NaT", "us")
_YEARS = 1700, 2250
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:时点h.]?(?P<minute>\d\d))?(?:[:分]?(?P<second>\d\d(?:\.\d+)?))?[时点h分秒]? ?(?P<half>[ap]m)?"
)
_ZONE = r" ?(?P<zone>z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
_DATE = r"(?P<a>\d{1,4})(?P<mark>[-/.年]) ?(?P<b>\d\d?)[-/.月] ?(?P<c>\d{4}|\d\d?)日?"
_TIME = rf"^{_DATE}(?:[t_,: -]*{_CLOCK})?{_ZONE}$"
_HINT = "is not a time such as 2018-09-07 12:00 or 2018090712"


def compose(year: ArrayLike, month: ArrayLike, day: ArrayLike, seconds: ArrayLike = 0) -> np.ndarray:
    """Times from their parts; NaT where there is no such day or the seconds leave it."""
    year, month, day, seconds = np.broadcast_arrays(year, month, day, seconds)
    valid = (year >= _YEARS[0]) & (year < _YEARS[1]) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    valid &= (seconds >= 0) & (seconds <= 86400)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(int).astype("M8[M]")
    days = months.astype("M8[D]") + np.where(valid, day - 1, 0).astype("m8[D]")
    times = days + np.round(np.where(valid, seconds, 0) * 1e6).astype("m8[us]")
    return np.where(valid & (days.astype("M8[M]") == months), times, NAT)


def from_digits(stamps: np.ndarray, minutes: ArrayLike = 0) -> np.ndarray:
    """Times from the numbers YYYYMMDDHH, and minutes past those hours."""
    stamps = np.nan_to_num(stamps).astype(np.int64)
    seconds = np.where((np.asarray(minutes) >= 0) & (np.asarray(minutes) < 60), stamps % 100 * 60 + minutes, -1) * 60
    return compose(stamps // 10**6, stamps // 10**4 % 100, stamps // 100 % 100, seconds)


def parse_times(text: pa.Array, refuse: Refuse, date_order: str | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Times as written, and the offset from UTC of those that carry one. Null gives NaT."""
    present = flags(text.is_valid())
    clock, offset = _iso(text), np.full(len(text), NAT - NAT)
    if clock is None and flags(pc.match_substring_regex(text, r"^\d+(\.\d+)?(e\+?\d+)?$"))[present].mean() > 0.5:
        clock, is_epoch = _from_numbers(text, refuse)
        offset[:] = 0 if is_epoch else NAT - NAT
    elif clock is None:
        clock, offset = _from_words(text, refuse, date_order)
    refuse(present & ~((clock >= np.datetime64(str(_YEARS[0]))) & (clock < np.datetime64(str(_YEARS[1])))), _HINT)
    return clock, offset


def clock_seconds(text: pa.Array, refuse: Refuse) -> np.ndarray:
    """Seconds since midnight, from `6`, `0600`, `6:00` or `6:00 PM`. Null gives NaN."""
    text = pc.ascii_lower(text)
    plain = _floats(pc.if_else(pc.match_substring_regex(text, r"^\d{1,4}(\.\d+)?$"), text, NO_TEXT))
    is_hhmm = (plain > 24).mean() > 0.2 or flags(pc.match_substring_regex(text, r"^0\d{3}$")).any()
    numeric = np.where(plain % 100 < 60, plain // 100 * 3600 + plain % 100 * 60, -1) if is_hhmm else plain * 3600
    written = pc.extract_regex(text, rf"^(?:1899-12-3\d |1900-01-01 )?{_CLOCK} ?(?:z|utc)?$")  # a clock in a workbook
    seconds = np.where(np.isnan(plain), np.where(flags(written.is_valid()), _seconds(written), np.nan), numeric)
    refuse(flags(text.is_valid()) & ~((seconds >= 0) & (seconds <= 86400)), "is not a time of day")
    return seconds


def _iso(text: pa.Array) -> np.ndarray | None:
    try:
        pc.cast(text[:64], pa.timestamp("us"))
        return np.asarray(pc.cast(text, pa.timestamp("us")))
    except pa.ArrowInvalid:
        return None


def _from_numbers(text: pa.Array, refuse: Refuse) -> tuple[np.ndarray, bool]:
    """YYYYMMDD[HH[MM[SS]]], a spreadsheet's count of days, or Unix time, which is the only one with a zone."""
    refuse(flags(pc.match_substring_regex(text, r"^\d\.\d{1,5}(?i:e)")), "has lost its last digits in a spreadsheet")
    refuse(flags(pc.invert(pc.match_substring_regex(text, r"^\d{1,14}(\.\d+)?(e\+?1?\d)?$"))), _HINT)
    values = _floats(text)
    usual = np.nanmedian(values)
    if 10_000 < usual < 100_000:
        return np.datetime64("1899-12-30", "us") + np.round(np.minimum(values, 1e6) * 86400).astype("m8[s]"), False
    digits = len(str(int(usual)))
    full = np.minimum(values * 10.0 ** (14 - digits), 1e15)
    stamps = from_digits(full // 10**4, full // 100 % 100) + np.nan_to_num(full % 100).astype("m8[s]")
    if digits in (9, 10, 12, 13) and (digits % 2 or np.isnat(stamps[~np.isnan(values)]).mean() > 0.5):
        seconds = np.minimum(values / (1000 if digits > 10 else 1), 1e11)
        if np.nanmax(seconds) < datetime.datetime.now().timestamp() + 30 * 86400:
            return np.datetime64("1970", "us") + np.round(seconds).astype("m8[s]"), True
    return (stamps if digits in (8, 10, 12, 14) else np.full(len(values), NAT)), False


def _from_words(text: pa.Array, refuse: Refuse, date_order: str | None) -> tuple[np.ndarray, np.ndarray]:
    text = pc.replace_substring_regex(
        pc.ascii_lower(pc.utf8_normalize(text, "NFKC")), r"^'?(\d{4})(\d\d)(\d\d)", r"\1-\2-\3"
    )
    text = pc.replace_substring_regex(text, r"^'|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", "")
    if flags(pc.match_substring_regex(text, "|".join(_MONTHS))).any():
        date_order = "dmy"
        text = pc.replace_substring_regex(text, r"^([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?,? ", r"\2 \1 ")
        for number, name in enumerate(_MONTHS, 1):
            text = pc.replace_substring_regex(text, rf"^(\d+)\.?[ /-]?{name}[a-z]*[.,]?[ /-]?", rf"\1-{number}-")
    parts = pc.extract_regex(text, _TIME)
    refuse(flags(text.is_valid()) & flags(parts.is_null()), _HINT)
    year, month, day = _ordered(parts, refuse, date_order)
    hours, minutes = _part(parts, "hours"), np.nan_to_num(_part(parts, "minutes"))
    refuse((hours > 14) | (minutes > 59), "has an impossible offset from UTC")
    hours = np.where(np.isnan(hours) & flags(pc.not_equal(pc.struct_field(parts, "zone"), "")), 0, hours)
    sign = np.where(flags(pc.equal(pc.struct_field(parts, "sign"), "-")), -1, 1)
    return compose(year, month, day, _seconds(parts)), (sign * (hours * 3600e6 + minutes * 60e6)).astype("m8[us]")


def _ordered(parts: pa.StructArray, refuse: Refuse, order: str | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Year, month and day. Where the year is last, the column as a whole must show which of the others is the day."""
    a, b, c = (_part(parts, name) for name in "abc")
    open_order = a < 100
    if order is None:
        is_dotted = flags(pc.equal(pc.struct_field(parts, "mark"), ".")).any()
        day_first = is_dotted or (open_order & (c > 31) & (a > 12)).any()
        order = "mdy" if (open_order & (b > 12)).any() else "dmy"
        if order == "dmy" and not day_first:
            cause = "could be day, month or year first; write dates as YYYY-MM-DD, or give --date-order for tracks"
            refuse(open_order & ((a != b) | (c <= 31)), cause)
    year, month, day = (
        np.where(open_order, (a, b, c)[order.index(key)], iso) for key, iso in zip("ymd", (a, b, c), strict=True)
    )
    return with_century(year), month, day


def with_century(year: np.ndarray) -> np.ndarray:
    """Two-digit years as the latest that is not after next year."""
    latest = datetime.date.today().year + 1
    return np.where(year < 100, latest - (latest - year) % 100, year)


def _seconds(parts: pa.StructArray) -> np.ndarray:
    hour, minute, second = (np.nan_to_num(_part(parts, name)) for name in ("hour", "minute", "second"))
    am, pm = (flags(pc.equal(pc.struct_field(parts, "half"), half)) for half in ("am", "pm"))
    hour = np.where((am | pm) & (hour <= 12), hour % 12 + 12 * pm, hour)
    return np.where((minute < 60) & (second < 61), hour * 3600 + minute * 60 + second, -1)


def _part(parts: pa.StructArray, name: str) -> np.ndarray:
    text = pc.struct_field(parts, name)
    return _floats(pc.if_else(pc.equal(text, ""), NO_TEXT, text))


def _floats(text: pa.Array) -> np.ndarray:
    return np.asarray(pc.cast(text, pa.float64()))
