"""Latitudes and longitudes as people write them in tables."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eyewall.formats.tabular.cells import Table
from eyewall.formats.tabular.columns import split_name
from eyewall.formats.tabular.numbers import flags, plain_numbers

_SENTINELS = [-99, -99.9, -999, -999.9, -9999, 999.9, 9999]
_NEGATIVE = {"lat": ("s", "south", "南纬"), "lon": ("w", "west", "西经")}
_LETTERS = {"lat": "[nsNS]|[南北]纬", "lon": "[ewEW]|[东西]经"}


def read_degrees(table: Table, name: str, axis: str, scale: float = 1, remedy: str = "") -> np.ndarray:
    """A column of `lat` or `lon` in degrees north or east, signed by a letter in its cells or its unit."""
    letter, word, chinese = _NEGATIVE[axis]
    label = f"{split_name(name)[1]} {table.units.get(name, '')}".lower()
    negative = np.full(len(table), bool(re.search(rf"(^|[^a-z]|deg)({letter}|{word})\s*$", label)))
    is_worded = table.cells[name].type == pa.string() and plain_numbers(table.cells[name]) is None
    text = table.text(name) if is_worded else None
    if text is not None and flags(pc.match_substring_regex(text, f"[°º]|{_LETTERS[axis]}")).any():
        negative |= flags(pc.match_substring_regex(text, f"(?i)^({letter}|{chinese})|{letter}$"))
        text = pc.replace_substring_regex(text, rf"^({_LETTERS[axis]}) ?|\s*[°º]?\s*({_LETTERS[axis]})?$", "")
    values, limit = table.numbers(name, text), 90 if axis == "lat" else 360
    per_degree = scale if scale > 1 else round(1 / scale, 6)  # 10 and 0.1 both say tenths
    degrees = values / per_degree
    degrees[np.isin(values, _SENTINELS) & (np.abs(degrees) > limit)] = np.nan
    table.refuse(np.abs(degrees) > limit, name, f"is beyond {limit} degrees{remedy}")
    return np.where(negative & (degrees > 0), -degrees, degrees)
