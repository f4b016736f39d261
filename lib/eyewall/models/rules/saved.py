"""Rules that apply to storm records, and their file."""

import json
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from eyewall.errors import InputError
from eyewall.manifest import checked_manifest
from eyewall.models.rules.book import Rulebook
from eyewall.models.rules.outcome import Outcome
from eyewall.models.rules.predictors import with_potential
from eyewall.models.rules.windows import Windows
from eyewall.tables import FIX_KEY, FORMAT_VERSION

FILE = "models/rules.json"


@dataclass(frozen=True)
class IntensityRules:
    outcome: Outcome
    book: Rulebook

    @property
    def columns(self) -> list[str]:
        """What records need beside `storm_id` and `time`: the wind, and the predictors that some rule names."""
        used = np.unique(self.book.rules.antecedents[self.book.rules.antecedents >= 0] // 3)
        return list(dict.fromkeys([self.outcome.wind, *(self.book.items.predictors[feature] for feature in used)]))

    def predict(self, records: pd.DataFrame) -> pd.DataFrame:
        """A prediction from each record that has another 6 h before it. Columns and units are those of training."""
        records = with_potential(records)
        if missing := [name for name in FIX_KEY + self.columns if name not in records]:
            names = ", ".join("POT or VMPI" if name == "POT" else name for name in missing)
            raise InputError(f"the rules need columns that the records lack: {names}")
        times = pd.to_datetime(records["time"], utc=True).dt.tz_localize(None).dt.as_unit("us")
        needed = list(dict.fromkeys(FIX_KEY + self.columns + self.book.items.predictors))
        records = records.reindex(columns=needed).assign(time=times).dropna(subset=FIX_KEY).drop_duplicates(FIX_KEY)
        return self.predictions(Windows.of(records.sort_values(FIX_KEY), self.outcome.wind))

    def predictions(self, windows: Windows) -> pd.DataFrame:
        """`observed` is null where it is not known, and `rule` and `confidence` where the fallback answered."""
        predicted, fired = self.book.apply(windows.features(self.book.items.predictors, self.book.items.trends))
        names = np.array([*self.outcome.names, None])
        return windows.keys.assign(
            observed=names[self.outcome.classify(windows.change(self.outcome.lead))],
            predicted=names[predicted],
            rule=pd.arrays.IntegerArray(fired + 1, fired < 0),
            confidence=np.append(self.book.rules.confidence, np.nan)[fired],
        )

    def save(self, path: Path) -> None:
        stored = {
            "format_version": FORMAT_VERSION,
            "outcome": asdict(self.outcome),
            **self.book.to_json(self.outcome.names),
        }
        path.write_text(json.dumps(stored, ensure_ascii=False) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, run_dir: str | PathLike[str]) -> Self:
        """The rules in a result folder of `eyewall rules`."""
        checked_manifest(Path(run_dir), "rules")
        stored = json.loads(Path(run_dir, FILE).read_bytes())
        outcome = Outcome(**stored["outcome"])
        return cls(outcome, Rulebook.from_json(stored, outcome.names))
