"""Tracks in a table: a user's own, or a tracks.parquet of ours."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eyewall.errors import InputError
from eyewall.formats.storms.basins import basin_of, season_of
from eyewall.formats.storms.numbering import number_storms
from eyewall.formats.storms.reading import (
    NotTracksError,
    Reading,
    Storm,
    checked_fixes,
    plural,
    proper_name,
)
from eyewall.formats.storms.statuses import map_text, statuses
from eyewall.formats.tabular.cells import Table
from eyewall.formats.tabular.columns import find_columns, split_name
from eyewall.formats.tabular.numbers import parse_numbers
from eyewall.formats.tabular.positions import read_degrees
from eyewall.formats.tabular.times import read_times
from eyewall.formats.tabular.winds import read_winds, stated_unit
from eyewall.settings.tracks import COLUMN_ROLES, TrackInput

_SYNOPTIC_SHARE = 0.6  # three-hourly fixes give a half, in UTC and in UTC+9 alike


def read_track_table(table: Table, settings: TrackInput, agency: str | None = None) -> Reading:
    found, notes = _columns(table, settings), list(table.notes)
    (lat, lon), time, wind = _all_or_every_fault(
        lambda: _positions(table, found, 1 if table.metadata else settings.coordinate_scale),
        lambda: _times(table, settings, notes),
        lambda: _winds(table, found.get("wind"), settings, notes),
    )
    kept, rows = ~np.isnat(time) & ~np.isnan(lat + lon), len(table)
    if not kept.any():
        raise InputError("no row has both a time and a position", table.path)
    if not kept.all():
        notes.append(f"{table.path}: left out {plural(rows - kept.sum(), 'row')} without a time or a position.")
    table, time, lat, lon, wind = table.take(kept), time[kept], lat[kept], lon[kept], wind[kept]
    keys = _labels(table, found.get("storm_id") or found.get("name"))
    storm, starts = number_storms(table, found, keys, time, lat, lon)
    pressure = _pressures(table, found.get("pressure"), notes)
    status = _statuses(table, found.get("status"), settings, notes)
    fixes = checked_fixes(lambda wrong, cause: None, storm, time, lat, lon, wind, pressure, status)
    names = pd.Series(_labels(table, found.get("name"), proper_name), dtype=object)
    last_names = names.iloc[np.argsort(time, kind="stable")].groupby(pd.Series(storm)).last()
    first = replace(table, cells=table.cells.take(starts), lines=None)
    seasons = parse_numbers(first.text(found["season"]), ".")[0] if "season" in found else pa.nulls(len(first))
    minutes = table.metadata.get("wind_averaging_minutes") or settings.wind_averaging
    storms = []
    for row, name, stated_basin, stated_season in zip(
        starts, last_names, _labels(first, found.get("basin")), seasons.to_pylist(), strict=True
    ):
        basin = basin_of(stated_basin, lat[row], lon[row])
        season = season_of(time[row].item(), basin, stated_season)
        storm_id = keys[row] or table.path.name.partition(".")[0]
        storms.append(Storm(storm_id, name, basin, season, table.path, agency, minutes))
    counts = f"Table {table.path.name}: {plural(len(storms), 'storm')}, {plural(rows, 'row')}."
    return Reading(storms, fixes, [counts, *notes])


def _columns(table: Table, settings: TrackInput) -> dict[str, str]:
    if {"model", "lead"} <= set(table.names) or (table.metadata and not {"lat", "status"} <= set(table.names)):
        raise NotTracksError("holds forecasts or other results, not tracks", table.path)
    found = find_columns(table.names, COLUMN_ROLES, {} if table.metadata else settings.columns, table.path)
    for axis in ("lat", "lon"):
        if axis not in found:
            cause = f"is in no known track format, and has no {axis} among the columns {', '.join(table.names)[:150]!r}"
            kind = InputError if found.keys() & {"lat", "lon"} else NotTracksError
            raise kind(f"{cause}; name the columns with --columns {axis}=NAME", table.path)
    for role, name in found.items():
        twins = [other for other in table.names if split_name(other) == split_name(name)]
        differ = any(not table.cells[twin].equals(table.cells[name]) for twin in twins if twin != name)
        if differ and role not in settings.columns:
            raise InputError(f"columns {twins} could each be the {role}; choose with --columns {role}=NAME", table.path)
    if "storm_id" in found.keys() - settings.columns.keys() and table.numbers_rows(found["storm_id"]):
        others = [name for name in table.names if name != found["storm_id"]]
        found = find_columns(others, COLUMN_ROLES, settings.columns, table.path)
    return found


def _all_or_every_fault(*steps: Callable[[], Any]) -> list[Any]:
    """The steps' results, or one message that asks for all the options that are missing."""
    results, faults = [], []
    for step in steps:
        try:
            results.append(step())
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError(". Also ".join(faults))
    return results


