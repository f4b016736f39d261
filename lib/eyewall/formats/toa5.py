"""Campbell Scientific's TOA5: a line about the logger, then names, units and statistics, then records."""

import csv
import re
from itertools import pairwise
from pathlib import Path

from eyewall.errors import InputError
from eyewall.formats.table import is_text
from eyewall.formats.tabular.cells import Table, from_rows
from eyewall.formats.tabular.layout import Layout, filled, is_remark, layout_of
from eyewall.formats.tabular.numbers import decimal_mark
from eyewall.formats.text import read_head, read_utf8

_OPENING = re.compile(r'\s*"?TOA5"?([,;\t])')


def is_toa5(path: Path, encoding: str) -> bool:
    return is_text(path) and bool(_OPENING.match(read_head(path, encoding)))


def read_toa5(path: Path, encoding: str) -> list[Table]:
    """A table for each header, since downloads are often joined, and a new program may change the columns."""
    lines = read_utf8(path, encoding).decode().split("\n")
    openings = {index: found[1] for index, line in enumerate(lines) if (found := _OPENING.match(line))}
    tables = []
    for top, stop in pairwise([*openings, len(lines)]):
        try:
            rows = [
                next(csv.reader([line], delimiter=openings[top], skipinitialspace=True))
                for line in lines[top + 1 : stop]
            ]
        except csv.Error:
            raise InputError("a field is too long for a table", path) from None
        start = next((index for index, row in enumerate(rows) if row and row[0][:1].isdigit()), None)
        if start is None:
            continue  # a download with nothing new
        layout = _layout(rows[:start], path, top + 2)
        records, numbers = rows[layout.start :], range(top + layout.start + 2, stop + 1)
        width = len(layout.names)
        for row, line in zip(records, numbers, strict=True):
            if len(row) < width and not is_remark(row, width):
                cut = "; the file was cut short" if line == len(lines) else ""
                raise InputError(f"has {len(row)} fields, but the header names {width} columns{cut}", path, line)
        decimal = decimal_mark(cell for row in records[:50] for cell in row) or "."
        tables.append(from_rows(records, numbers, layout, path, decimal))
    if not tables:
        raise InputError("has a TOA5 header but no rows", path)
    return tables


def _layout(rows: list[list[str]], path: Path, line: int) -> Layout:
    """From the rows above the records: any remarks, the names, then units and statistics."""
    if not any(map(filled, rows)):
        raise InputError("has no row of column names above its data", path, line)
    return layout_of(rows[rows.index(max(rows, key=filled)) :], len(rows))
