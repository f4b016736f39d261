"""Settings of factor selection."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from eyewall.settings.base import Section, known_name
from eyewall.settings.recurrence import RecurrenceSettings

RANKERS = ("hsic-res", "hsic-pen", "hsic-clu", "hsic", "nmi", "pearson", "dcor", "crqa")
METHODS = (*(f"nx-{name}" for name in RANKERS), *RANKERS)
DEFAULT_METHOD = "hsic-res"  # the winner on validation seasons; the paper's method is nx-hsic-clu


def known_method(name: str) -> str:
    return known_name("selector", name, METHODS)


Method = Annotated[str, AfterValidator(known_method)]
METHOD_HELP = f"{', '.join(RANKERS)}; with nx- in front, after the NMI and XGBoost reductions"
Resamples = Annotated[
    int, Field(ge=0, le=1000, description="repeat on this many random halves, to show how stable it is")
]


class EliminationSettings(Section):
    """The XGBoost model that judges each factor. Apart from `bins` and `max_rows`, these are the paper's."""

    rounds: int = Field(30, ge=1, le=1000, description="trees per target")
    depth: int = Field(5, ge=1, le=12, description="depth of each tree")
    rate: float = Field(0.3, gt=0, le=1, description="learning rate")
    subsample: float = Field(0.8, gt=0, le=1, description="share of the rows that each tree sees")
    l1: float = Field(0.8, ge=0, description="L1 penalty on leaves")
    l2: float = Field(1.0, ge=0, description="L2 penalty on leaves")
    bins: int = Field(16, ge=2, le=256, description="quantile bins per factor")
    held_out: float = Field(0.2, gt=0, lt=1, description="share of the groups, or rows, that measures the error")
    max_rows: int = Field(10_000, ge=100, description="a larger table is sampled down to this")


class SelectionSettings(Section):
    """How factors are selected, whatever the method and count."""

    scaling: Literal["standard", "decimal"] = Field("standard", description="`decimal` is the paper's powers of ten")
    nmi_bins: int = Field(10, ge=2, le=256, description="quantile bins per variable for NMI")
    nmi_threshold: float | None = Field(None, ge=0, description="drop factors below it; by default, below chance")
    exact_rows: int = Field(20_000, ge=2, description="past this many rows, HSIC0 is averaged over random blocks")
    block_rows: int | None = Field(None, ge=4, le=20_000, description="rows per block: 4,096 for hsic-res, else 256")
    elimination: EliminationSettings = EliminationSettings()
    recurrence: RecurrenceSettings = RecurrenceSettings()
