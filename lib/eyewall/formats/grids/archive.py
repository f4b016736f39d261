"""Indexing a user's files for a set of times. Steps that serve none of them are forgotten at once."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.formats.grids.field import HOUR, Field, Unusable
from eyewall.formats.grids.grib_sections import MESSAGE_START
from eyewall.formats.grids.quantities import QUANTITIES
from eyewall.formats.paths import expand_paths
from eyewall.settings.factors import GridInput, Reanalysis

_GRID_SUFFIX = re.compile(r"\.(nc4?|cdf|grib[12]?|grb[12]?|f\d{3}|anl)(\.(gz|bz2|zip))?$", re.IGNORECASE)
_FILES_PER_TASK = 40  # starting a worker takes as long as indexing about this many
Levels = dict[str, tuple[float, ...]]


@dataclass
class Archive:
    """The fields that serve the times, every level that any file holds, and the files left out by reason."""

    fields: list[Field] = field(default_factory=list)
    held: set[tuple[str, float]] = field(default_factory=set)
    has_means: bool = False
    left_out: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))

    @property
    def levels(self) -> Levels:
        """Each quantity's levels, from the ground up."""
        levels = {name: sorted((hpa for held, hpa in self.held if held == name), reverse=True) for name in QUANTITIES}
        return {name: tuple(found) for name, found in levels.items() if found}

    @property
    def notes(self) -> list[str]:
        return [
            f"Left out of {first.name}{f' and {len(rest):,} more' if rest else ''}: {reason}."
            for reason, (first, *rest) in self.left_out.items()
        ]


def max_age(settings: GridInput) -> np.timedelta64:
    return settings.grid_age_hours * HOUR


def index_archive(settings: GridInput, times: np.ndarray, pool: Pool) -> Archive:
    files = [file.absolute() for file in expand_paths(settings.grids)]
    named = {path.expanduser().absolute() for path in settings.grids}
    runs = pool.split(len(files), 4) if len(files) > _FILES_PER_TASK else [range(len(files))]
    shared = np.unique(times), max_age(settings), settings.reanalysis, named
    archive = Archive()
    for part in pool.map(_index, shared, [files[run.start : run.stop] for run in runs], "indexing grids", True):
        archive.fields += part.fields
        archive.held |= part.held
        archive.has_means |= part.has_means
        for reason, paths in part.left_out.items():
            archive.left_out[reason] += paths
    if not archive.held:
        raise InputError(" ".join(["--grids holds no analyses that give factors.", *archive.notes]))
    # Of equally recent fields the first wins: an analysis before a mean, then the finer grid.
    archive.fields.sort(key=lambda found: (found.timing.kind != "analyses", found.grid.spacing, found.path))
    return archive


def _index(shared: tuple[np.ndarray, np.timedelta64, Reanalysis, set[Path]], files: list[Path]) -> Archive:
    times, age, settings, named = shared
    archive = Archive()
    for path in files:
        found = list(_scan(path, settings, path in named)) or [Unusable("no variable that gives factors")]
        for reason in sorted({str(entry) for entry in found if isinstance(entry, Unusable)}):
            archive.left_out[reason].append(path)
        for whole in (entry.sorted_by_time() for entry in found if isinstance(entry, Field)):
            archive.held |= {(whole.quantity, level) for level in whole.levels}
            archive.has_means |= whole.timing.kind != "analyses"
            entries = np.unique(whole.serving(times[whole.span(times, age)], age))
            if (entries >= 0).any():
                archive.fields.append(whole.take(entries[entries >= 0]))
    return archive


def _scan(path: Path, settings: Reanalysis, named: bool) -> Iterator[Field | Unusable]:
    head = b""
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(1024)
    if head.startswith((b"CDF", b"\x89HDF")):
        from eyewall.formats.grids.netcdf import scan_netcdf

        yield from scan_netcdf(path, settings)
    elif MESSAGE_START.search(head):
        from eyewall.formats.grids.grib import scan_grib

        yield from scan_grib(path, settings)
    elif named or _GRID_SUFFIX.search(path.name):
        if head.startswith((b"PK", b"\x1f\x8b", b"BZh")):
            raise InputError("the file is a compressed archive; unpack it first", path)
        raise InputError("not a NetCDF or GRIB file" if head else "the file is empty", path)
    else:
        yield Unusable("not NetCDF or GRIB")
