"""Settings for reading tracks."""

import re
from datetime import timedelta, timezone, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from eyewall.settings.base import CommandSettings, Names, Paths, known_name, split_commas

AGENCIES = ["USA", "TOKYO", "CMA", "HKO", "KMA", "NEWDELHI", "REUNION", "BOM", "NADI", "WELLINGTON"]
_AGENCY_ALIASES = {"JTWC": "USA", "NHC": "USA", "JMA": "TOKYO", "IMD": "NEWDELHI"}
BASINS = {basin: [basin] for basin in ["NA", "EP", "WP", "NI", "SI", "SP", "SA"]}
BASINS |= {"AL": ["NA"], "CP": ["EP"], "IO": ["NI"], "SH": ["SI", "SP"], "ALL": list(BASINS)}
COLUMN_ROLES = [
    *["storm_id", "name", "basin", "season", "lat", "lon", "wind", "pressure", "status"],
    *["time", "date", "year", "month", "day", "hour", "minute"],
]
WIND_UNITS = {
    **dict.fromkeys(["m/s", "ms", "mps", "ms-1", "ms^-1", "m/sec", "米/秒", "米每秒"], "m/s"),
    **dict.fromkeys(["kt", "kts", "kn", "knot", "knots", "节"], "kt"),
    **dict.fromkeys(["km/h", "kmh", "kph", "kmph", "kmh-1", "km/hr", "公里/小时", "千米/小时"], "km/h"),
    "mph": "mph",
}


def time_zone(name: str) -> tzinfo:
    """The zone written as `UTC`, `UTC+8`, `-03:30` or `Asia/Shanghai`."""
    offset = re.fullmatch(r"(?:UTC|GMT|Z)|(?:UTC|GMT)? ?([+-]?)(0?\d|1[0-4])(?::?([0-5]\d))?", name.strip().upper())
    if offset:
        span = timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0))
        return timezone(-span if offset[1] == "-" else span)
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise ValueError(f"{name!r} is not a time zone such as UTC, UTC+8 or Asia/Shanghai") from None


WindUnit = Annotated[str, AfterValidator(lambda unit: WIND_UNITS[known_name("wind unit", unit, WIND_UNITS)])]


def _column_mapping(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    pairs = [str(pair).partition("=") for pair in split_commas(value)]
    if not all(role and column for role, _, column in pairs):
        raise ValueError("write each as ROLE=COLUMN, such as wind=speed")
    return {role.strip(): column.strip() for role, _, column in pairs}


class TrackInput(CommandSettings):
    """The options of every command that reads tracks."""

    tracks: Paths = Field([], description="track files, folders or globs; without any, the built-in IBTrACS")
    basin: Names = Field(
        [], description="keep storms that form in NA, EP, WP, NI, SI, SP, SA or all (default: all; built-in tracks: WP)"
    )
    agency: str = Field("USA", description=f"whose values to take from IBTrACS: {', '.join(AGENCIES)}")
    columns: Annotated[dict[str, str], BeforeValidator(_column_mapping)] = Field(
        {}, description=f"a track table's columns as ROLE=COLUMN; the roles are {', '.join(COLUMN_ROLES)}"
    )
    wind_unit: WindUnit | None = Field(None, description="m/s, kt, km/h or mph, for a track table that does not say")
    wind_averaging: Annotated[
        Literal[1, 2, 3, 10] | None, BeforeValidator(lambda value: int(value) if isinstance(value, str) else value)
    ] = Field(None, description="minutes over which a track table's winds are averaged: 1, 2, 3 or 10")
    coordinate_scale: float = Field(
        1, ge=1e-6, le=1e6, description="degrees per unit of a track table's positions: 0.1 for tenths"
    )
    time_zone: Annotated[str | None, BeforeValidator(lambda value: str(value) if isinstance(value, int) else value)] = (
        Field(None, description="zone of a track table's unmarked times, such as UTC, UTC+8 or Asia/Shanghai")
    )
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(
        None, description="dmy, mdy or ymd, for a track table with dates like 01/02/2024"
    )
    grades: Literal["cma", "jma"] | None = Field(None, description="cma or jma, for a track table's numbered grades")

    @field_validator("basin")
    @classmethod
    def _known_basins(cls, names: list[str]) -> list[str]:
        return sorted({basin for name in names for basin in BASINS[known_name("basin", name, BASINS)]})

    @field_validator("agency")
    @classmethod
    def _known_agency(cls, name: str) -> str:
        name = known_name("agency", name, [*AGENCIES, *_AGENCY_ALIASES])
        return _AGENCY_ALIASES.get(name, name)

    @field_validator("columns")
    @classmethod
    def _known_roles(cls, columns: dict[str, str]) -> dict[str, str]:
        return {known_name("role", role, COLUMN_ROLES): column for role, column in columns.items()}

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is not None:
            time_zone(name)
        return name


class TracksSettings(TrackInput):
    """`eyewall tracks`."""

    out: Path = Field(Path("out/tracks"), description="folder for the results")
