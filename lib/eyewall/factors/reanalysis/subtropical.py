"""The subtropical high, from the 500 hPa height in a box that reaches poleward of the storm."""

from collections.abc import Iterator

import numpy as np

from eyewall.factors.reanalysis.column import Column
from eyewall.geodesy import KM_PER_DEGREE

LEVEL = 500
_EDGE_M = 5880  # the contour by which forecasters draw the high
_POLEWARD = np.arange(-5, 15.1, 2.5)
_EAST = np.arange(-15, 15.1, 2.5)
SHAPE = len(_POLEWARD), len(_EAST)
_BOX = "from 5 degrees equatorward to 15 poleward and 15 to either side"


def lattice(lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points of each fix's box, row by row towards the pole."""
    return np.repeat(_latitudes(lat), len(_EAST), axis=1), lon[:, None] + np.tile(_EAST, len(_POLEWARD))


def subtropical_high(heights: np.ndarray, lat: np.ndarray) -> Iterator[Column]:
    weights = np.cos(np.radians(_latitudes(lat)))

    def mean(values: np.ndarray) -> np.ndarray:
        return (values.mean(axis=2) * weights).sum(axis=1) / weights.sum(axis=1)

    inside, excess = np.heaviside(heights - _EDGE_M, 1), np.maximum(heights - _EDGE_M, 0)
    yield Column("high_area", "1", f"share of the box {_BOX} where the 500 hPa height reaches 5880 m", mean(inside))
    yield Column("high_strength", "m", f"mean excess of the 500 hPa height over 5880 m in the box {_BOX}", mean(excess))
    zonal = heights.mean(axis=2)
    ridge = zonal.max(axis=1)
    yield Column("ridge_height", "m", f"greatest east-west mean of the 500 hPa height in the box {_BOX}", ridge)
    distance = np.where(np.isnan(ridge), np.nan, _POLEWARD[zonal.argmax(axis=1)] * KM_PER_DEGREE)
    yield Column("ridge_poleward", "km", "how far poleward of the storm the 500 hPa ridge lies", distance)
    contrast = mean(heights[..., _EAST > 0]) - mean(heights[..., _EAST < 0])
    yield Column("high_east_excess", "m", f"500 hPa height in the east less the west of the box {_BOX}", contrast)


def _latitudes(lat: np.ndarray) -> np.ndarray:
    return lat[:, None] + np.where(lat < 0, -1, 1)[:, None] * _POLEWARD
