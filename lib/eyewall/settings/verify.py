"""Settings of `eyewall verify`."""

from pathlib import Path

from pydantic import Field

from eyewall.settings.base import Names, Paths
from eyewall.settings.run import Leads, Units
from eyewall.settings.tracks import TrackInput


class VerifySettings(TrackInput):
    """`eyewall verify`."""

    out: Path = Field(Path("out/verify"), description="folder for the results")
    forecasts: Paths = Field(min_length=1, description="a-decks, result folders or tables of forecasts")
    tracks: Paths = Field(min_length=1, description="best tracks: files, folders or globs")
    models: Names = Field([], description="models to compare; by default as many as share enough cases")
    baseline: str | None = Field(None, description="model against which skill is measured; by default OCD5 or cliper")
    late: Names = Field([], description="models that arrive a cycle late, to be shifted by 6 h")
    leads: Leads = Field([12, 24, 36, 48, 72, 96, 120], description="hours ahead")
    units: Units = "metric"
