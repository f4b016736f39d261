"""Spreading the extraction over a pool. Each task takes a run of days, and opens only the files that cover it."""

from collections import Counter
from collections.abc import Iterator
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.factors.history import History
from eyewall.factors.reanalysis.catalogue import columns
from eyewall.factors.reanalysis.origins import count_gaps, gap_notes, origins_of
from eyewall.factors.reanalysis.sampling import Fixes, Samples, day_batches
from eyewall.formats.grids.archive import Levels, index_archive, max_age
from eyewall.formats.grids.field import Field
from eyewall.settings.factors import GridInput
from eyewall.tables import write_parquet

_FEWEST_FIXES, _MOST_FIXES = 100, 2000  # to a task


class Extracted(NamedTuple):
    """Rows are those of the history's fixes. `table` is None if the tasks wrote it."""

    table: pd.DataFrame | None
    origins: pd.DataFrame
    notes: list[str]


class _Task(NamedTuple):
    table: pd.DataFrame
    fixes: Fixes
    fields: list[Field]
    part: Path | None


class Extraction:
    """The plan for some fixes: the grids' index, and the `catalogue` (name, unit, description) of what they give."""

    def __init__(self, history: History, settings: GridInput, pool: Pool) -> None:
        self.settings, self.pool = settings, pool
        time, now = history.fixes["time"].to_numpy("datetime64[s]"), history.now
        ahead = np.reshape(
            [history.extrapolate(hours) for hours in settings.reanalysis.ahead_hours], (-1, 2, len(time))
        )
        self.order = np.argsort(time, kind="stable")
        self.fixes = Fixes(time, now.lat, now.lon, now.wind, ahead[:, 0].T, ahead[:, 1].T)[self.order]
        self.archive = index_archive(settings, time, pool)
        entries = [column[:3] for column in columns(Samples(self.fixes[:0], self.archive.levels, settings.reanalysis))]
        self.catalogue = pd.DataFrame(entries, columns=["name", "unit", "description"])

    def run(self, table: pd.DataFrame, parts: Path | None = None, metadata: dict | None = None) -> Extracted:
        """Add the factors to a table of the fixes. Given a folder, each task writes its rows there as Parquet."""
        if parts:
            parts.mkdir()
        shared = self.archive.levels, self.settings, metadata
        done = self.pool.map(_extract, shared, list(self._tasks(table, parts)), "reading grids", isolated=True)
        tables, origins, gaps = zip(*done, strict=True)
        notes = self.archive.notes + gap_notes(sum(gaps, Counter()), len(table), self.archive)
        return Extracted(None if parts else pd.concat(tables).sort_index(), pd.concat(origins).sort_index(), notes)

    def _tasks(self, table: pd.DataFrame, parts: Path | None) -> Iterator[_Task]:
        time, age = self.fixes.time, max_age(self.settings)
        spans = [field.span(time, age) for field in self.archive.fields]
        starts, stops = np.reshape([(span.start, span.stop) for span in spans], (-1, 2)).T
        # A fix costs more on a fine grid, so fewer of them are worth a worker.
        fewest = _FEWEST_FIXES * min([1, *(field.grid.spacing for field in self.archive.fields)])
        size = ceil(np.clip(len(time) / (4 * self.pool.workers), fewest, _MOST_FIXES))
        for number, batch in enumerate(day_batches(time, size)):
            fields = [self.archive.fields[at] for at in np.flatnonzero((starts < batch.stop) & (stops > batch.start))]
            part = parts and parts.absolute() / f"part-{number:05}.parquet"
            yield _Task(table.iloc[self.order[batch]], self.fixes[batch], fields, part)


def _extract(
    shared: tuple[Levels, GridInput, dict | None], task: _Task
) -> tuple[pd.DataFrame | None, pd.DataFrame, Counter]:
    levels, settings, metadata = shared
    samples = Samples(task.fixes, levels, settings.reanalysis)
    samples.fill(task.fields, max_age(settings))
    names, _, _, values = zip(*columns(samples), strict=True)
    table = task.table.join(pd.DataFrame(np.array(values, np.float32).T, task.table.index, names))
    if task.part:
        write_parquet(table.sort_index(), task.part, metadata)
    return None if task.part else table, origins_of(samples).set_axis(table.index), count_gaps(samples)
