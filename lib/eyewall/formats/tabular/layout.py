"""Finding the table in a sheet: titles above it, its names, rows of units, and a footer below."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from pathlib import Path

from eyewall.errors import InputError
from eyewall.formats.tabular.numbers import MISSING

SAMPLE_ROWS = 200
MAX_COLUMNS = 20_000
_VALUE = re.compile(r"['+−-]?\.?\d[\d\s.,:/'’+eETZ年月日时-]*(?<=[\d.Z日时])([AP]M|°?[NSEW])?")

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    """The `header` as written, the distinct `names` made from it, what stands under each, and the first row of data."""

    header: list[str]
    names: list[str]
    units: list[str]
    start: int


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def is_remark(row: Row, width: int) -> bool:
    """Whether a row is empty, a comment, or a lone phrase or rule across a wider table."""
    cells = [cell.strip() for cell in row if cell.strip()]
    if not cells or (row[0].startswith("#") and row[0].strip().lower() not in MISSING):
        return True
    is_lone_text = len(cells) == 1 < width and cells[0] == row[0].strip() and _kind(cells[0]) == "text"
    return is_lone_text and (" " in cells[0] or not any(map(str.isalnum, cells[0])))


def find_layout(sample: Sequence[Row], path: Path) -> Layout:
    """The layout, from the first rows. The names are the fullest row above the data."""
    counts = list(map(filled, sample))
    used = [index for index, count in enumerate(counts) if count]
    if not used:
        raise InputError("the file is empty", path)
    if max(counts) > MAX_COLUMNS:
        raise InputError(f"has more than the limit of {MAX_COLUMNS:,} columns", path)
    usual = sorted(counts[index] for index in used)[len(used) // 2]
    wide = [index for index in used if 2 * counts[index] > usual]
    lower = [map(_kind, sample[index]) for index in wide[len(wide) // 2 :][-20:]]
    valued = [kinds.count("value") > kinds.count("text") for kinds in zip_longest(*lower)]

    def lead(index: int) -> int:
        """By how many the values outnumber the words in the columns that hold values further down."""
        kinds = [_kind(cell) for cell, is_valued in zip(sample[index], valued, strict=False) if is_valued]
        return kinds.count("value") - kinds.count("text")

    pairs = zip_longest(wide, wide[1:], fillvalue=wide[-1])
    first_data = next((index for index, following in pairs if lead(index) > 0 <= lead(following)), len(sample))
    above = [index for index in wide if index < first_data]
    top = max(above, key=lambda index: (not sample[index][0].startswith("#"), counts[index]), default=first_data)
    if above and counts[top] < counts[longest := max(above, key=counts.__getitem__)]:
        top = longest  # the names themselves may be written as a comment
    if not above and not _names_are_numbers(sample[top], valued):
        raise InputError("has no row of column names above its data", path, top + 1)
    before_values = takewhile(lambda index: lead(index) <= 0, range(top + 1, len(sample)))
    start = max((index for index in before_values if lead(index) < 0), default=top) + 1
    dashes = takewhile(lambda row: filled(row) and set(map(_kind, row)) == {"missing"}, sample[start:])
    return layout_of(sample[top:start], start + len(list(dashes)))


def layout_of(rows: Sequence[Row], start: int) -> Layout:
    """From the row of names, and those between it and the data."""
    header = [cell.strip() for cell in rows[0]]
    while not header[-1]:
        header.pop()
    under = [row for row in rows[1:] if not is_remark(row, 1)]
    units = [" ".join(" ".join(cells[1:]).split()) for cells in zip_longest(header, *under, fillvalue="")]
    names = [" ".join(name.split()) for name in [header[0].removeprefix("#"), *header[1:]]]
    return Layout(header, distinct_names(names, units), units[: len(header)], start)


def distinct_names(names: Sequence[str], labels: Sequence[str] = ()) -> list[str]:
    """A repeated name takes the label under it, and then a count: `wind`, `wind.1`. A blank one is `Unnamed: 0`."""
    labelled = list(zip_longest(names, labels[: len(names)], fillvalue=""))
    variety = Counter(name for name, _ in set(labelled))
    distinct: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for index, (name, label) in enumerate(labelled):
        stem = candidate = (f"{name} {label}".strip() if variety[name] > 1 else name) if name else f"Unnamed: {index}"
        while candidate in distinct:
            repeats[stem] += 1
            candidate = f"{stem}.{repeats[stem]}"
        distinct[candidate] = None
    return list(distinct)


def _kind(cell: str) -> str:
    cell = cell.strip()
    return "missing" if cell.lower() in MISSING else "value" if _VALUE.fullmatch(cell[:60]) else "text"


def _names_are_numbers(row: Row, valued: Sequence[bool]) -> bool:
    """Whether a row that looks like data is a header: `time,850,500`, or the `0,1,2` of an unnamed array."""
    cells = [cell.strip() for cell in row if cell.strip()]
    has_word = any(is_valued and _kind(cell) == "text" for cell, is_valued in zip(row, valued, strict=False))
    numbered = cells[:-1] == [str(index) for index in range(len(cells) - 1)] and len(cells) > 2
    return has_word or numbered
