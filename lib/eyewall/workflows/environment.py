"""Reading the environmental factors that a command was given, from tables and from grids."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eyewall.compute.pool import Pool
from eyewall.errors import InputError
from eyewall.factors.history import History
from eyewall.factors.join import MATCH_RADIUS_KM, join_factors
from eyewall.folder import ResultFolder
from eyewall.formats.factor_table import read_factor_table
from eyewall.formats.paths import expand_paths
from eyewall.selection.screening import as_numbers
from eyewall.settings.base import unknown
from eyewall.settings.run import FactorInput
from eyewall.workflows.factors import GridFactors, grid_factors


@dataclass(frozen=True)
class Environment:
    """`factors` holds numbers only, for the fixes that have any, under their index in the history."""

    factors: pd.DataFrame
    left_out: dict[str, str]
    notes: list[str]
    grids: GridFactors | None

    @property
    def from_grids(self) -> list[str]:
        return list(self.grids.catalogue["name"]) if self.grids else []

    @property
    def grid_sources(self) -> list[str]:
        return sorted(self.grids.origins["source"].dropna().unique()) if self.grids else []

    def checked(self, ignore: list[str], allow: list[str]) -> Environment:
        """Without the ignored factors, if all these names are known and something is left."""
        if not len(self.factors) and len(self.factors.columns):
            cause = (
                f"no factor matches a fix, by storm and time or by time and position within {MATCH_RADIUS_KM:.0f} km"
            )
            raise InputError(f"{cause}; times must be UTC")
        names = [*self.factors, *self.left_out]
        for name in sorted({*ignore, *allow}.difference(names)):
            raise InputError(unknown("factor", name, names))
        factors = self.factors.drop(columns=ignore, errors="ignore").dropna(how="all")
        if factors.empty:
            raise InputError("the factors hold no numeric column with a value at any fix, beyond those of the tracks")
        return replace(self, factors=factors)


def read_environment(
    history: History, settings: FactorInput, taken: Collection[str], pool: Pool, folder: ResultFolder
) -> Environment:
    """`taken` are the names of the factors that eyewall computes from the tracks."""
    files = expand_paths(settings.factors)
    folder.record_inputs(files)
    tables = [read_factor_table(file, settings.encoding) for file in files]
    grids = grid_factors(history, settings, pool, folder) if settings.grids else None
    joined, notes = join_factors(history.fixes, tables + ([grids.table] if grids else []))
    columns, left_out = {}, {}
    for name, column in joined.items():
        values = as_numbers(column)
        if name in taken or values is None:
            left_out[name] = "eyewall computes it from the tracks" if name in taken else "not numeric"
        else:
            columns[str(name)] = np.clip(values, -1e37, 1e37)
    factors = pd.DataFrame(columns, joined.index, dtype=np.float32).dropna(how="all")
    return Environment(factors, left_out, notes, grids)
