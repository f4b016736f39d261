"""A factor with its entry in the catalogue. They are made together, so neither can go without the other."""

from typing import NamedTuple

import numpy as np


class Column(NamedTuple):
    name: str
    unit: str
    description: str
    values: np.ndarray


def level_name(hpa: float) -> str:
    """A level as part of a name. Spark would read a dot as the way into a nested column."""
    return f"{hpa:g}".replace(".", "p")
