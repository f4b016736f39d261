"""Settings for reading tracks."""

from pathlib import Path

from pydantic import Field

from eyewall.settings.base import CommandSettings, Paths


class TrackInput(CommandSettings):
    """The options of every command that reads tracks."""

    tracks: Paths = Field([], description="track files, folders or globs; without any, the built-in IBTrACS")


class TracksSettings(TrackInput):
    """`eyewall tracks`."""

    out: Path = Field(Path("out/tracks"), description="folder for the results")
