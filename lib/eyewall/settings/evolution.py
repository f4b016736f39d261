"""Settings of the genetic algorithm."""

from typing import Self

from pydantic import Field, model_validator

from eyewall.settings.base import Section

_MOST_CHROMOSOMES = 2_000_000


class EvolutionSettings(Section):
    """A method with other defaults subclasses this, so that setting one key leaves the others as they were."""

    population: int = Field(100, ge=2, description="chromosomes on each island")
    generations: int = Field(50, ge=1, description="generations, counting the first, random one")
    elite: int = Field(1, ge=1, description="best chromosomes that pass unchanged to the next generation")
    crossover: float = Field(0.85, ge=0, le=1, description="chance that two parents swap tails, at fixed rates")
    mutation: float = Field(0.001, ge=0, le=1, description="chance that a bit flips; at adaptive rates, the lowest")
    adaptive: bool = Field(True, description="raise both rates while the best fitness stands still")
    crossover_low: float = Field(0.75, ge=0, le=1, description="adaptive crossover just after an improvement")
    crossover_high: float = Field(0.9, ge=0, le=1, description="adaptive crossover at its highest")
    mutation_boost: float = Field(3, ge=1, description="adaptive mutation at its highest, over `mutation`")
    patience: int = Field(5, ge=1, description="generations without improvement at which the rates are highest")
    windowed: bool = Field(True, description="weigh parents by their lead over the worst, not by fitness itself")
    islands: int = Field(1, ge=1, description="populations that evolve apart, each on one worker")
    migration: int = Field(25, ge=1, description="generations after which each island passes its best to the next")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.elite >= self.population:
            raise ValueError(f"elite ({self.elite}) must be below population ({self.population})")
        if self.population * self.generations * self.islands > _MOST_CHROMOSOMES:
            raise ValueError(f"population x generations x islands is over {_MOST_CHROMOSOMES:,}; lower one of them")
        return self