def _positions(table: Table, found: dict[str, str], scale: float) -> list[np.ndarray]:
    remedy = "; if positions are in tenths of a degree, give --coordinate-scale 0.1"
    return [read_degrees(table, found[axis], axis, scale, remedy) for axis in ("lat", "lon")]


def _times(table: Table, settings: TrackInput, notes: list[str]) -> np.ndarray:
    times = read_times(table, {} if table.metadata else settings.columns, settings.date_order)
    if settings.time_zone is None and times.unmarked.any():
        # Agencies fix storms at 00, 06, 12 and 18 UTC, which are other hours in nearly all the zones that storms reach.
        clock = times.clock[times.unmarked]
        if (clock == clock.astype("M8[6h]")).mean() < _SYNOPTIC_SHARE:
            table.refuse(times.unmarked, times.columns[0], "has no time zone; give --time-zone, such as UTC or UTC+8")
        notes.append(f"{table.path}: times fall on 00, 06, 12 and 18 h and were read as UTC; --time-zone overrides.")
    return times.utc(settings.time_zone or "UTC")


def _winds(table: Table, name: str | None, settings: TrackInput, notes: list[str]) -> np.ndarray:
    if name is None:
        notes.append(f"{table.path}: found no column of winds; name it with --columns wind=NAME.")
        return np.full(len(table), np.nan)
    unit = stated_unit(table, name) or settings.wind_unit
    if unit is None:
        cause = f"column {name!r} does not say its unit; give --wind-unit m/s, kt, km/h or mph"
        raise InputError(cause, table.path)
    if settings.wind_unit not in (None, unit):
        notes.append(f"{table.path}: column {name!r} says that it is in {unit}, so --wind-unit does not apply to it.")
    return read_winds(table, name, unit, "check --wind-unit")


def _pressures(table: Table, name: str | None, notes: list[str]) -> np.ndarray:
    """In hPa. The ranges of Pa, hPa and kPa don't overlap, so the values tell their unit."""
    values = table.numbers(name) if name else np.full(len(table), np.nan)
    hectopascals = [values, values / 100, values * 10]
    counts = [((choice > 850) & (choice < 1050) & (values != 99999) & (values != 99)).sum() for choice in hectopascals]
    if not max(counts) and (values > 0).any():
        notes.append(f"{table.path}: column {name!r} holds no central pressures in hPa, Pa or kPa, and was left out.")
    return np.where(values == 99999, np.nan, hectopascals[int(np.argmax(counts))])


def _statuses(table: Table, name: str | None, settings: TrackInput, notes: list[str]) -> np.ndarray:
    text = table.text(name) if name else pa.nulls(len(table), pa.string())
    codes = statuses(text, {"cma": "CMA", "jma": "TOKYO", None: None}[settings.grades])
    strange = set(text.filter(pa.array(pd.isna(codes))).unique().to_pylist()) - {None, "XX", "NR", "MX", "NA"}
    if strange:
        remedy = "; for numbered grades give --grades cma or jma" if any(map(str.isdigit, strange)) else ""
        notes.append(
            f"{table.path}: {sorted(strange)[:5]} in column {name!r} are not known statuses, so are null{remedy}."
        )
    return codes


def _labels(table: Table, name: str | None, spelling: Callable[[str], str | None] = str) -> np.ndarray:
    return map_text(table.text(name), spelling) if name else np.full(len(table), None)
