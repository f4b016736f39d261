"""A buoy model's file: plain arrays, one of which is JSON that describes the rest."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import TypeAdapter

from eyewall.manifest import checked_manifest
from eyewall.models.buoy.ensemble import Ensemble
from eyewall.settings.buoy import Cleaning, step_text
from eyewall.tables import FORMAT_VERSION

FILE = "models/buoy.npz"


@dataclass(frozen=True)
class BuoyModel:
    """The stack, with how its file was read and what its user asked of a forecast."""

    ensemble: Ensemble
    cleaning: Cleaning
    utc_minutes: int | None
    interval: float
    bloom_level: float | None

    @property
    def metadata(self) -> dict[str, object]:
        """What a table of its forecasts needs in order to be understood."""
        facts = {"target": self.ensemble.target, "step": step_text(self.ensemble.step), "utc_minutes": self.utc_minutes}
        return {**facts, "interval": self.interval, "bloom_level": self.bloom_level}

    def save(self, path: Path) -> None:
        bare = replace(self, ensemble=replace(self.ensemble, learned={}))
        described = {"format_version": FORMAT_VERSION, **TypeAdapter(type(self)).dump_python(bare, mode="json")}
        np.savez_compressed(path, description=json.dumps(described), **self.ensemble.learned)

    @classmethod
    def load(cls, run_dir: Path) -> Self:
        """The model in a result folder of `eyewall buoy`."""
        checked_manifest(run_dir, "buoy")
        with np.load(run_dir / FILE) as stored:
            learned = dict(stored)
        bare = TypeAdapter(cls).validate_python(json.loads(learned.pop("description").item()))
        return replace(bare, ensemble=replace(bare.ensemble, learned=learned))
