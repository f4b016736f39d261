"""Tables in Excel workbooks."""

import datetime
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path

from eyewall.errors import InputError
from eyewall.formats.tabular.cells import Table, from_rows
from eyewall.formats.tabular.layout import SAMPLE_ROWS, filled, find_layout
from eyewall.formats.tabular.numbers import decimal_mark

MAX_UNPACKED_BYTES = 1 << 28


def read_xlsx(path: Path) -> Table:
    """The fullest visible sheet, with any others that have the same header, as when each season has a sheet."""
    sheets = _sheets(path)
    main = max(sheets.values(), key=lambda rows: sum(map(filled, rows)), default=[])
    layout = find_layout(main[:SAMPLE_ROWS], path)
    rows: list[list[str]] = []
    lines: list[int] = []
    notes = []
    for title, sheet in sheets.items():
        top = [[cell.strip() for cell in row[: len(layout.header)]] for row in sheet[:SAMPLE_ROWS]]
        if layout.header in top:
            start = find_layout(sheet[:SAMPLE_ROWS], path).start
            rows += sheet[start:]
            lines += range(start + 1, len(sheet) + 1)
        elif any(map(filled, sheet)):
            notes.append(f"{path}: left out sheet {title!r}, which has other columns.")
    width = len(layout.names)  # cells beside a table are its owner's remarks, and cannot have shifted into it
    decimal = decimal_mark(cell for row in rows[:SAMPLE_ROWS] for cell in row[:40]) or "."  # for numbers kept as text
    table = from_rows([row[:width] for row in rows], lines, layout, path, decimal)
    return replace(table, notes=notes + table.notes)


def _sheets(path: Path) -> dict[str, list[list[str]]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MAX_UNPACKED_BYTES:
            with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
                visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
                for sheet in visible:
                    sheet.reset_dimensions()  # many programs write a wrong size
                return {sheet.title: [list(map(_text, row)) for row in sheet.values] for sheet in visible}
    except Exception as error:  # a damaged workbook fails in zip, XML or openpyxl, with errors of any type
        raise InputError(f"is not a readable xlsx workbook ({error}); unpack it if it is a zip archive", path) from None
    raise InputError(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB; save it as CSV", path)


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime):  # Excel counts in fractions of a day, which miss the second
        return (value + datetime.timedelta(seconds=0.5)).isoformat(" ", "seconds")
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(value)
    return "" if value is None else str(value)
