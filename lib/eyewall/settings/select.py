"""Settings of `eyewall select`."""

from pathlib import Path

from pydantic import Field

from eyewall.settings.base import CommandSettings, Names
from eyewall.settings.selection import DEFAULT_METHOD, METHOD_HELP, Method, Resamples, SelectionSettings


class SelectSettings(CommandSettings):
    """`eyewall select`."""

    out: Path = Field(Path("out/select"), description="folder for the results")
    table: Path = Field(description="a CSV, xlsx or Parquet table")
    target: Names = Field(min_length=1, description="the column or columns to explain")
    ignore: Names = Field([], description="columns that are neither factors nor targets")
    allow: Names = Field([], description="factors to keep although they seem to give a target away")
    group: str | None = Field(None, description="column whose rows are held out together; by default the storm's id")
    method: Method = Field(DEFAULT_METHOD, description=METHOD_HELP)
    count: int | None = Field(None, ge=1, description="factors to select; by default the paper's (N / log10 N)^0.8")
    resamples: Resamples = 0
    selection: SelectionSettings = SelectionSettings()
