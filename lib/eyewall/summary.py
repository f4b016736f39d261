"""What a command tells its user when it has finished."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Summary:
    """The result folder, sentences about the input, short tables by title, and the result in plain words."""

    out: Path
    notes: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    answer: list[str] = field(default_factory=list)


def cell_text(value: Any) -> str:
    """A value as the terminal and the report show it."""
    if value is None or str(value) in ("nan", "NaT", "<NA>"):
        return "-"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return f"{value + 0:.7g}" if isinstance(value, float) else str(value)
