"""Tables in text: CSV, TSV and their relatives."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from eyewall.errors import InputError
from eyewall.formats.tabular.cells import LEADING_COLUMNS, Table, from_columns, from_rows
from eyewall.formats.tabular.layout import SAMPLE_ROWS, Layout, filled, find_layout, is_remark
from eyewall.formats.tabular.numbers import decimal_mark
from eyewall.formats.text import read_utf8

_WIDE = 50


def read_delimited(path: Path, encoding: str) -> Table:
    data = read_utf8(path, encoding)
    separator = _separator([line.decode() for line in islice(io.BytesIO(data), SAMPLE_ROWS // 4)])
    if separator == " ":
        data = b"\n".join(b" ".join(line.split()) for line in data.split(b"\n"))
    rows = _rows(data, separator, path)
    sample = list(islice(rows, SAMPLE_ROWS))
    layout = find_layout([row for row, _ in sample], path)
    top, body = sample[layout.start - 1][1], sample[layout.start :]
    decimal = decimal_mark(cell for row, _ in body[:50] for cell in row[:40]) or ("." if separator == "," else None)
    floats = _float_columns([row for row, _ in body[:20]], layout) if decimal == "." else set()
    for as_floats in [floats] * bool(floats) + [set()]:
        if columns := _regular_columns(data, separator, top, len(layout.names), as_floats):
            return from_columns(columns, np.arange(len(columns[0])) + top + 1, layout, path, decimal)
    body = list(chain(body, rows))
    _refuse_short_row(body, layout, path, data.endswith(b"\n"))
    return from_rows([row for row, _ in body], [line for _, line in body], layout, path, decimal)


def _separator(lines: list[str]) -> str:
    """The one that gives most lines the same number of fields. A comma comes last, as it may be a decimal mark."""
    lines = [line[:50_000] for line in lines if line.strip()]

    def agreement(separator: str) -> int:
        widths = Counter(len(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max("\t;|,", key=agreement)
    return " " if 4 * agreement(best) < len(lines) and agreement(" ") > 0.8 * len(lines) else best


def _rows(data: bytes, separator: str, path: Path) -> Iterator[tuple[list[str], int]]:
    """Each row with the line on which it ends."""
    reader = csv.reader((line.decode() for line in io.BytesIO(data)), delimiter=separator, skipinitialspace=True)
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield row, line
    except csv.Error:
        raise InputError("a quote is never closed, or a field is too long for a table", path, line + 1) from None


def _float_columns(rows: list[list[str]], layout: Layout) -> set[int]:
    """The columns of a wide table that start with decimals, which the parser can convert as it goes."""
    if len(layout.names) < _WIDE:
        return set()
    columns = enumerate(zip(*rows, strict=False))
    return {index for index, cells in columns if index >= LEADING_COLUMNS and decimal_mark(cells) == "."}


def _regular_columns(
    data: bytes, separator: str, skip: int, width: int, floats: set[int]
) -> list[pa.ChunkedArray] | None:
    """The columns by Arrow's parser, which is fast but needs each line to be a row of the header's width."""
    kinds = {str(index): pa.float64() if index in floats else pa.string() for index in range(width)}
    if separator != " " and separator.encode() + b' "' in data[: 1 << 16]:
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=list(kinds), skip_rows=skip, block_size=1 << 23),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=kinds, null_values=["", " "], strings_can_be_null=True),
        )
    except pa.ArrowInvalid:
        return None
    return table.columns if skip + len(table) == data.count(b"\n") + (not data.endswith(b"\n")) else None


def _refuse_short_row(rows: list[tuple[list[str], int]], layout: Layout, path: Path, is_ended: bool) -> None:
    """Some programs leave off every empty last field. Any other short row has lost a separator or its end."""
    width = len(layout.names)
    for row, line in rows:
        if any(cell.count("\n") and cell.count(",") + cell.count(";") > 2 * width for cell in row):
            raise InputError("a quote is never closed", path, line - "".join(row).rstrip().count("\n"))
    rows = [(row, line) for row, line in rows if not is_remark(row, width)]
    short = [(row, line) for row, line in rows if len(row) < width]
    writes_empty_ends = any(len(row) >= width and not filled(row[width - 1 : width]) for row, _ in rows)
    if short and (len(short) == 1 < len(rows) or writes_empty_ends):
        row, line = short[0]
        cut = "; the file was cut short" if line == rows[-1][1] and not is_ended else ""
        raise InputError(f"has {len(row)} fields, but the header names {width} columns{cut}", path, line)
