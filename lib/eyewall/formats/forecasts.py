"""Reading forecasts: a-decks, result folders and tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from eyewall.errors import InputError
from eyewall.formats.atcf import ADECK_KEY, is_adeck, read_adeck
from eyewall.formats.paths import expand_paths
from eyewall.formats.table import load_table
from eyewall.formats.tabular.cells import Table
from eyewall.formats.tabular.columns import find_columns, split_name
from eyewall.formats.tabular.positions import read_degrees
from eyewall.formats.tabular.times import read_times
from eyewall.formats.tabular.winds import read_winds, stated_unit
from eyewall.formats.wind import averaging_factor
from eyewall.tables import UNCERTAINTY_COLUMNS

UNIT_REMEDY = "put their unit in the column's name, as in `wind (kt)`"
_WINDS = ["wind", "wind_low", "wind_high"]
_LONGEST_LEAD_HOURS = 10_000


@dataclass(frozen=True)
class Forecasts:
    """`table` is as `forecasts.parquet`, with categorical names. `sources` says what each model started from."""

    table: pd.DataFrame
    sources: dict[str, str]
    files: list[Path]
    notes: list[str]


def read_forecasts(paths: Sequence[Path], encoding: str, wind_minutes: int | None) -> Forecasts:
    """Winds are converted to the averaging period given. Of a forecast given twice, the first counts."""
    files = expand_paths(path / "forecasts.parquet" if (path / "run.json").exists() else path for path in paths)
    tables, notes = [], set()
    sources: dict[str, str] = {}
    for path in files:
        if path.stem.lower() == "readme":
            continue
        table, minutes, source = (_read_deck if is_adeck(path, encoding) else _read_table)(path, encoding)
        if minutes and wind_minutes and minutes != wind_minutes:
            table[table.columns.intersection(_WINDS)] *= averaging_factor(minutes, wind_minutes)
            notes.add(
                f"Forecast winds were converted from {minutes}-minute to the tracks' {wind_minutes}-minute means."
            )
        tables.append(table.astype({"model": "category", "storm_id": "category"}))
        sources = dict.fromkeys(tables[-1]["model"].cat.categories, source) | sources
    if not tables:
        raise InputError("holds no forecasts", paths[0])
    names = {name: union_categoricals([table.pop(name) for table in tables]) for name in ("model", "storm_id")}
    joined = pd.concat(tables, ignore_index=True).assign(**names)
    return Forecasts(joined.drop_duplicates(ADECK_KEY, ignore_index=True), sources, files, sorted(notes))


def _read_deck(path: Path, encoding: str) -> tuple[pd.DataFrame, int | None, str]:
    return read_adeck(path, encoding).drop(columns=["pressure", "status", "name"]), 1, "real time"


def _read_table(path: Path, encoding: str) -> tuple[pd.DataFrame, int | None, str]:
    table = load_table(path, encoding)
    found = find_columns(table.names, ["model", "storm_id", "lead", "lat", "lon", "wind"])
    if not {"model", "storm_id", "lead"} <= found.keys() or not ("wind" in found or {"lat", "lon"} <= found.keys()):
        raise InputError("is neither an a-deck nor a table with model, storm_id, time, lead, lat, lon and wind", path)
    lead = _leads(table, found["lead"])
    columns: dict[str, Any] = {"time": _issue_times(table, lead), "lead": lead}
    for role in ("model", "storm_id"):
        columns[role] = _one_spelling(table.text(found[role]).dictionary_encode().to_pandas())
        table.refuse(columns[role].isna().to_numpy(), found[role], "is missing")
    for axis in ("lat", "lon"):
        columns[axis] = read_degrees(table, found[axis], axis) if axis in found else np.nan
    columns["wind"] = np.nan
    unit = ("wind" in found and stated_unit(table, found["wind"])) or "m/s"
    claims = {role: name for role in UNCERTAINTY_COLUMNS for name in table.names if _is_called(name, role)}
    for role, name in (found | claims).items():
        if role in _WINDS:
            columns[role] = read_winds(table, name, stated_unit(table, name) or unit, UNIT_REMEDY)
        elif role in claims:
            columns[role] = table.numbers(name)
    return pd.DataFrame(columns), table.metadata.get("wind_averaging_minutes"), table.metadata.get("input", "unknown")


def _one_spelling(names: pd.Series) -> pd.Series:
    """Names that differ only in letter case are one name, spelled as in most rows."""
    by_use = names.value_counts(ascending=True).index
    usual = {name.casefold(): name for name in by_use}
    return names if len(usual) == len(by_use) else names.map({name: usual[name.casefold()] for name in by_use})


def _is_called(name: str, role: str) -> bool:
    return split_name(name)[0] == split_name(role)[0]


def _leads(table: Table, name: str) -> np.ndarray:
    hours = table.numbers(name)
    table.refuse(~(np.abs(hours) <= _LONGEST_LEAD_HOURS) | (hours != hours.round()), name, "is not a lead in hours")
    return hours.astype(int)


def _issue_times(table: Table, lead: np.ndarray) -> np.ndarray:
    """A time is that of issue, unless its column is named for the time at which the forecast holds."""
    found = find_columns(table.names, ["issue_time", "valid_time"])
    others = find_columns([name for name in table.names if name != found.get("valid_time")], ["time", "date"])
    is_valid_time = found.keys() == {"valid_time"} and not others
    name = found["valid_time"] if is_valid_time else found.get("issue_time")
    if "valid_time" in found and not is_valid_time:
        table = replace(table, cells=table.cells.drop_columns(found["valid_time"]))
    times = read_times(table, {"time": name} if name else None)
    table.refuse(np.isnat(times.clock), times.columns[0], "is not a time")
    return times.utc() - (lead * is_valid_time).astype("m8[h]")
