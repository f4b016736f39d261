"""Times as people write them in tables."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eyewall.errors import InputError
from eyewall.formats.tabular.cells import Table
from eyewall.formats.tabular.columns import find_columns, split_name
from eyewall.formats.tabular.dates import NAT, Refuse, clock_seconds, compose, parse_times
from eyewall.formats.tabular.numbers import flags, tidy
from eyewall.settings.tracks import time_zone

TIME_ROLES = ["time", "date", "year", "month", "day", "hour", "minute"]
_NAMED_ZONES = {"北京": "+8", "bjt": "+8", "beijing": "+8", "jst": "+9", "世界时": "UTC", "iso_time": "UTC"}


@dataclass(frozen=True)
class Times:
    """The `clock` as written (NaT where blank), its `offset` from UTC (NaT where unmarked), and the columns used."""

    clock: np.ndarray
    offset: np.ndarray
    columns: list[str]

    @property
    def unmarked(self) -> np.ndarray:
        return np.isnat(self.offset) & ~np.isnat(self.clock)

    def utc(self, zone: str = "UTC") -> np.ndarray:
        """Times in UTC, where unmarked ones are in this zone."""
        return self.clock - np.where(np.isnat(self.offset), _offsets(self.clock, zone), self.offset)


def read_times(table: Table, given: Mapping[str, str] | None = None, date_order: str | None = None) -> Times:
    """Each row's time, from one column, a date and a clock, or year, month, day and hour.

    `given` names the columns of some of `TIME_ROLES`, and `date_order` (dmy, mdy or ymd) settles 01/02/2024.
    """
    found = find_columns(table.names, TIME_ROLES, given, table.path)
    chosen = {role for role in given or {} if role in TIME_ROLES}
    if chosen and "time" not in chosen and "time" in found and not _is_clock(table, found["time"]):
        del found["time"]
    if "time" in found and _is_clock(table, found["time"]):
        found["hour"] = found.pop("time")
    elif "time" in found and "hour" in found.keys() - chosen and len(table.text(found["time"]).unique()) == len(table):
        del found["hour"]  # dates that never repeat need no hours, so that column counts something else
    day = found.get("time") or found.get("date")
    if day and not chosen & {"year", "month", "day"}:
        used, (clock, offset) = [day], _column_times(table, day, date_order)
    elif {"year", "month", "day"} <= found.keys():
        used = [found[role] for role in ("year", "month", "day")]
        year, month, date = map(table.numbers, used)
        clock, offset = compose(year, month, date), np.full(len(table), NAT - NAT)
        table.refuse(np.isnat(clock) & ~np.isnan(year + month + date), used[2], "is not a day of that month and year")
    else:
        names = ", ".join(table.names[:12])
        raise InputError(
            f"has no column of times, such as time, date or year, month and day, among {names}", table.path
        )
    if "hour" in found and not (clock > clock.astype("M8[D]")).any():
        seconds = clock_seconds(tidy(table.text(found["hour"])), _refuser(table, found["hour"]))
        used.append(found["hour"])
        if "minute" in found and not (seconds % 3600 > 0).any():
            minutes = np.nan_to_num(table.numbers(found["minute"]))
            table.refuse((minutes < 0) | (minutes >= 60), found["minute"], "is not a minute")
            seconds = seconds + 60 * minutes
            used.append(found["minute"])
        clock = clock + np.round(seconds).astype("m8[s]")
    if zone := next(filter(None, (_named_zone(f"{name} {table.units.get(name, '')}") for name in used)), None):
        offset = np.where(np.isnat(offset), _offsets(clock, zone), offset)
    return Times(clock, offset, used)


def _refuser(table: Table, name: str) -> Refuse:
    return lambda wrong, cause: table.refuse(wrong, name, cause)


def _is_clock(table: Table, name: str) -> bool:
    text = tidy(replace(table, cells=table.cells[:200]).text(name)).drop_null()
    clock = r"(?i)^(\d{1,4}(\.\d+)?|\d\d?[:时h][\d:.分秒]*) ?([ap]m|z|utc)?$"
    return len(text) > 0 and flags(pc.match_substring_regex(text, clock)).mean() > 0.5


def _column_times(table: Table, name: str, date_order: str | None) -> tuple[np.ndarray, np.ndarray]:
    column = table.cells[name]
    if not pa.types.is_timestamp(column.type):
        return parse_times(tidy(table.text(name)), _refuser(table, name), date_order)
    column = pc.cast(column, pa.timestamp("us", column.type.tz), safe=False)
    utc = np.asarray(pc.cast(column, pa.timestamp("us")))
    table.refuse((utc < np.datetime64("1700")) | (utc >= np.datetime64("2250")), name, "is not between 1700 and 2250")
    if column.type.tz is None:
        return utc, np.full(len(utc), NAT - NAT)
    try:
        clock = pd.DatetimeIndex(utc, tz="UTC").tz_convert(time_zone(column.type.tz)).tz_localize(None).to_numpy()
    except ValueError as error:
        raise InputError(f"column {name!r}: {error}", table.path) from None
    return clock, clock - utc


def _named_zone(label: str) -> str | None:
    label = label.casefold()
    if written := re.search(r"(?<![a-z])(?:utc|gmt) ?([+-](?:0?\d|1[0-4])(?::?[0-5]\d)?(?!\d))?(?![a-z])", label):
        return written[1] or "UTC"
    named = next((zone for word, zone in _NAMED_ZONES.items() if word in label), None)
    return named or ("UTC" if split_name(label)[1] == "z" else None)


def _offsets(clock: np.ndarray, zone: str) -> np.ndarray:
    rule = time_zone(zone)
    if isinstance(rule, datetime.timezone):
        return np.full(len(clock), np.timedelta64(rule.utcoffset(None)))
    distinct, where = np.unique(clock, return_inverse=True)
    return np.array([time and rule.utcoffset(time) for time in distinct.tolist()], "m8[us]")[where]
