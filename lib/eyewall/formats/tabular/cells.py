"""A user's table with its cells as they were saved, and the line that each row came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eyewall.errors import InputError
from eyewall.formats.tabular.columns import has_role, split_name
from eyewall.formats.tabular.layout import Layout, Row, is_remark
from eyewall.formats.tabular.numbers import flags, parse_numbers, tidy

LEADING_COLUMNS = 4  # their text tells a remark or a repeated header from a row
_TOTALS = {
    case(word) for word in ("total", "totals", "sum", "合计", "总计") for case in (str.lower, str.title, str.upper)
}


@dataclass(frozen=True)
class Table:
    """Columns are converted only when asked for. `lines` is None where rows have no lines, as in Parquet.

    `units` has what stands under a column's name, and `metadata` what eyewall stored in a Parquet file of its own.
    """

    cells: pa.Table
    path: Path
    lines: np.ndarray | None = None
    units: dict[str, str] = field(default_factory=dict)
    decimal: str | None = "."
    metadata: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return self.cells.num_rows

    @property
    def names(self) -> list[str]:
        return self.cells.column_names

    def take(self, mask: np.ndarray) -> Self:
        if mask.all():
            return self
        lines = None if self.lines is None else self.lines[mask]
        return replace(self, cells=self.cells.filter(pa.array(mask)), lines=lines)

    def refuse(self, wrong: np.ndarray, name: str, cause: str) -> None:
        """Stop at the first row that is `wrong`, and quote its cell in this column."""
        if wrong.any():
            row = int(wrong.argmax())
            cause = f"{str(self.cells[name][row])[:60]!r} in column {name!r} {cause}"
            if self.lines is None:
                raise InputError(f"row {row + 1}: {cause}", self.path)
            raise InputError(cause, self.path, int(self.lines[row]))

    def text(self, name: str) -> pa.Array:
        """A column as trimmed text. `NA` and `Nat` stay, because one is a basin and the other a typhoon."""
        try:
            return tidy(pc.cast(self.cells[name], pa.string()), keep=["na", "nat"]).combine_chunks()
        except pa.ArrowException:
            raise InputError(f"column {name!r} holds neither text nor numbers", self.path) from None

    def numbers(self, name: str, text: pa.Array | None = None) -> np.ndarray:
        """A column, or this `text` made from it, as floats. Anything but a number or a missing value is refused."""
        column = self.cells[name] if text is None else text
        if pa.types.is_float32(column.type):
            column = pc.cast(pc.cast(column, pa.string()), pa.float64())  # 12.3, not 12.300000190734863
        elif not pa.types.is_float64(column.type):
            column, wrong = self._parse(name, column if column.type == pa.string() else self.text(name))
            self.refuse(wrong, name, "is not a number")
        return np.asarray(pc.cast(column, pa.float64(), safe=False))

    def numbers_rows(self, name: str) -> bool:
        """Whether a column with a name as vague as `id` numbers the rows, not the storms."""
        is_vague = split_name(name)[0] in ("id", "key", "serial", "number", "编号")
        return is_vague and len(self.text(name).unique()) == len(self) > 1

    def frame(self, names: Sequence[str] | None = None) -> pd.DataFrame:
        """Columns of numbers as numbers and the others as text. An id keeps its leading zeros."""
        columns = {name: self._typed(name) for name in (self.names if names is None else names)}
        if not columns:
            return pd.DataFrame(index=pd.RangeIndex(len(self)))
        try:
            return pa.table(columns).to_pandas(date_as_object=False, split_blocks=False)
        except (ValueError, OverflowError, pa.ArrowException) as error:
            raise InputError(f"holds a value that cannot be read: {error}", self.path) from None

    def _typed(self, name: str) -> pa.Array:
        column = self.cells[name]
        if column.type != pa.string():
            return column
        if has_role(name, "basin") or self._parse(name, column[:64])[1].any():
            return self.text(name)
        if has_role(name, "storm_id") and flags(pc.match_substring_regex(column, r"^\s*0\d")).any():
            return self.text(name)
        numbers, wrong = self._parse(name, column)
        return self.text(name) if wrong.any() else numbers

    def _parse(self, name: str, text: pa.Array) -> tuple[pa.Array, np.ndarray]:
        numbers, wrong = parse_numbers(text, self.decimal)
        if self.decimal is None and wrong.any():
            either = flags(pc.match_substring_regex(text, r"^\s*-?[1-9]\d{0,2},\d{3}\s*$"))
            if (either == wrong).all():
                self.refuse(wrong, name, "may hold a decimal comma or thousands; save it with decimal points")
        return numbers, wrong


def from_rows(rows: Sequence[Row], lines: Sequence[int], layout: Layout, path: Path, decimal: str | None) -> Table:
    """A table from the rows under the header, which may stop early where their last cells are empty."""
    width = len(layout.names)
    kept = [(row, line) for row, line in zip(rows, lines, strict=True) if not is_remark(row, width)]
    for row, line in kept:
        if len(row) > width and any(map(str.strip, row[width:])):
            raise InputError(f"has {len(row)} fields, but the header names {width} columns", path, line)
    columns = [
        pa.array([(row[index] or None) if index < len(row) else None for row, _ in kept], pa.string())
        for index in range(width)
    ]
    return from_columns(columns, np.array([line for _, line in kept], int), layout, path, decimal)


def from_columns(
    columns: Sequence[pa.Array], lines: np.ndarray, layout: Layout, path: Path, decimal: str | None
) -> Table:
    """A table without its empty rows, remarks, repeated headers and footer."""
    width = len(layout.names)
    units = {name: unit for name, unit in zip(layout.names, layout.units, strict=True) if unit}
    table = Table(pa.table(list(columns[:width]), names=layout.names), path, lines, units, decimal)
    leading = table.cells.columns[:LEADING_COLUMNS]
    first, *others = [pc.utf8_trim_whitespace(column).fill_null("") for column in leading]
    bare = reduce(np.logical_and, [flags(pc.equal(column, "")) for column in others], np.full(len(table), width > 1))
    repeats = reduce(np.logical_and, map(flags, map(pc.equal, [first, *others], layout.header, strict=False)))
    keep = ~repeats
    # Few rows are doubtful, so they alone are looked at in full.
    doubtful = np.flatnonzero(bare | flags(pc.equal(first, "")) & (width == 1) | flags(pc.starts_with(first, "#")))
    if len(doubtful):
        texts = [column.cast(pa.string()).fill_null("").to_pylist() for column in table.cells.take(doubtful).columns]
        keep[doubtful] &= np.array([not is_remark(row, width) for row in zip(*texts, strict=True)])
    table = table.take(keep)
    if not len(table):
        raise InputError("has column names but no rows", path)
    if (table.cells[0][-1].as_py() or "").strip() in _TOTALS:
        note = f"{path}:{lines[keep][-1]}: left out a row of totals."
        table = replace(table.take(np.arange(len(table)) < max(len(table) - 1, 1)), notes=[note])
    return table
