"""Settings of `eyewall rules`."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from eyewall.settings.base import CommandSettings, Names, Paths, Section, split_commas
from eyewall.settings.evolution import EvolutionSettings
from eyewall.settings.tracks import WindUnit

Supports = Annotated[list[Annotated[float, Field(gt=0, le=1)]], BeforeValidator(split_commas)]


class MiningSettings(Section):
    """Items, and the rules that a chromosome can choose from."""

    cuts: Literal["information", "deviation"] = Field(
        "information", description="where the outcome changes most, or at the mean plus and minus half a deviation"
    )
    lowest_support: float = Field(0.01, gt=0, le=1, description="the first of a gene's 16 minimum supports")
    support_step: float = Field(0.005, gt=0, le=0.1, description="the distance between them")
    confidence: float = Field(0.6, gt=0, le=1, description="least confidence; for an event, the first of 16 to try")
    confidence_step: float = Field(0.02, ge=0, le=0.1, description="for an event, the distance between them")
    significance: float = Field(2, ge=0, description="deviations by which each item must raise confidence; 0 for none")
    max_items: int = Field(3, ge=0, description="most items in a rule; 0 for no limit")
    max_itemsets: int = Field(2_000_000, ge=1, le=20_000_000, description="a larger search space is refused")
    fallback: bool = Field(True, description="let fitness count the fallback's answers; else unmatched is wrong")


class RuleEvolution(EvolutionSettings):
    """Generations of rules are cheap, so workers take whole populations."""

    islands: int = Field(4, ge=1, description=EvolutionSettings.model_fields["islands"].description)


class RulesSettings(CommandSettings):
    """`eyewall rules`."""

    out: Path = Field(Path("out/rules"), description="folder for the results")
    tables: Paths = Field([], description="SHIPS text files, or tables with storm, time, wind and numeric predictors")
    predictors: Names = Field([], description="columns to use; by default ten of SHIPS, or the most informative")
    potential: bool = Field(True, description="add POT, which is VMPI less VMAX, to a table that has both")
    count: int = Field(10, ge=1, description="how many of the most informative columns to use")
    ignore: Names = Field([], description="columns to leave out")
    allow: Names = Field([], description="predictors to keep although they seem to give the outcome away")
    wind: str | None = Field(None, description="the column of maximum wind, if its name does not tell")
    wind_unit: WindUnit | None = Field(None, description="m/s, kt, km/h or mph, for a table that does not say")
    lead: int = Field(6, gt=0, le=120, multiple_of=6, description="hours over which the wind changes")
    threshold_kt: float = Field(5, gt=0, description="the change that counts as weakening or intensifying")
    event: Literal["intensify", "weaken"] | None = Field(
        None, description="intensify or weaken: seek this outcome alone, by Peirce skill"
    )
    train_from: int | None = Field(None, description="first training season")
    test_from: int | None = Field(None, description="first test season; by default the last five are the test")
    validation_seasons: int = Field(5, ge=1, description="seasons before the test on which fitness is measured")
    fit_to_test: bool = Field(False, description="measure fitness on the test seasons, as the paper does")
    uniform: Supports = Field([0.09, 0.1], description="uniform minimum supports to score as baselines")
    mining: MiningSettings = MiningSettings()
    evolution: RuleEvolution = RuleEvolution()

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if not self.tables:
            raise ValueError("name at least one table or SHIPS file")
        return self
