"""Finished stages, kept so that running a command again goes on where it stopped."""

import hashlib
import json
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from eyewall.shipping import pack
from eyewall.tables import read_parquet


class Stages:
    """A stage is kept under a digest of our code and of all that the caller says it depends on."""

    def __init__(self, root: Path, inputs: dict[str, str], libraries: dict[str, str]) -> None:
        self._root, self._inputs, self._libraries = root, inputs, libraries
        self._used: set[Path] = set()
        self.resumed: list[str] = []

    def place(self, name: str, settings: Any) -> Path:
        """Where the state of a stage belongs, given these settings and the inputs recorded so far."""
        described = json.dumps([settings, [*self._inputs.items()], self._libraries, code_digest()])
        path = self._root / f"{name}-{hashlib.sha256(described.encode()).hexdigest()[:24]}"
        self._used.add(path)
        return path

    def folder(self, name: str, settings: Any, build: Callable[[Path], object]) -> Path:
        """The folder that `build` fills, now or in an earlier run. It exists only once it is whole."""
        path = self.place(name, settings)
        if path.exists():
            self.resumed.append(name)
        else:
            partial = path.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            try:
                build(partial)
                partial.rename(path)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
        return path

    def tables(
        self, name: str, settings: Any, compute: Callable[[], dict[str, pd.DataFrame]]
    ) -> dict[str, pd.DataFrame]:
        """The tables that `compute` returns, now or in an earlier run."""

        def build(folder: Path) -> None:
            for number, (title, table) in enumerate(compute().items()):
                table.to_parquet(folder / f"{number:03}-{title}.parquet")

        return {path.stem[4:]: read_parquet(path) for path in sorted(self.folder(name, settings, build).iterdir())}

    def checkpoints(self, name: str, settings: Any) -> Path:
        """A folder in which a long search keeps its latest state."""
        path = self.place(f"{name} checkpoints", settings)
        path.mkdir(parents=True, exist_ok=True)
        return path

    def prune(self) -> None:
        """Forget the stages of other inputs and settings."""
        for path in set(self._root.glob("*")) - self._used:
            shutil.rmtree(path)


@cache
def code_digest() -> str:
    return hashlib.sha256(b"".join(pack().values())).hexdigest()
