"""Reading a table of factors by storm and time, or by time and position."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from eyewall.formats.table import read_table

_KEYS = ["storm_id", "time", "lat", "lon"]
_LABELS = ["name", "season", "basin"]


@dataclass(frozen=True)
class FactorTable:
    """`keys` has `time` in UTC, and `storm_id` or both `lat` and `lon`. `values` has the other columns, row for row."""

    keys: pd.DataFrame
    values: pd.DataFrame
    path: Path
    notes: list[str]


def read_factor_table(path: Path, encoding: str = "utf-8-sig") -> FactorTable:
    table = read_table(path, encoding)
    keys = table.filter(_KEYS)
    keys["time"] = pd.to_datetime(keys["time"], utc=True).dt.tz_localize(None).dt.as_unit("us")
    return FactorTable(keys, table.drop(columns=_KEYS + _LABELS, errors="ignore"), path, [])
