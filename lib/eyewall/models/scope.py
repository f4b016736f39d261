"""What a run's models were trained on, and so what they may be applied to."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from eyewall.errors import InputError
from eyewall.factors.climatology import Climatology
from eyewall.factors.history import History
from eyewall.formats.storms.basins import basin_of
from eyewall.models.environment import selected_names
from eyewall.models.linear import column_moments
from eyewall.models.preparation import add_climatology, make_samples
from eyewall.models.samples import Samples
from eyewall.tables import FORMAT_VERSION

_FILE = "scope.json"
_FOREIGN_DEVIATIONS = 25  # so far from the training values that it is another unit, not another storm


@dataclass(frozen=True)
class Scope:
    basins: list[str]
    last_season: int
    wind_averaging_minutes: int | None
    selected: dict[str, list[str]]
    grid_sources: list[str]
    typical: dict[str, list[float]]  # each factor's mean and standard deviation
    pressure_by_wind: list[list[float]]  # winds, and the median pressure at each
    format_version: int = FORMAT_VERSION

    @classmethod
    def of(cls, known: Samples, minutes: int | None, selection: pd.DataFrame | None, grid_sources: list[str]) -> Self:
        fixes = known.fixes
        typical: dict[str, list[float]] = {}
        for table in (known.history, *known.environment.values()):
            typical |= dict(zip(table, np.column_stack(column_moments(table.to_numpy(float))).tolist(), strict=True))
        pressures = fixes.dropna(subset="pressure").groupby((fixes["wind"] / 5).round() * 5)["pressure"].median()
        storms = fixes.groupby("storm_id")["basin"].first().value_counts()
        basins = sorted(storms.index[storms >= min(10, storms.max() / 10)])  # a stray storm or two teach nothing
        selected = {} if selection is None else selected_names(selection)
        relation = [pressures.index.tolist(), pressures.tolist()]
        return cls(basins, int(fixes["season"].max()), minutes, selected, grid_sources, typical, relation)

    @property
    def factors(self) -> list[str]:
        return sorted({name for names in self.selected.values() for name in names})

    def covers(self, fixes: pd.DataFrame) -> np.ndarray:
        """Whether each fix's storm formed in a basin of the training storms, or is in one now."""
        covered = fixes["basin"].isin(self.basins).to_numpy().copy()
        places = fixes.loc[~covered, ["lat", "lon"]].to_numpy()
        covered[~covered] = [basin_of(None, lat, lon) in self.basins for lat, lon in places]
        return covered

    def samples(self, fixes: pd.DataFrame, climatology: Climatology, leads: Sequence[int]) -> Samples:
        """Whole storms of a history, ready to forecast from. A fix with no pressure gets the usual one for its wind."""
        if self.pressure_by_wind[0]:
            usual = np.interp(fixes["wind"], self.pressure_by_wind[0], self.pressure_by_wind[1])
            fixes = fixes.assign(pressure=np.where(fixes["pressure"].isna(), usual, fixes["pressure"]))
        samples = add_climatology(make_samples(History(fixes), leads), climatology)
        return replace(samples, fixes=fixes, history=samples.history.set_axis(fixes.index))

    def refuse_foreign(self, factors: pd.DataFrame) -> None:
        """Stop if these factors are not those of the training, by name or by size."""
        if not factors.columns.intersection(self.factors).size:
            wanted = ", ".join(self.factors[:5])
            raise InputError(
                f"none of the run's factors ({wanted}, ...) is among those given; use the run's source, or none"
            )
        for name in factors.columns.intersection(self.factors):
            (mean, spread), values = self.typical[name], factors[name].dropna()
            if len(values) and (values - mean).abs().min() > _FOREIGN_DEVIATIONS * spread:
                found = f"{name} is about {values.median():.4g} here and was about {mean:.4g} in training"
                raise InputError(f"{found}; convert it to the unit of the training table")

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self), ensure_ascii=False), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / _FILE).read_bytes()))
