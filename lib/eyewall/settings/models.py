"""Settings of the storm models."""

from typing import Literal

from pydantic import Field

from eyewall.settings.base import Section
from eyewall.settings.evolution import EvolutionSettings


class TreeSettings(Section):
    """XGBoost on a storm's history."""

    rounds: int = Field(80, ge=1, le=10_000, description="trees per lead and quantity")
    depth: int = Field(6, ge=1, le=12, description="depth of each tree")
    rate: float = Field(0.1, gt=0, le=1, description="learning rate")
    leaf_rows: int = Field(30, ge=1, description="fewest rows in a leaf")
    l2: float = Field(300, ge=0, description="L2 penalty on leaves; large, because a storm's fixes are much alike")


class AttentionSettings(Section):
    """The dual-attention network."""

    members: int = Field(4, ge=1, le=256, description="networks in the ensemble")
    epochs: int = Field(10, ge=1, le=1000, description="passes over the training fixes")
    units: int = Field(16, ge=2, le=512, description="size of the encoder and of the decoder")
    dense_units: int = Field(128, ge=2, le=2048, description="size of the layers for static factors")
    batch_rows: int = Field(256, ge=8, le=8192, description="fixes per step")
    rate: float = Field(5e-3, gt=0, le=1, description="highest learning rate")
    weight_decay: float = Field(0.3, ge=0, le=10, description="AdamW's weight decay")
    dropout: float = Field(0.15, ge=0, lt=1, description="dropout after each dense layer")
    pretrain: bool = Field(True, description="also learn from earlier storms of every basin in the built-in IBTrACS")
    study: bool = Field(False, description="also run the paper's ablations and baselines")


class SvrSearch(EvolutionSettings):
    """Three genes need fewer generations than the paper ran, and more mutation."""

    population: int = Field(20, ge=2, description="chromosomes on each island")
    generations: int = Field(12, ge=1, description="generations, counting the first, random one")
    mutation: float = Field(0.02, ge=0, le=1, description="chance that a bit flips; at adaptive rates, the lowest")


class SvrSettings(Section):
    """Support vector regression of the wind, tuned by the genetic algorithm."""

    kernel: Literal["rbf", "poly", "linear"] = Field("rbf", description="rbf, poly (cubic) or linear")
    fitness: Literal["validation", "training"] = Field(
        "validation", description="`training` is the paper's: C and gamma in (0, 100] by training error"
    )
    screen: int | None = Field(
        None, ge=1, description="keep only this many inputs, those most correlated with the target"
    )
    scaling: Literal["standard", "unit"] = Field("standard", description="`unit` is the paper's range of 0 to 1")
    exact_rows: int = Field(
        2000, ge=0, le=20_000, description="libsvm fits up to this many rows; Nyström features, more"
    )
    landmarks: int = Field(600, ge=10, le=4000, description="Nyström features")
    study: bool = Field(False, description="also run the paper's experiment, on the seasons before the test")
    search: SvrSearch = SvrSearch()
