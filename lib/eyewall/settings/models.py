"""Settings of the storm models."""

from pydantic import Field

from eyewall.settings.base import Section


class TreeSettings(Section):
    """XGBoost on a storm's history."""

    rounds: int = Field(150, ge=1, le=10_000, description="trees per lead and quantity")
    depth: int = Field(6, ge=1, le=12, description="depth of each tree")
    rate: float = Field(0.07, gt=0, le=1, description="learning rate")
    leaf_rows: int = Field(30, ge=1, description="fewest rows in a leaf")
