"""Settings of `eyewall compare`."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from eyewall.settings.base import Section, split_commas
from eyewall.settings.run import StudySettings
from eyewall.settings.selection import DEFAULT_METHOD, METHODS, Method, Resamples


class PaperProtocol(Section):
    """The paper's sample. It gives neither which fixes it took nor the elimination's window, so those are assumed."""

    seasons: tuple[int, int] = Field((1990, 2018), description="first and last season")
    months: tuple[int, int] = Field((7, 10), description="first and last month")
    samples: int = Field(3428, ge=50, description="fixes drawn at random")
    test_share: float = Field(0.3, gt=0, lt=1, description="share of those fixes, at random, that is scored")
    steps: int = Field(1, ge=1, le=8, description="six-hourly steps of factors from which the elimination predicts")
    steps_ahead: int = Field(1, ge=0, le=20, description="steps after which it predicts the position")


class CompareSettings(StudySettings):
    """`eyewall compare`."""

    out: Path = Field(Path("out/compare"), description="folder for the results")
    protocol: Literal["forecast", "paper"] = Field(
        "forecast", description="forecast: errors on later seasons; paper: the present position of random fixes"
    )
    methods: Annotated[list[Method], BeforeValidator(split_commas)] = Field(
        [*METHODS], description="selectors to compare"
    )
    method: Method = Field(DEFAULT_METHOD, description="the selector against which the others are measured")
    resamples: Resamples = 0
    paper: PaperProtocol = PaperProtocol()

    @model_validator(mode="after")
    def _has_factors(self) -> Self:
        if not (self.factors or self.grids):
            raise ValueError("give --factors or --grids: there is nothing to select from")
        return self
