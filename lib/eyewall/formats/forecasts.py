"""Reading forecasts: a-decks, result folders and tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from eyewall.errors import InputError
from eyewall.formats.atcf import ADECK_KEY, is_adeck, read_adeck
from eyewall.formats.paths import expand_paths
from eyewall.formats.table import load_table
from eyewall.formats.tabular.columns import find_columns, split_name
from eyewall.formats.tabular.positions import read_degrees
from eyewall.formats.tabular.times import read_times
from eyewall.formats.wind import UNIT_MS, averaging_factor
from eyewall.settings.tracks import WIND_UNITS
from eyewall.tables import UNCERTAINTY_COLUMNS

_WINDS = ["wind", "wind_low", "wind_high"]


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
    by_stem = {split_name(name)[0]: name for name in table.names}
    found = find_columns(table.names, ["storm_id", "lat", "lon", "wind"])
    found |= {role: by_stem[role] for role in ("model", "lead") if role in by_stem}
    if not {"model", "storm_id", "lead"} <= found.keys() or not ("wind" in found or {"lat", "lon"} <= found.keys()):
        raise InputError("is neither an a-deck nor a table with model, storm_id, time, lead, lat, lon and wind", path)
    columns: dict[str, Any] = {"time": read_times(table).utc(), "lead": table.numbers(found["lead"])}
    table.refuse(np.isnat(columns["time"]) | (columns["lead"] % 1 != 0), found["lead"], "needs a time and whole hours")
    for role in ("model", "storm_id"):
        columns[role] = table.text(found[role]).dictionary_encode().to_pandas()
        table.refuse(columns[role].isna().to_numpy(), found[role], "is missing")
    for axis in ("lat", "lon"):
        columns[axis] = read_degrees(table, found[axis], axis) if axis in found else np.nan
    unit = (
        WIND_UNITS.get(table.units.get(found["wind"]) or split_name(found["wind"])[1], "m/s") if "wind" in found else ""
    )
    columns["wind"] = table.numbers(found["wind"]) * UNIT_MS[unit] if unit else np.nan
    columns |= {name: table.numbers(name) for name in UNCERTAINTY_COLUMNS if name in table.names}
    metadata = table.metadata
    return (
        pd.DataFrame(columns).astype({"lead": int}),
        metadata.get("wind_averaging_minutes"),
        metadata.get("input", "unknown"),
    )
