"""Matching the rows of users' factor tables to fixes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eyewall.formats.factor_table import FactorTable
from eyewall.geodesy import distance_km

MATCH_RADIUS_KM = 200.0


def join_factors(fixes: pd.DataFrame, tables: Sequence[FactorTable]) -> tuple[pd.DataFrame, list[str]]:
    """The tables' columns for the fixes that have any, under the fixes' index, and notes on what matched.

    Tables may hold different columns, or the same ones for different fixes. Where two give a value, the first wins.
    """
    joined, notes = pd.DataFrame(index=fixes.index[:0]), []
    for table in tables:
        rows = match_rows(fixes, table.keys)
        values = table.values.iloc[rows.to_numpy()].set_axis(rows.index)
        joined = joined.combine_first(values) if len(joined.columns) else values
        notes += [*table.notes, f"{table.path}: {rows.nunique():,} of {len(table.keys):,} rows match a fix."]
    return joined.sort_index(), notes


def match_rows(fixes: pd.DataFrame, keys: pd.DataFrame) -> pd.Series:
    """For each fix that has one, the position of its row in `keys`.

    A row whose storm is in the tracks goes by storm and time. Any other goes by time and position, so a table that
    names its storms as another agency does still matches.
    """
    left = fixes[["time", "lat", "lon"]].assign(fix=fixes.index, storm=_folded(fixes["storm_id"]))
    right = keys.assign(row=np.arange(len(keys)), storm=_folded(keys["storm_id"]) if "storm_id" in keys else None)
    named = right["storm"].isin(left["storm"].unique())
    pairs = [left.merge(right.loc[named, ["storm", "time", "row"]], on=["storm", "time"])]
    if "lat" in keys and "lon" in keys:
        near = left.merge(right.loc[~named, ["time", "lat", "lon", "row"]], on="time", suffixes=("", "_row"))
        near["km"] = distance_km(*(near[name].to_numpy(float) for name in ("lat", "lon", "lat_row", "lon_row")))
        pairs.append(near[near["km"] <= MATCH_RADIUS_KM].sort_values(["km", "row"]))
    return pd.concat([pair[["fix", "row"]] for pair in pairs]).drop_duplicates("fix").set_index("fix")["row"]


def _folded(storm_ids: pd.Series) -> pd.Series:
    return storm_ids.astype(str).str.strip().str.upper()
