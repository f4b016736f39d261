"""Reading a table of factors by storm and time, or by time and position."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from eyewall.errors import InputError
from eyewall.formats import ships
from eyewall.formats.storms.reading import plural, tidy_longitude
from eyewall.formats.storms.statuses import map_text
from eyewall.formats.table import load_table
from eyewall.formats.tabular.cells import Table
from eyewall.formats.tabular.columns import find_columns, has_role
from eyewall.formats.tabular.positions import read_degrees
from eyewall.formats.tabular.times import read_times

_LABEL_ROLES = ["storm_id", "name", "season", "basin", "time", "date", "year"]


@dataclass(frozen=True)
class FactorTable:
    """`keys` has `time` in UTC, and `storm_id` or both `lat` and `lon`. `values` has the other columns, row for row."""

    keys: pd.DataFrame
    values: pd.DataFrame
    path: Path
    notes: list[str]


def read_factor_table(path: Path, encoding: str = "utf-8-sig") -> FactorTable:
    """Any table that `read_table` reads, or a SHIPS lsdiag file. Times that carry no zone are UTC."""
    if ships.is_ships(path, encoding):
        keys, values, notes = ships.read_ships(path, encoding)
        return FactorTable(keys, values, path, notes)
    table = load_table(path, encoding)
    keys, used = _keys(table)
    labels = [name for name in table.names if any(has_role(name, role) for role in _LABEL_ROLES)]
    values = table.frame([name for name in table.names if name not in {*used, *labels, "Unnamed: 0"}])
    placed = keys[["lat", "lon"]].notna().all(axis=1) if "lat" in keys else False
    usable = (keys["time"].notna() & (placed | (keys["storm_id"].notna() if "storm_id" in keys else False))).to_numpy()
    if usable.all():
        return FactorTable(keys, values, path, table.notes)
    if not usable.any():
        raise InputError("no row has both a time and a storm or position", path)
    note = f"{path}: left out {plural(int((~usable).sum()), 'row')} without a time, or without a storm and a position."
    keys, values = keys[usable].reset_index(drop=True), values[usable].reset_index(drop=True)
    return FactorTable(keys, values, path, [*table.notes, note])


def _keys(table: Table) -> tuple[pd.DataFrame, list[str]]:
    """The key columns, and the names of the columns that they were made from."""
    times = read_times(table)
    found = find_columns(table.names, ["storm_id", "name", "lat", "lon"])
    is_placed = {"lat", "lon"} <= found.keys()
    if "storm_id" in found and table.numbers_rows(found["storm_id"]) and (is_placed or "name" in found):
        del found["storm_id"]
    storm = found.get("storm_id") or (None if is_placed else found.get("name"))
    if not storm and not is_placed:
        raise InputError("needs a storm_id column, or lat and lon, to say which storm each row is about", table.path)
    keys: dict[str, np.ndarray] = {"storm_id": map_text(table.text(storm))} if storm else {}
    keys["time"] = times.utc()
    if is_placed:
        keys["lat"] = read_degrees(table, found["lat"], "lat")
        keys["lon"] = tidy_longitude(read_degrees(table, found["lon"], "lon"))
    return pd.DataFrame(keys), [*times.columns, *([found["lat"], found["lon"]] if is_placed else [])]
