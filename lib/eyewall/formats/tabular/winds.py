"""Winds as people write them in tables."""

import re

import numpy as np

from eyewall.formats.storms.reading import MAX_WIND_MS
from eyewall.formats.tabular.cells import Table
from eyewall.formats.tabular.columns import split_name
from eyewall.formats.wind import UNIT_MS
from eyewall.settings.tracks import WIND_UNITS

_NO_WIND = [999, 999.9, 9999, 99999]


def stated_unit(table: Table, name: str) -> str | None:
    """The unit in a column's name or under it. IBTrACS's columns are in knots."""
    labels = [split_name(name)[1], table.units.get(name, "").lower(), "kt" * name.lower().startswith(("usa_", "wmo_"))]
    words = [word for label in labels for word in [re.sub(r"[\s_·()\[\]]", "", label), *re.split(r"[\s,;]+", label)]]
    return next((WIND_UNITS[word] for word in words if word in WIND_UNITS), None)


def read_winds(table: Table, name: str, unit: str, remedy: str) -> np.ndarray:
    """A column in m/s, with NaN for the codes of a missing wind."""
    values = table.numbers(name)
    wind = np.where(np.isin(values, _NO_WIND) | (values < 0), np.nan, values * UNIT_MS[unit])
    table.refuse(wind > MAX_WIND_MS, name, f"is above {MAX_WIND_MS} m/s if its unit is {unit}; {remedy}")
    return wind
