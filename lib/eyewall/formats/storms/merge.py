"""From what the readers found to one table: each storm once, under its own id, with one kind of wind."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from eyewall.errors import InputError
from eyewall.formats.storms.duplicates import find_originals
from eyewall.formats.storms.reading import Reading, Storm, first_rows, plural
from eyewall.formats.wind import averaging_factor
from eyewall.tables import TRACK_COLUMNS, Tracks

Fixes = dict[str, np.ndarray]
_EXAMPLES = 3


def merge(readings: Sequence[Reading], files: list[Path], basins: Sequence[str], notes: Sequence[str] = ()) -> Tracks:
    """Where files disagree, the one that comes first in `files` is right."""
    notes = [*(note for reading in readings for note in reading.notes), *notes]
    storms, fixes = _in_given_order(readings, files)
    original, spanning = find_originals(storms, fixes)
    fixes = _take(fixes, _counted_once(storms, fixes, original, spanning, notes))
    fixes = _take(fixes, _in_basins(storms, original[fixes["storm"]], basins, notes))
    minutes, fixes["wind"] = _one_averaging(storms, fixes, notes)
    fixes["storm"] = original[fixes["storm"]]
    ids = _distinct_ids(storms, fixes, notes)
    rank = np.argsort(np.argsort(ids, kind="stable"))
    fixes = _take(fixes, np.lexsort((fixes["time"], rank[fixes["storm"]])))
    fixes = _take(fixes, _without_repeats(fixes, ids, notes))
    of_storm = {
        "storm_id": pd.array(ids, "str"),
        "name": pd.array([storm.name for storm in storms], "str"),
        "basin": pd.array([storm.basin for storm in storms], "str"),
        "season": np.array([storm.season for storm in storms], np.int64),
    }
    columns = fixes | _take(of_storm, fixes["storm"]) | {"status": pd.array(fixes["status"], "str")}
    return Tracks(pd.DataFrame({name: columns[name] for name in TRACK_COLUMNS}, copy=False), minutes, files, notes)


def _take(columns: Fixes, rows: np.ndarray) -> Fixes:
    if rows.dtype == bool and rows.all():
        return dict(columns)
    return {name: values[rows] for name, values in columns.items()}


def _in_given_order(readings: Sequence[Reading], files: list[Path]) -> tuple[list[Storm], Fixes]:
    """All storms that have a fix, in the order of their files, and the fixes by storm and time."""
    storms = [storm for reading in readings for storm in reading.storms]
    fixes = {name: np.concatenate([reading.fixes[name] for reading in readings]) for name in readings[0].fixes}
    offsets = np.cumsum([0, *(len(reading.storms) for reading in readings[:-1])])
    fixes["storm"] += np.repeat(offsets, [len(reading.fixes["storm"]) for reading in readings])
    if not len(fixes["storm"]):
        raise InputError("no line has a position", files[0])
    place = {path: index for index, path in enumerate(files)}
    order = sorted(np.flatnonzero(np.bincount(fixes["storm"])).tolist(), key=lambda index: place[storms[index].path])
    number = np.zeros(len(storms), int)
    number[order] = np.arange(len(order))
    fixes["storm"] = number[fixes["storm"]]
    return [storms[index] for index in order], _take(fixes, np.lexsort((fixes["time"], fixes["storm"])))


def _counted_once(
    storms: list[Storm], fixes: Fixes, original: np.ndarray, spanning: set[int], notes: list[str]
) -> np.ndarray:
    """Which fixes stay. A second account adds only the times that the first lacks, if the agency is the same."""
    keep = np.ones(len(fixes["storm"]), bool)
    ends = np.append(first_rows(fixes["storm"]), len(keep))
    copies = np.flatnonzero(original != np.arange(len(storms)))
    known: dict[int, np.ndarray] = {}
    for copy, first in zip(copies, original[copies], strict=True):
        rows = slice(ends[copy], ends[copy + 1])
        times, taken = fixes["time"][rows], known.get(first, fixes["time"][ends[first] : ends[first + 1]])
        is_new = (times < taken.min()) | (times > taken.max()) if np.isin(times, taken).any() else True
        is_kin = storms[copy].agency == storms[first].agency or storms[copy].storm_id == storms[first].storm_id
        keep[rows] = is_new & is_kin & (copy not in spanning)
        known[first] = np.append(taken, times[keep[rows]])
    if len(copies):
        pairs = [(storms[copy], storms[original[copy]]) for copy in copies[:_EXAMPLES]]
        examples = "; ".join(f"{a.storm_id} of {a.path.name} is {b.storm_id} of {b.path.name}" for a, b in pairs)
        left_out = plural(int((~keep).sum()), "fix")
        notes.append(f"Counted once {plural(len(copies), 'storm')} given again, and left out {left_out} ({examples}).")
    return keep


def _in_basins(storms: list[Storm], storm: np.ndarray, basins: Sequence[str], notes: list[str]) -> np.ndarray:
    keep = np.array([not basins or found.basin in basins for found in storms])[storm]
    if not keep.any():
        present = ", ".join(sorted({found.basin for found in storms}))
        raise InputError(f"no storm forms in basin {', '.join(basins)}; --basin can be {present}")
    if not keep.all():
        left_out = f"{plural(len(np.unique(storm[~keep])), 'storm')} ({plural(int((~keep).sum()), 'fix')})"
        notes.append(f"Left out {left_out} that formed outside {', '.join(basins)}; --basin all keeps them.")
    return keep


def _one_averaging(storms: list[Storm], fixes: Fixes, notes: list[str]) -> tuple[int | None, np.ndarray]:
    """The first file's averaging period, and all winds converted to it."""
    windy = np.flatnonzero(np.bincount(fixes["storm"], ~np.isnan(fixes["wind"]))).tolist()
    periods = {storms[index].wind_averaging_minutes: storms[index].path for index in windy or fixes["storm"][:1]}
    target, *others = periods
    if not others:
        return target, fixes["wind"]
    if target is None or None in others:
        cause = "its winds can't be mixed with the other files' until you give --wind-averaging 1, 2, 3 or 10 (minutes)"
        raise InputError(cause, periods[None])
    factors = {minutes: averaging_factor(minutes, target) for minutes in others if minutes}
    for minutes, factor in factors.items():
        notes.append(f"Converted {minutes}-minute winds to the first file's {target}-minute mean, times {factor:.3f}.")
    of_storm = np.array([factors.get(storm.wind_averaging_minutes or target, 1) for storm in storms])
    return target, fixes["wind"] * of_storm[fixes["storm"]]


