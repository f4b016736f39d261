"""The table of commands."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Command:
    """Command X is the function `X` of `workflows/X.py`, with the class `XSettings` of `settings/X.py`."""

    name: str
    help: str
    positional: tuple[str, ...] = ()

    def settings(self) -> Any:
        return resolve_name(f"eyewall.settings.{self.name}:{self.name.capitalize()}Settings")

    def workflow(self) -> Any:
        return resolve_name(f"eyewall.workflows.{self.name}:{self.name}")


COMMANDS = [
    Command("run", "select factors, train, forecast the test seasons and score the forecasts"),
    Command("forecast", "apply a saved run to live storms, new records or a newer buoy file", ("run_dir", "tracks")),
    Command("verify", "score forecasts, ours or anyone's, against best tracks", ("forecasts",)),
    Command("tracks", "read track files into one table", ("tracks",)),
    Command("factors", "compute the factors of every fix, from its track and from reanalysis"),
    Command("select", "find the columns of a table that explain its targets", ("table",)),
    Command("compare", "compare the selectors on tracks and factors"),
    Command("buoy", "find what drives a buoy series, and forecast it", ("file",)),
    Command("rules", "mine readable rules for intensity change", ("tables",)),
]
