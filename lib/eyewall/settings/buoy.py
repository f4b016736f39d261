"""Settings of `eyewall buoy`."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, NaiveDatetime, model_validator

from eyewall.settings.base import CommandSettings, Names, Section, split_commas
from eyewall.settings.selection import Method, SelectionSettings

DEFAULT_LEADS = (1, 6, 24)
_MINUTES = {"min": 1, "h": 60, "d": 1440}


def parse_step(text: str) -> timedelta:
    found = re.fullmatch(r"(\d{0,4}) ?(min|h|d)(?:ute|our|r|ay)?s?", text.strip().lower())
    minutes = int(found[1] or 1) * _MINUTES[found[2]] if found else 0
    if not minutes or (1440 % minutes and minutes % 1440) or minutes > 31 * 1440:
        raise ValueError(f"{text!r} is not an even part of a day, or up to 31 whole days, such as 20min, 1h or 1d")
    return timedelta(minutes=minutes)


def step_text(step: timedelta) -> str:
    minutes = step // timedelta(minutes=1)
    return next(f"{minutes // size} {unit}" for unit, size in reversed(_MINUTES.items()) if minutes % size == 0)


def _as_text(value: Any) -> Any:
    return [str(part) for part in split_commas(value)]


Step = Annotated[str, AfterValidator(lambda text: parse_step(text) and text)]
Leads = Annotated[
    list[Annotated[int, Field(gt=0, le=2400)]],
    Field(max_length=72),
    BeforeValidator(split_commas),
    AfterValidator(lambda leads: sorted(set(leads))),
]


class LstmSettings(Section):
    """The recurrent base model."""

    units: int = Field(24, ge=1, le=512, description="size of the state")
    patch: int = Field(4, ge=1, description="steps that the LSTM reads at once")
    updates: int = Field(1000, ge=1, le=100_000, description="batches of training, at most")
    epochs: int = Field(16, ge=1, description="passes over the rows, at most")
    batch_rows: int = Field(128, ge=1, le=1024, description="rows in a batch")
    rate: float = Field(0.005, gt=0, le=1, description="the highest learning rate")


class SvrSettings(Section):
    """The multi-kernel base model."""

    c: float = Field(1.0, gt=0, description="cost of an error")
    epsilon: float = Field(0.05, ge=0, description="errors up to this share of the mean change cost nothing")
    landmarks: int = Field(96, ge=1, le=2048, description="rows that stand for all the others in a Gaussian kernel")


class StackSettings(Section):
    """What the base models see, and how they are combined."""

    window: int = Field(48, ge=2, le=1000, description="steps of history")
    folds: int = Field(3, ge=1, le=20, description="blocks of the training period that are forecast to teach the MLP")
    hidden: int = Field(4, ge=1, le=256, description="hidden units of the MLP")
    lstm: LstmSettings = LstmSettings()
    svr: SvrSettings = SvrSettings()


class Cleaning(Section):
    """How a logger's file is read. A saved model reads newer files in the same way."""

    time: str | None = Field(None, description="the column of times, if its name does not tell")
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(None, description="dmy, mdy or ymd, for 01/02/2024")
    start: NaiveDatetime | None = Field(None, description="leave out rows before this time")
    end: NaiveDatetime | None = Field(None, description="leave out rows from this time on")
    missing: Annotated[list[str], BeforeValidator(_as_text)] = Field([], description="more codes for a missing value")
    decimals: int | None = Field(None, ge=0, le=9, description="values with more decimals were filled in: drop them")


class BuoySettings(Cleaning, CommandSettings):
    """`eyewall buoy`."""

    out: Path = Field(Path("out/buoy"), description="folder for the results")
    file: Path | None = Field(None, description="a CSV, TOA5, xlsx or Parquet file, or a folder or glob of them")
    target: str | None = Field(None, description="the column to forecast")
    leads: Leads = Field([], description="hours ahead; by default 1,6,24, rounded up to whole steps")
    step: Step | None = Field(None, description="such as 20min or 1d; by default 1h, or the file's own if longer")
    method: Method = Field("crqa", description="how to select the drivers")
    count: int | None = Field(None, ge=1, description="drivers to keep; by default half")
    ignore: Names = Field([], description="columns to leave out")
    allow: Names = Field([], description="columns to keep although they look like a counter or a copy of the target")
    test_share: float = Field(0.3, gt=0, le=0.9, description="the last part of the time span, which is only scored")
    interval: float = Field(0.9, gt=0, lt=1, description="the chance that a forecast's interval holds the value")
    bloom_level: float | None = Field(None, description="give the chance that the target passes this level")
    selection: SelectionSettings = SelectionSettings()
    stack: StackSettings = StackSettings()

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if self.file is None:
            raise ValueError("name a logger file")
        if self.start and self.end and self.start >= self.end:
            raise ValueError(f"start ({self.start}) must be before end ({self.end})")
        return self
