"""Settings for computing factors from gridded analyses."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from eyewall.settings.base import Paths, Section, split_commas
from eyewall.settings.tracks import TrackInput

_Ascending = Annotated[
    list[Annotated[int, Field(gt=0, le=1100)]],
    BeforeValidator(split_commas),
    AfterValidator(lambda values: sorted(set(values))),
]


class Reanalysis(Section):
    """What a factor from grids means. A forecast must use the values that its models were trained with."""

    inner_km: float = Field(default=200, ge=25, description="radius of the inner disc")
    outer_km: float = Field(default=800, le=2000, description="outer radius of the ring around the disc")
    levels: _Ascending = Field(
        default=[], description="pressure levels to use, in hPa; without any, all that are present"
    )
    ahead_hours: _Ascending = Field(default=[12, 24, 48, 72], description="hours along the extrapolated track")
    time_means: Literal["auto", "daily", "monthly", "none"] = Field(
        default="auto", description="what NetCDF steps a day or more apart are, where the file does not say"
    )

    @model_validator(mode="after")
    def _ring_has_width(self) -> Self:
        if self.outer_km <= self.inner_km:
            raise ValueError("outer_km must exceed inner_km")
        return self


class GridInput(TrackInput):
    """The options of every command that computes factors from grids."""

    grids: Paths = Field([], description="NetCDF or GRIB analyses: files, folders or globs")
    grid_age_hours: float = Field(
        0, ge=0, le=24 * 366, description="accept grids up to this old; an analysis under 6 h old is always accepted"
    )
    reanalysis: Reanalysis = Reanalysis()


class FactorsSettings(GridInput):
    """`eyewall factors`."""

    out: Path = Field(Path("out/factors"), description="folder for the results")
