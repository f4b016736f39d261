"""Finding the storms that are given twice: in two files, or under two ids."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from eyewall.formats.storms.reading import Storm, first_rows
from eyewall.geodesy import KM_PER_DEGREE, distance_km

# Agencies differ by tens of km on a weak storm. Within one file, only a copy is the same storm.
_BETWEEN_FILES_KM, _WITHIN_FILE_KM = 150, 15
_MIN_SHARED_FIXES = 3
_MAX_NEIGHBOURS = 100
_MAX_PAUSE = np.timedelta64(10, "D")


def find_originals(storms: Sequence[Storm], fixes: dict[str, np.ndarray]) -> tuple[np.ndarray, set[int]]:
    """For each storm, the first one given that is the same, mostly itself; and the storms that span two earlier ones.

    Fixes are sorted by storm and time.
    """
    starts = first_rows(fixes["storm"])
    times = [fixes["time"][start:end] for start, end in pairwise([*starts.tolist(), None])]
    paths = {path: index for index, path in enumerate({storm.path for storm in storms})}
    file = np.array([paths[storm.path] for storm in storms])
    together = _times_together(fixes, file)
    pairs = set(together)
    by_id: dict[str, list[int]] = {}
    for later, storm in enumerate(storms):
        namesakes = by_id.setdefault(storm.storm_id, [])
        pairs.update((later, first) for first in namesakes[-_MAX_NEIGHBOURS:] if file[first] != file[later])
        namesakes.append(later)

    def is_same(later: int, first: int) -> bool:
        a, b, close = storms[first].storm_id, storms[later].storm_id, together.get((later, first), 0)
        shorter = min(len(times[first]), len(times[later]))
        if a != b and a.startswith("CMA") and a.partition("-")[0] == b.partition("-")[0]:
            return False  # a sub-centre and its parent
        if file[first] == file[later]:
            return 2 * close > shorter
        if shared := len(np.intersect1d(times[first], times[later])):
            return 2 * close > shared and (a == b or close >= min(_MIN_SHARED_FIXES, shorter))
        return a == b and _continues(fixes, starts[[first, later]], [len(times[first]), len(times[later])])

    original, spanning = np.arange(len(storms)), set()
    for later, first in sorted(pairs, key=lambda pair: (pair[0], -together.get(pair, 0), pair[1])):
        if original[later] != original[first] and is_same(later, first):
            if original[later] == later:
                original[later] = original[first]
            else:
                spanning.add(later)
    return original, spanning


def _continues(fixes: dict[str, np.ndarray], starts: np.ndarray, lengths: list[int]) -> bool:
    """Whether two tracks with no time in common can be parts of one, as when files are cut at New Year."""
    rows = np.concatenate([start + np.arange(length) for start, length in zip(starts, lengths, strict=True)])
    rows = rows[np.argsort(fixes["time"][rows])]
    seam = np.flatnonzero(np.diff(fixes["storm"][rows]))[0]
    (t1, t2), (lat1, lat2), (lon1, lon2) = (fixes[name][rows[seam : seam + 2]] for name in ("time", "lat", "lon"))
    reach_km = _BETWEEN_FILES_KM + 100 * (t2 - t1) / np.timedelta64(1, "h")
    return bool(t2 - t1 <= _MAX_PAUSE and distance_km(lat1, lon1, lat2, lon2) <= reach_km)


def _times_together(fixes: dict[str, np.ndarray], file: np.ndarray) -> dict[tuple[int, int], int]:
    """How often each later and earlier storm are at one place at one time, for those that ever are."""
    order = np.lexsort((fixes["lat"], fixes["time"]))
    storm, time, lat, lon = (fixes[name][order] for name in ("storm", "time", "lat", "lon"))
    rows, found = np.arange(len(order)), []
    band = (_BETWEEN_FILES_KM if file.any() else _WITHIN_FILE_KM) / KM_PER_DEGREE
    for step in range(1, _MAX_NEIGHBOURS):  # in this order, a fix's neighbours follow it
        rows = rows[rows + step < len(order)]
        rows = rows[(time[rows + step] == time[rows]) & (lat[rows + step] - lat[rows] <= band)]
        a, b = storm[rows], storm[rows + step]
        reach_km = np.where(file[a] == file[b], _WITHIN_FILE_KM, _BETWEEN_FILES_KM)
        close = (distance_km(lat[rows], lon[rows], lat[rows + step], lon[rows + step]) <= reach_km) & (a != b)
        found.append((np.maximum(a, b) * len(file) + np.minimum(a, b))[close])
        if not len(rows):
            break
    pairs, counts = np.unique(np.concatenate(found), return_counts=True)
    return {divmod(pair, len(file)): count for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True)}
