"""Reading the grids around some fixes, and reducing them to a few numbers for each level."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import islice
from typing import Self

import numpy as np
from scipy.ndimage import map_coordinates

from eyewall.factors.reanalysis import subtropical
from eyewall.factors.reanalysis.choice import Share, choose
from eyewall.factors.reanalysis.stencils import AREAS, FLOWS, disc_stencils, point_stencils, storm_stencils
from eyewall.formats.grids.archive import Levels
from eyewall.formats.grids.field import HOUR, Field
from eyewall.formats.grids.grid import Grid, Window
from eyewall.settings.factors import Reanalysis

_FOR_POTENTIAL = ("temperature", "specific_humidity", "relative_humidity", "slp")


@dataclass(frozen=True)
class Fixes:
    """Sorted by time. `ahead_lat` and `ahead_lon` have a column for each of the settings' `ahead_hours`."""

    time: np.ndarray
    lat: np.ndarray
    lon: np.ndarray
    wind: np.ndarray
    ahead_lat: np.ndarray
    ahead_lon: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))


class Samples:
    """Arrays by quantity, each by fix, level and part; and the age and source of the oldest field behind each fix."""

    def __init__(self, fixes: Fixes, levels: Levels, settings: Reanalysis) -> None:
        self.fixes, self.levels, self.settings = fixes, levels, settings
        count = len(fixes.time)

        def blank(names: Sequence[str], parts: int, missing: complex = np.nan) -> dict[str, np.ndarray]:
            return {name: np.full((count, len(levels[name]), parts), missing) for name in names if name in levels}

        self.means = blank(list(levels), AREAS)
        self.flows = blank(["u", "v"], FLOWS, complex(np.nan, np.nan))
        self.ahead = blank(["sst", *_FOR_POTENTIAL] if "sst" in levels else [], len(settings.ahead_hours))
        self.high = np.full((count, *subtropical.SHAPE), np.nan)
        self.age_hours = {name: np.full(count, np.nan) for name in levels}
        self.source = {name: np.full(count, None) for name in levels}

    def fill(self, archive: Sequence[Field], max_age: np.timedelta64) -> None:
        """Work through the fixes in batches, so that memory holds only one batch's windows."""
        by_quantity = defaultdict(list)
        for field in archive:
            by_quantity[field.quantity].append(field)
        finest = min((field.grid.spacing for field in archive), default=1)
        size = int(np.clip(1024 * (finest * 800 / self.settings.outer_km) ** 2, 8, 256))
        for batch in day_batches(self.fixes.time, size):
            fixes = self.fixes[batch]
            placed = _Placed(fixes, self.settings)
            for name, offered in by_quantity.items():
                where = fixes.time, fixes.lat, fixes.lon
                for share in choose(offered, self.levels[name], where, max_age, self.settings.outer_km):
                    self._read(share, placed, batch.start)
                    self._note_age(share, batch.start)

    def _read(self, share: Share, placed: _Placed, first: int) -> None:
        field, name, store = share.field, share.field.quantity, share.field.store
        high = field.levels.index(subtropical.LEVEL) if name == "height" and subtropical.LEVEL in field.levels else None
        kinds = ["storm"] + ["ahead"] * (name in self.ahead) + ["high"] * (high is not None)
        stencils = {kind: placed.stencils(field.grid, kind, share.fixes) for kind in kinds}
        steps = field.steps[share.entries].tolist()
        windows = [
            Window(step, *stencil[0])
            for kind in kinds
            for step, of_fix in zip(steps, stencils[kind], strict=True)
            for stencil in of_fix
        ]
        cuts = iter(store.read(field, windows))

        def values() -> np.ndarray:
            return store.decode(next(cuts)).reshape(len(field.levels), -1)

        def keep(target: np.ndarray, found: Sequence) -> None:
            cells = np.ix_(share.fixes + first, share.levels)
            target[cells] = np.where(share.chosen[..., None], found, target[cells])

        means, flows = [], []
        for (stencil,) in stencils["storm"]:
            around = values()
            means.append(stencil.means(around, AREAS))
            if name in self.flows:
                flows.append(stencil.flows(around))
        keep(self.means[name], means)
        if flows:
            keep(self.flows[name], flows)
        if name in self.ahead and self.settings.ahead_hours:
            keep(self.ahead[name], [np.hstack([s.means(values(), 1) for s in discs]) for discs in stencils["ahead"]])
        if high is not None:
            for fix, chosen, ((_, rows, columns),) in zip(share.fixes, share.chosen, stencils["high"], strict=True):
                heights = store.decode(next(cuts)[high])
                if chosen[high] and not np.isnan(rows + columns).any():
                    self.high[fix + first].flat = map_coordinates(heights, [rows, columns], order=1, mode="nearest")

    def _note_age(self, share: Share, first: int) -> None:
        rows, name = share.fixes + first, share.field.quantity
        age = (self.fixes.time[rows] - share.field.timing.known[share.entries]) / HOUR
        older = ~(age <= self.age_hours[name][rows])
        self.age_hours[name][rows[older]] = age[older]
        self.source[name][rows[older]] = share.field.source


class _Placed:
    """A batch's stencils, each made when a field on its grid first needs it."""

    def __init__(self, fixes: Fixes, settings: Reanalysis) -> None:
        self.fixes, self.settings = fixes, settings
        self.made: dict[tuple, dict[int, list]] = defaultdict(dict)

    def stencils(self, grid: Grid, kind: str, rows: np.ndarray) -> list[list]:
        made = self.made[grid.key, kind]
        if new := [row for row in rows.tolist() if row not in made]:
            fixes = self.fixes[np.array(new)]
            if kind == "ahead":
                stencils: list = disc_stencils(grid, fixes.ahead_lat.ravel(), fixes.ahead_lon.ravel(), self.settings)
            elif kind == "high":
                stencils = point_stencils(grid, *subtropical.lattice(fixes.lat, fixes.lon))
            else:
                stencils = storm_stencils(grid, fixes.lat, fixes.lon, self.settings)
            each, stream = len(stencils) // len(new), iter(stencils)
            made.update({row: list(islice(stream, each)) for row in new})
        return [made[row] for row in rows.tolist()]


def day_batches(times: np.ndarray, size: int) -> Iterator[slice]:
    """Runs of at most `size` sorted times. Cuts fall between days, or else times, so that a slab is read once."""
    days, start = times.astype("datetime64[D]"), 0
    while start + size < len(times):
        cuts = (int(np.searchsorted(key, key[start + size])) for key in (days, times))
        stop = next((cut for cut in cuts if cut > start), start + size)
        yield slice(start, stop)
        start = stop
    yield slice(start, len(times))
