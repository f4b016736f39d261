"""The rows on which factors are selected."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.selection.matrix import Matrix, StoredMatrix
from eyewall.selection.screening import Screened, scale, screen, unusable
from eyewall.tables import read_parquet

_VALUES_PER_FILE = 10_000_000


@dataclass(frozen=True)
class Windows:
    """The elimination's own task, where it differs from the rest: from the factors of several rows to a label."""

    rows: np.ndarray  # windows by steps, as positions in the user's table
    labels: np.ndarray  # windows by targets


@dataclass(frozen=True)
class Sample:
    """Scaled factors and targets, one variable a row. Rows are shuffled, so that any run of them is a random sample."""

    names: list[str]
    factors: Matrix
    targets: np.ndarray
    groups: np.ndarray
    positions: np.ndarray  # of each row in the user's table
    left_out: dict[str, str]
    context: np.ndarray  # what the user's model knows anyway, which `hsic-res` does not reward a factor for repeating

    @property
    def usable(self) -> np.ndarray:
        """The factors that screening passed, by name, which is the order in which ties are broken."""
        kept = [index for index, name in enumerate(self.names) if name not in self.left_out]
        return np.array(sorted(kept, key=self.names.__getitem__), int)


def sample_table(
    factors: pd.DataFrame,
    targets: np.ndarray,
    groups: np.ndarray | None = None,
    scaling: str = "standard",
    seed: int = 0,
    context: pd.DataFrame | None = None,
) -> Sample:
    """`targets` is rows by targets, and rows that lack one are left out. Without groups, each row is its own."""
    rows, scaled_targets, codes = _arrange(targets, groups, scaling, seed)
    names = [str(name) for name in factors.columns]
    scaled, found = screen(factors, rows, scaling, np.float64)
    known = scaled[:0] if context is None else screen(context, rows, "standard", np.float64)[0]
    return Sample(names, scaled, scaled_targets, codes, rows, unusable(names, found), known)


def sample_parquet(
    path: Path,
    names: Sequence[str],
    targets: np.ndarray,
    groups: np.ndarray | None,
    scaling: str,
    seed: int,
    scratch: Path,
    pool: Pool,
) -> Sample:
    """`sample_table` for a large file: tasks read a few columns each and write them, scaled, to `scratch`."""
    rows, scaled_targets, codes = _arrange(targets, groups, scaling, seed)
    per_file = max(_VALUES_PER_FILE // len(targets), 1)
    items = [(names[at : at + per_file], scratch / f"factors-{at}.npy") for at in range(0, len(names), per_file)]
    found = pool.map(_stage_columns, (path.resolve(), rows, scaling), items, "Reading the factors")
    stored = StoredMatrix([file for _, file in items], per_file)
    left_out = unusable(names, [column for part in found for column in part])
    return Sample(list(names), stored, scaled_targets, codes, rows, left_out, scaled_targets[:0])


def _stage_columns(shared: tuple[Path, np.ndarray, str], item: tuple[Sequence[str], Path]) -> list[Screened]:
    (path, rows, scaling), (names, file) = shared, item
    scaled, found = screen(read_parquet(path, list(names), threads=False), rows, scaling, np.float32)
    np.save(file, scaled)
    return found


def _arrange(
    targets: np.ndarray, groups: np.ndarray | None, scaling: str, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(np.isfinite(targets).all(axis=1)))
    if len(rows) < 2:
        raise InputError(f"only {len(rows)} sample(s) have every target, which is too few to select factors on")
    codes = np.arange(len(rows)) if groups is None else pd.factorize(groups[rows], use_na_sentinel=False)[0]
    return rows, np.array([scale(target, scaling) for target in targets[rows].astype(float).T]), codes


def hold_out(groups: np.ndarray, share: float, seed: int) -> np.ndarray:
    """True for the rows of a random share of the groups. A lone group is split by rows."""
    distinct, codes = np.unique(groups, return_inverse=True)
    if len(distinct) < 2:
        codes = distinct = np.arange(len(groups))
    count = min(max(round(share * len(distinct)), 1), len(distinct) - 1)
    return np.random.default_rng(seed).permutation(len(distinct))[codes] < count
