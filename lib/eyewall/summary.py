"""What a command tells its user when it has finished."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from math import isfinite
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_MOST_DECIMALS = 8


@dataclass(frozen=True)
class Summary:
    """The result folder, sentences about the input, short tables by title, and the result in plain words."""

    out: Path
    notes: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    answer: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ColumnText:
    name: str
    cells: list[str]
    is_numeric: bool


def table_text(table: pd.DataFrame) -> list[ColumnText]:
    """A table as the terminal and the report show it. A column's numbers get as many decimals as any of them needs."""
    columns = []
    for name, column in table.items():
        values = column.astype(object).where(column.notna(), None).tolist()
        numbers = [Decimal(f"{value:.6g}") for value in values if isinstance(value, float) and isfinite(value)]
        decimals = min(max((-int(number.as_tuple().exponent) for number in numbers), default=0), _MOST_DECIMALS)
        is_numeric = all(type(value) in (int, float, NoneType) for value in values)
        columns.append(ColumnText(str(name), [_cell_text(value, max(decimals, 0)) for value in values], is_numeric))
    return columns


def _cell_text(value: Any, decimals: int) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return "-" if value is None else f"{value:z.{decimals}f}" if isinstance(value, float) else str(value)
