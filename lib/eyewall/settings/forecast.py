"""Settings of `eyewall forecast`."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from eyewall.settings.base import Names, Paths
from eyewall.settings.run import FactorInput, Units


def _utc(value: Any) -> Any:
    if isinstance(value, str | int):
        text = str(value).strip()
        try:
            value = (
                datetime.strptime(text, "%Y%m%d%H") if re.fullmatch(r"\d{10}", text) else datetime.fromisoformat(text)
            )
        except ValueError:
            raise ValueError(f"{text!r} is not a time such as 2021082700 or 2021-08-27T00:00") from None
    return value.astimezone(UTC).replace(tzinfo=None) if isinstance(value, datetime) and value.tzinfo else value


def _places(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    places = {}
    for text in value if isinstance(value, list) else [value]:
        found = re.fullmatch(r"(.+)=\s*([-+]?[\d.]+)\s*([NS]?)\s*,\s*([-+]?[\d.]+)\s*([EW]?)", str(text).strip(), re.I)
        if not found:
            raise ValueError(f"write {text!r} as NAME=LAT,LON, such as Miami=25.8,-80.2 or Miami=25.8N,80.2W")
        signs = [-1 if letter.upper() in ("S", "W") else 1 for letter in (found[3], found[5])]
        places[found[1].strip()] = (signs[0] * float(found[2]), signs[1] * float(found[4]))
    return places


Place = tuple[Annotated[float, Field(ge=-90, le=90)], Annotated[float, Field(ge=-180, le=360)]]


class ForecastSettings(FactorInput):
    """`eyewall forecast`."""

    out: Path = Field(Path("out/forecast"), description="folder for the results")
    run_dir: Path = Field(description="the result folder of `run`, `rules` or `buoy`")
    tracks: Paths = Field(min_length=1, description="tracks or a-decks; for rules or a buoy model, tables")
    issue_time: Annotated[datetime | None, BeforeValidator(_utc)] = Field(
        None, description="forecast as of this time, in UTC; by default from each active storm's latest fix"
    )
    all_times: bool = Field(False, description="forecast from every six-hourly fix")
    models: Names = Field([], description="models to apply; by default all that the run has")
    real_time: bool = Field(False, description="the tracks are working analyses, not best tracks; a-decks always are")
    grid_age_hours: float = Field(
        6, ge=0, le=24 * 366, description="also accept an analysis that is overdue by this long"
    )
    other_source: bool = Field(False, description="accept grids of another kind than the run was trained on")
    adeck: Path | None = Field(None, description="ATCF file to which the forecasts are added")
    places: Annotated[dict[str, Place], BeforeValidator(_places)] = Field(
        {}, description="places as NAME=LAT,LON, for the chance that the centre passes near them"
    )
    within_km: float = Field(120, gt=0, le=2000, description="how near to a place counts")
    bloom_level: float | None = Field(None, description="for a buoy model: give the chance of passing this level")
    units: Units = "metric"

    @model_validator(mode="after")
    def _one_choice_of_time(self) -> Self:
        if self.issue_time and self.all_times:
            raise ValueError("give --issue-time or --all-times, not both")
        return self
