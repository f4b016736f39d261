"""The lines and fields of agency text files, handled a column at a time, each knowing where it came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eyewall.errors import InputError
from eyewall.formats.tabular.numbers import NO_TEXT, flags
from eyewall.formats.text import read_utf8


@dataclass(frozen=True)
class Lines:
    """Lines of some files, with each one's index into `paths` and its number there."""

    text: pa.Array
    file: np.ndarray
    number: np.ndarray
    paths: Sequence[Path]

    def __len__(self) -> int:
        return len(self.file)

    def take(self, mask: np.ndarray) -> Self:
        if mask.all():
            return self
        return replace(self, text=self.text.filter(pa.array(mask)), file=self.file[mask], number=self.number[mask])

    def matching(self, pattern: str) -> np.ndarray:
        return flags(pc.match_substring_regex(self.text, pattern))

    def error(self, row: int, cause: str) -> InputError:
        return InputError(cause, self.paths[self.file[row]], int(self.number[row]))

    def refuse(self, wrong: np.ndarray, cause: str) -> None:
        """Stop at the first line that is `wrong`, and quote it."""
        if wrong.any():
            row = int(wrong.argmax())
            raise self.error(row, f"{cause}: {self.text[row].as_py().strip()[:70]!r}")


def read_lines(paths: Sequence[Path], encoding: str, may_be_cut: bool = False) -> Lines:
    """All but blank lines, comments and the tags that a browser wraps around a saved text."""
    texts = [read_utf8(path, encoding) for path in paths]
    split = pc.split_pattern(pa.array(texts, pa.large_string()), "\n")
    file = pc.list_parent_indices(split).to_numpy()
    number = np.arange(len(file)) - split.offsets.to_numpy()[file] + 1
    lines = Lines(pc.ascii_rtrim_whitespace(split.flatten()), file, number, paths)
    lines = lines.take(lines.matching(r"^\s*[^\s#<]"))
    for index in [index for index, text in enumerate(texts) if not text.endswith(b"\n") and not may_be_cut]:
        _refuse_cut_end(lines.take(lines.file == index))
    return lines


def _refuse_cut_end(lines: Lines) -> None:
    """A number cut in two is still a number, but in padded columns its line is shorter than all the others."""
    lengths = pc.binary_length(lines.text).to_numpy()
    if len(lines) > 10 and "  " in lines.text[-2].as_py():
        rows = lengths[:-1][~lines.matching("^66666|^[A-Z]{2}[0-9]{6},")[:-1]]
        if len(rows) and lengths[-1] < rows.min():
            raise lines.error(-1, "the file ends in the middle of this line; it was cut short")


class Fields:
    """The first `count` fields of lines, split at commas or at white space."""

    def __init__(self, lines: Lines, count: int, commas: bool) -> None:
        self.lines = lines
        if commas:
            split = pc.split_pattern(lines.text, ",", max_splits=count)
        else:
            split = pc.ascii_split_whitespace(pc.ascii_ltrim_whitespace(lines.text), max_splits=count)
        self._values, self._offsets = split.values, split.offsets.to_numpy()

    def text(self, index: int) -> pa.Array:
        """A field of every line; null where it is blank or absent."""
        at = self._offsets[:-1] + index
        text = pc.ascii_trim_whitespace(self._values.take(pa.array(at, mask=at >= self._offsets[1:])))
        return pc.if_else(pc.cast(pc.binary_length(text), pa.bool_()), text, NO_TEXT)

    def numbers(self, index: int, what: str, required: bool = True) -> np.ndarray:
        return parse_field(self.text(index), what, self.lines.refuse, required)

    def degrees(self, index: int, what: str, letters: str) -> np.ndarray:
        """Numbers that end in one of two `letters`, of which the second is the negative. Zero needs none."""
        text = self.text(index)
        values = parse_field(pc.ascii_rtrim(text, letters), what, self.lines.refuse)
        positive, negative = (flags(pc.ends_with(text, letter)) for letter in letters)
        self.lines.refuse(~positive & ~negative & (values != 0), f"the {what} lacks its {' or '.join(letters)}")
        return np.where(negative, -values, values)


def parse_field(
    text: pa.Array, what: str, refuse: Callable[[np.ndarray, str], None], required: bool = True
) -> np.ndarray:
    """Plain numbers, with NaN for null."""
    if required and text.null_count:
        refuse(flags(text.is_null()), f"the {what} is missing")
    try:
        values = pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
        wrong = ~(np.abs(values) < 1e12) & flags(text.is_valid())
    except pa.ArrowInvalid:
        wrong = flags(pc.invert(pc.match_substring_regex(text, r"^-?[0-9]+(\.[0-9]*)?$")))
    refuse(wrong, f"the {what} is not a number")
    return values
