"""A buoy model's file: plain arrays, one of which is JSON that describes the rest."""

import json
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import TypeAdapter

from eyewall.errors import InputError
from eyewall.folder import read_manifest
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
        if (command := read_manifest(run_dir).get("command")) != "buoy":
            raise InputError(f"holds the result of `eyewall {command}`, not a buoy model", run_dir)
        try:
            with (run_dir / FILE).open("rb") as file:
                learned = dict(np.load(file, allow_pickle=False))
            described = json.loads(learned.pop("description").item())
            if described["format_version"] > FORMAT_VERSION:
                raise ValueError("written by a later release")
            bare = TypeAdapter(cls).validate_python(described)
        except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(
                f"the saved model cannot be read ({type(error).__name__}: {error})", run_dir / FILE
            ) from None
        return replace(bare, ensemble=replace(bare.ensemble, learned=learned))
