"""Which field gives each level of a quantity to each fix."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eyewall.formats.grids.field import Field
from eyewall.geodesy import KM_PER_DEGREE

_RANKS = 1024  # of the room around a fix, within one second of recency


class Share(NamedTuple):
    """The fixes that a field serves, its entry for each, and by fix and level of the field whether it is chosen."""

    field: Field
    fixes: np.ndarray
    entries: np.ndarray
    chosen: np.ndarray
    levels: list[int]


def choose(
    fields: Sequence[Field],
    levels: Sequence[float],
    fixes: tuple[np.ndarray, np.ndarray, np.ndarray],
    max_age: np.timedelta64,
    outer_km: float,
) -> Iterator[Share]:
    """The latest that holds the fix; then the one that holds most of its ring; then the first. Times are sorted."""
    time, lat, lon = fixes
    best = np.full((len(time), len(levels)), np.iinfo(np.int64).min)
    owner = np.full(best.shape, -1)
    offers: list[tuple] = []
    for field in fields:
        span = field.span(time, max_age)
        if span.start == span.stop:
            continue
        entries = field.serving(time[span], max_age)
        room = field.grid.margin_degrees(lat[span], lon[span]) * KM_PER_DEGREE / outer_km
        held = np.flatnonzero((entries >= 0) & (room >= 0))
        rank = field.timing.known[entries[held]].astype(np.int64) * _RANKS
        rank += (np.minimum(room[held], 1) * (_RANKS - 1)).astype(np.int64)
        columns = [levels.index(level) for level in field.levels]
        cells = np.ix_(held + span.start, columns)
        better = rank[:, None] > best[cells]
        best[cells] = np.where(better, rank[:, None], best[cells])
        owner[cells] = np.where(better, len(offers), owner[cells])
        offers.append((field, held + span.start, entries[held], columns))
    for number, (field, rows, entries, columns) in enumerate(offers):
        chosen = owner[np.ix_(rows, columns)] == number
        if (served := chosen.any(axis=1)).any():
            yield Share(field, rows[served], entries[served], chosen[served], columns)
