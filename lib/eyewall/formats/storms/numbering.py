"""Telling apart the storms in a table of fixes."""

import numpy as np
import pandas as pd

from eyewall.formats.storms.reading import first_rows
from eyewall.formats.tabular.cells import Table
from eyewall.geodesy import distance_km

_GAP_WITH_ID, _GAP_WITHOUT_ID = np.timedelta64(10, "D"), np.timedelta64(3, "D")
_MAX_JUMP_KM, _MAX_SPEED_KMH = 600, 150


def number_storms(
    table: Table, found: dict[str, str], keys: np.ndarray, time: np.ndarray, lat: np.ndarray, lon: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's storm, and each storm's first row. Ids and names come round again, so a long gap starts a storm."""
    blank = pd.isna(keys)
    if "storm_id" in found:
        table.refuse(blank, found["storm_id"], "leaves the row without a storm; fill in the id on every row")
    key = pd.factorize(keys, use_na_sentinel=False)[0]
    order = np.lexsort((time, key))
    before = np.roll(order, 1)
    gap = time[order] - time[before]
    is_start = np.diff(key[order], prepend=-1) != 0
    if not table.metadata:
        is_start |= gap > (_GAP_WITH_ID if "storm_id" in found else _GAP_WITHOUT_ID)
        hours = gap / np.timedelta64(1, "h")
        doubtful = ~is_start & ((hours == 0) | ("storm_id" not in found))
        rows, before, reach_km = order[doubtful], before[doubtful], _MAX_JUMP_KM + _MAX_SPEED_KMH * hours[doubtful]
        mixed = np.zeros(len(table), bool)
        mixed[rows] = distance_km(lat[rows], lon[rows], lat[before], lon[before]) > reach_km
        cause = "is too far from the storm's fix before it; if storms share an id, give --columns storm_id=NAME"
        table.refuse(mixed, found["lon"], cause)
    storm = np.empty(len(table), int)
    storm[order] = np.cumsum(is_start) - 1
    return storm, order[first_rows(storm[order])]
