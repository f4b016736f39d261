"""Settings of cross-recurrence analysis."""

from typing import Literal

from pydantic import Field

from eyewall.settings.base import Section


class RecurrenceSettings(Section):
    """The selector `crqa`. Lengths are counted in rows."""

    rank_by: Literal["mean_diagonal", "determinism", "synchrony"] = Field("synchrony", description="the score")
    delay: int | None = Field(None, ge=1, description="between a state's coordinates; by default from the target")
    dimension: int | None = Field(None, ge=1, le=16, description="coordinates of a state; by default from the target")
    rate: float = Field(0.05, gt=0, lt=1, description="the recurrence rate for which each radius is set")
    radius: float | None = Field(None, gt=0, description="one radius for all, in standard deviations, instead")
    min_length: int = Field(2, ge=1, description="points in the shortest line that counts")
    theiler: int = Field(0, ge=0, description="leave out pairs of states fewer than this many rows apart")
    robust: bool = Field(True, description="compare ranks, and turn over a factor that falls as the target rises")
    stuck_rows: int = Field(6, ge=0, description="this many equal values in a row are a gap; 0 keeps them")
    max_lag: int = Field(24, ge=0, le=10_000, description="the most by which a factor may lead, for synchrony")
    max_rows: int = Field(50_000, ge=100, le=1_000_000, description="of a longer table, the last rows are used")
