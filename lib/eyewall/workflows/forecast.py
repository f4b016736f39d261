"""`eyewall forecast`: apply a saved run."""

from pkgutil import resolve_name

from eyewall.errors import InputError
from eyewall.folder import result_folder
from eyewall.manifest import read_manifest
from eyewall.progress import Progress
from eyewall.settings.forecast import ForecastSettings
from eyewall.summary import Summary

_APPLIERS = {"run": "live:forecast_storms", "rules": "rule_forecast:apply_rules", "buoy": "buoy_forecast:forecast_buoy"}


def forecast(settings: ForecastSettings, progress: Progress | None = None) -> Summary:
    command = read_manifest(settings.run_dir)["command"]
    if command not in _APPLIERS:
        raise InputError(f"holds the result of `eyewall {command}`, which has no model to apply", settings.run_dir)
    with result_folder("forecast", settings) as folder:
        return resolve_name(f"eyewall.workflows.{_APPLIERS[command]}")(settings, folder, progress)
