"""Reading SHIPS files and users' tables into one table of storm records."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from eyewall.errors import InputError
from eyewall.formats.factor_table import read_factor_table
from eyewall.formats.paths import expand_paths
from eyewall.formats.wind import UNIT_MS
from eyewall.models.rules.predictors import SHIPS_UNITS
from eyewall.selection.screening import as_numbers
from eyewall.settings.tracks import WIND_UNITS
from eyewall.tables import FIX_KEY, parquet_metadata

_WIND = re.compile(
    r"(vmax|(?:max(?:imum)?[ _]?)?(?:wind[ _]?speed|wind)|intensity|最大风速|风速)[ _(\[（]*(.*?)[)\]）]?"
)
_HIGHEST_WIND_MS = 130
_LONGEST_LULL = pd.Timedelta(days=30)


@dataclass(frozen=True)
class Records:
    """`table` has one row per storm and time, in order, and otherwise only numbers. `wind` names a column."""

    table: pd.DataFrame
    wind: str
    unit: str
    files: list[Path]
    notes: list[str]


def read_records(
    paths: Sequence[Path],
    encoding: str,
    wind: str | None,
    unit: str | None,
    like: Sequence[str] = (),
    usual: str | None = None,
) -> Records:
    """Tables may add rows or columns to each other. `unit` is for winds that state none.

    Columns are matched in any letter case, and spelled as in `like` or else as in the first table that has them.
    A wind that `like` names is in the `usual` unit, unless something else is said.
    """
    files, notes, tables, winds = expand_paths(paths), [], [], []
    spelling = {name.casefold(): name for name in ["VMAX", *SHIPS_UNITS, *like]}
    for path in files:
        read = read_factor_table(path, encoding)
        if "storm_id" not in read.keys:
            raise InputError("rules need a column that tells the storm, such as storm_id", path)
        columns = {
            spelling.setdefault(name.casefold(), name): as_numbers(values) for name, values in read.values.items()
        }
        table = read.keys.assign(**{name: values for name, values in columns.items() if values is not None})
        notes += read.notes
        if texts := [name for name, values in columns.items() if values is None]:
            notes.append(f"{path.name}: left out as not numeric: {', '.join(texts)}.")
        if found := _wind_column(list(table.select_dtypes("number")), wind, path):
            winds.append((found, _wind_unit(found, unit or (usual if found in like else None), path)))
            table = table.assign(**{winds[0][0]: table.pop(found) * (UNIT_MS[winds[-1][1]] / UNIT_MS[winds[0][1]])})
        tables.append(table)
    if not winds:
        raise InputError(f"no numeric column is called {wind or 'VMAX or wind'}; name the wind's with --wind", files[0])
    wind, unit = winds[0]
    table = pd.concat(tables).astype({"storm_id": "string"}).groupby(FIX_KEY, as_index=False).first()
    impossible = (table[wind] <= 0) | (table[wind] * UNIT_MS[unit] > _HIGHEST_WIND_MS)
    table[wind] = table[wind].mask(impossible)
    notes.append(
        f"{len(table):,} records of {table['storm_id'].nunique():,} storms, with {wind} as the wind, in {unit}."
    )
    if repeats := sum(map(len, tables)) - len(table):
        notes.append(f"{repeats:,} rows repeat a storm and time, or lack one; of each column the first value counts.")
    if impossible.any():
        notes.append(f"{impossible.sum():,} winds of 0 or less, or over {_HIGHEST_WIND_MS} m/s, count as missing.")
    return Records(table, wind, unit, files, notes)


def _named_unit(column: str) -> str | None:
    """The unit at the end of a name such as `wind (kt)` or `speed_ms`."""
    ending = re.search(r"[ _(\[（]([^_(\[（]+?)[)\]）]?$", column.casefold())
    return WIND_UNITS.get(ending[1].replace(" ", "")) if ending else None


def _wind_column(columns: list[str], named: str | None, path: Path) -> str | None:
    if named:
        return next((name for name in columns if name.casefold() == named.casefold()), None)
    found = [
        name for name in columns if (parts := _WIND.fullmatch(name.casefold())) and (not parts[2] or _named_unit(name))
    ]
    if len(found) > 1:
        raise InputError(f"the wind could be {' or '.join(found)}; choose with --wind", path)
    return found[0] if found else None


def _wind_unit(column: str, given: str | None, path: Path) -> str:
    stored = parquet_metadata(path).get("units", {}) if path.suffix == ".parquet" else {}
    if unit := _named_unit(column) or stored.get(column) or given or ("kt" if column == "VMAX" else None):
        return unit
    raise InputError(f"the unit of {column!r} is not stated; give --wind-unit m/s, kt, km/h or mph", path)


def seasons(table: pd.DataFrame) -> np.ndarray:
    """The year in which each record's storm began; from July on in the south, the next. An id may be used again."""
    storm = (~(table.groupby("storm_id")["time"].diff() <= _LONGEST_LULL)).cumsum()
    first = table.reindex(columns=["time", "lat"]).groupby(storm).transform("first")
    return (first["time"].dt.year + ((first["lat"] < 0) & (first["time"].dt.month >= 7))).to_numpy()