def _distinct_ids(storms: list[Storm], fixes: Fixes, notes: list[str]) -> np.ndarray:
    """Each storm's id. One that an earlier storm has taken gets the date of its first fix."""
    ids = np.array([storm.storm_id for storm in storms], object)
    present, rows = np.unique(fixes["storm"], return_index=True)
    counts, seen, renamed = Counter(ids[present]), set(), []
    for start, index in sorted(zip(fixes["time"][rows].tolist(), present.tolist(), strict=True)):
        if ids[index] in seen:
            stem = ids[index] = f"{ids[index]}-{start:%Y%m%d}"
            while counts[ids[index]]:
                counts[stem] += 1
                ids[index] = f"{stem}-{counts[stem]}"
            counts[ids[index]] += 1
            renamed.append(ids[index])
        seen.add(ids[index])
    if renamed:
        examples = ", ".join(renamed[:_EXAMPLES])
        notes.append(f"{plural(len(renamed), 'storm')} had an earlier storm's id and got a new one ({examples}).")
    return ids


def _without_repeats(fixes: Fixes, ids: np.ndarray, notes: list[str]) -> np.ndarray:
    """Which fixes stay: all but those that repeat both the time and the position of the one before."""
    same = {name: fixes[name][1:] == fixes[name][:-1] for name in ("storm", "time", "lat", "lon")}
    again = np.append(False, same["storm"] & same["time"])
    repeat = again & np.append(False, same["lat"] & same["lon"])
    if repeat.any():
        notes.append(f"Left out {plural(int(repeat.sum()), 'row')} repeating a storm's time and position.")
    if len(rows := np.flatnonzero(again & ~repeat)):
        examples = ", ".join(
            f"{ids[fixes['storm'][row]]} at {fixes['time'][row].item():%Y-%m-%d %H:%M}" for row in rows[:_EXAMPLES]
        )
        notes.append(
            f"Kept both rows of {plural(len(rows), 'time')} given twice with different positions ({examples})."
        )
    return ~repeat
