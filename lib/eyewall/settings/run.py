"""Settings of `eyewall run`."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from eyewall.settings.base import Names, Paths, known_name, split_commas
from eyewall.settings.factors import GridInput
from eyewall.settings.models import AttentionSettings, SvrSettings, TreeSettings
from eyewall.settings.selection import DEFAULT_METHOD, METHOD_HELP, Method, SelectionSettings

MODELS = {  # each one's class under eyewall.models, after those that it builds on
    "persistence": "baselines:Persistence",
    "cliper": "baselines:Cliper",
    "xgboost-history": "boosted:BoostedHistory",
    "xgboost": "correction:Corrected",
    "ga-svr": "svr.model:GaSvr",
    "attention": "attention.model:Attention",
    "consensus": "consensus:Consensus",
}
Leads = Annotated[
    list[Annotated[int, Field(gt=0, le=240, multiple_of=6)]],
    Field(min_length=1),
    BeforeValidator(split_commas),
    AfterValidator(lambda leads: sorted(set(leads))),
]
Units = Annotated[
    Literal["metric", "nautical"], Field(description="metric (km, m/s) or nautical (n mi, kt) in what is shown")
]


class FactorInput(GridInput):
    """The options of every command that takes environmental factors."""

    factors: Paths = Field([], description="tables of factors by storm and time, or by time and position")


class StudySettings(FactorInput):
    """What `run` and `compare` share: the split by season, and the selection of factors."""

    train_from: int | None = Field(None, description="first training season; by default chosen on validation seasons")
    test_from: int | None = Field(None, description="first test season; by default the last five are the test")
    validation_seasons: int = Field(5, ge=1, description="seasons before the test that choose settings")
    count: int = Field(35, ge=1, description="factors to select for track, and for wind")
    selection_lead: int = Field(24, gt=0, multiple_of=6, description="lead whose errors the factors should explain")
    thin_hours: int = Field(12, ge=6, multiple_of=6, description="hours between one storm's fixes during selection")
    ignore: Names = Field([], description="columns of the factor tables to leave out")
    allow: Names = Field([], description="factors to keep although they seem to give the outcome away")
    selection: SelectionSettings = SelectionSettings()
    xgboost: TreeSettings = TreeSettings()
    ga_svr: SvrSettings = SvrSettings()
    attention: AttentionSettings = AttentionSettings()

    @model_validator(mode="after")
    def _training_comes_first(self) -> Self:
        if self.train_from is not None and self.test_from is not None and self.train_from >= self.test_from:
            raise ValueError(f"train_from ({self.train_from}) must be before test_from ({self.test_from})")
        return self


class RunSettings(StudySettings):
    """`eyewall run`."""

    out: Path = Field(Path("out/run"), description="folder for the results")
    models: Names = Field([], description=f"any of {', '.join(MODELS)}; by default all")
    method: Method = Field(DEFAULT_METHOD, description=METHOD_HELP)
    leads: Leads = Field([12, 24, 36, 48, 72, 96, 120], description="hours ahead")
    refit: bool = Field(False, description="after the test, train the saved models through the last season")
    units: Units = "metric"

    @field_validator("models")
    @classmethod
    def _known_models(cls, names: list[str]) -> list[str]:
        return [known_name("model", name, MODELS) for name in names]
