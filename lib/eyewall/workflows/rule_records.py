"""Reading SHIPS files and users' tables into one table of storm records."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from eyewall.errors import InputError
from eyewall.formats.factor_table import read_factor_table
from eyewall.formats.paths import expand_paths
from eyewall.formats.ships import is_ships
from eyewall.formats.storms.basins import season_of
from eyewall.formats.storms.reading import MAX_WIND_MS, plural
from eyewall.formats.storms.statuses import map_text
from eyewall.formats.table import load_table
from eyewall.formats.tabular.cells import Table
from eyewall.formats.tabular.columns import find_columns, named_column, split_name
from eyewall.formats.tabular.winds import stated_unit
from eyewall.formats.wind import UNIT_MS
from eyewall.models.rules.predictors import SHIPS_UNITS
from eyewall.selection.screening import as_numbers
from eyewall.tables import FIX_KEY

_MISSING = [-9999, -999, 9999]
_LONGEST_LULL = pd.Timedelta(days=10)


@dataclass(frozen=True)
class Records:
    """`table` has `storm_id`, `time` and numbers. `wind` names a column, and `minutes` is its averaging period."""

    table: pd.DataFrame
    wind: str  # empty for one file among several that has none
    unit: str
    minutes: int | None
    files: list[Path]
    notes: list[str]

    def with_wind_as(self, name: str, unit: str, factor: float = 1) -> pd.DataFrame:
        """The table with its wind under this name and in this unit."""
        if not self.wind:
            return self.table
        table = self.table if name in self.table else self.table.rename(columns={self.wind: name})
        return table.assign(**{name: self.table[self.wind] * (factor * UNIT_MS[self.unit] / UNIT_MS[unit])})


@dataclass(frozen=True)
class Reading:
    """`wind` and `unit` are what the user says. `spelling` and `usual_units` are the columns that are expected."""

    encoding: str = "utf-8-sig"
    wind: str | None = None
    unit: str | None = None
    spelling: Sequence[str] = ()
    usual_units: dict[str, str] = field(default_factory=dict)


def read_records(paths: Sequence[Path], reading: Reading) -> Records:
    """One row per storm and time, in order. Tables may add rows or columns, and the first wind sets the unit."""
    spelling = {name.casefold(): name for name in ["VMAX", *SHIPS_UNITS, *reading.spelling]}
    files = expand_paths(paths)
    parts = [_read_file(path, reading, spelling) for path in files]
    winds = [part for part in parts if part.wind]
    if not winds:
        raise InputError(f"has no column called {reading.wind or 'VMAX or wind'}; name the wind with --wind", files[0])
    wind, unit, periods = winds[0].wind, winds[0].unit, sorted({part.minutes for part in winds if part.minutes})
    if len(periods) > 1:
        raise InputError(f"the tables average winds over {periods[0]} and {periods[1]} minutes; give one kind")
    rows = pd.concat(part.with_wind_as(wind, unit) for part in parts)
    table = rows.groupby(FIX_KEY, as_index=False).first()
    notes = [note for part in parts for note in part.notes]
    notes.append(
        f"{plural(len(table), 'record')} of {plural(table['storm_id'].nunique(), 'storm')}; {wind} is in {unit}."
    )
    if repeats := len(rows) - len(table):
        notes.append(f"{plural(repeats, 'row')} repeated a storm and time, or had no storm; the first value counts.")
    return Records(table, wind, unit, periods[0] if periods else None, files, notes)


def seasons(table: pd.DataFrame) -> np.ndarray:
    """The season of each record's storm. Ids and names come round again, so a long gap starts a new storm."""
    storm = (~(table.groupby("storm_id")["time"].diff() <= _LONGEST_LULL)).cumsum() - 1
    first = table.reindex(columns=["time", "lat", "season"]).groupby(storm).first()
    return np.array([season_of(time, "S" if lat < 0 else "N", stated) for time, lat, stated in first.to_numpy()])[storm]


def _read_file(path: Path, reading: Reading, spelling: dict[str, str]) -> Records:
    read = read_factor_table(path, reading.encoding)
    source = Table(pa.table({}), path) if is_ships(path, reading.encoding) else load_table(path, reading.encoding)
    keys, notes = _with_labels(read.keys, source), list(read.notes)
    columns = {name: as_numbers(values) for name, values in read.values.items()}
    wind, unit = _find_wind(list(columns), source, reading)
    if wind and columns[wind] is None:
        source.numbers(wind)  # names the line
    if texts := [name for name, values in columns.items() if values is None]:
        notes.append(f"{path}: left out as not numeric: {', '.join(texts)}.")
    values = pd.DataFrame({name: values for name, values in columns.items() if values is not None}, keys.index)
    missing = values.isin(_MISSING)
    if wind:
        missing[wind] |= ~values[wind].between(0, 999, "neither")
        if (highest := values[wind][~missing[wind]].max()) * UNIT_MS[unit] > MAX_WIND_MS:
            raise InputError(f"{wind} reaches {highest:g}, too much for a wind in {unit}; check --wind-unit", path)
    if count := int((missing & values.notna()).to_numpy().sum()):
        notes.append(f"{path}: read {plural(count, 'value')} such as 9999, -999 or a wind of 0 as missing.")
    values = values.mask(missing).rename(columns=lambda name: spelling.setdefault(name.casefold(), name))
    if values.columns.has_duplicates:
        raise InputError(f"two columns are called {values.columns[values.columns.duplicated()][0]!r}", path)
    minutes = source.metadata.get("wind_averaging_minutes")
    return Records(keys.join(values), spelling.get(wind.casefold(), ""), unit, minutes, [path], notes)


def _with_labels(keys: pd.DataFrame, source: Table) -> pd.DataFrame:
    """With the table's own seasons, and its storms' names where it has no ids, if no row has been left out."""
    found = find_columns(source.names, ["name", "season"]) if len(source) == len(keys) else {}
    if "storm_id" not in keys or keys["storm_id"].isna().all():
        if "name" not in found:
            raise InputError("rules need a storm_id column, to say which storm each row is about", source.path)
        keys = keys.assign(storm_id=map_text(source.text(found["name"])))
    if "season" in found:
        keys = keys.assign(season=pd.to_numeric(map_text(source.text(found["season"])), errors="coerce"))
    return keys


def _find_wind(names: list[str], source: Table, reading: Reading) -> tuple[str, str]:
    """The wind's column, if this table has one, and its unit."""
    if reading.wind is None:
        wind = find_columns(names, ["wind"]).get("wind")
    elif any(split_name(name)[0] == split_name(reading.wind)[0] for name in names):
        wind = named_column(reading.wind, names, source.path)
    else:
        wind = None
    if wind is None:
        return "", ""
    usual = {name.casefold(): unit for name, unit in {"VMAX": "kt", **reading.usual_units}.items()}
    if unit := stated_unit(source, wind) or reading.unit or usual.get(wind.casefold()):
        return wind, unit
    raise InputError(f"column {wind!r} does not say its unit; give --wind-unit m/s, kt, km/h or mph", source.path)
