"""Tracks on a map that stays whole across the date line."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import ArrayLike

from eyewall.factors.land import CELLS_PER_DEGREE, land_mask
from eyewall.geodesy import wrap_longitude

_SHAPE = 1.45  # width over height


class Map:
    """An equirectangular map around some points, with longitudes counted on from the first of them."""

    def __init__(self, axes: Axes, lat: ArrayLike, lon: ArrayLike) -> None:
        self.axes, self._origin = axes, float(np.asarray(lon)[0])
        x, y = self.unwrap(lon), np.asarray(lat, float)
        middle_x, middle_y = (x.min() + x.max()) / 2, (y.min() + y.max()) / 2
        squeeze = max(np.cos(np.radians(middle_y)), 0.3)
        half_y = max(np.ptp(y), np.ptp(x) * squeeze / _SHAPE) / 2 + 2.5
        half_x = half_y * _SHAPE / squeeze
        west, east, south, north = middle_x - half_x, middle_x + half_x, middle_y - half_y, middle_y + half_y
        self._draw_land(west, east, max(south, -90), min(north, 90))
        axes.set(xlim=(west, east), ylim=(south, north), aspect=1 / squeeze, facecolor="#eaf3fa", axisbelow="line")
        axes.spines[:].set_visible(True)
        axes.grid(color="white", linewidth=0.6)
        for axis, letters in ((axes.xaxis, "WE"), (axes.yaxis, "SN")):
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
            axis.set_major_formatter(FuncFormatter(lambda degrees, _, letters=letters: _label(degrees, letters)))

    def unwrap(self, lon: ArrayLike) -> np.ndarray:
        return self._origin + wrap_longitude(np.subtract(lon, self._origin))

    def line(self, lat: ArrayLike, lon: ArrayLike, *style: str, **options: Any) -> None:
        self.axes.plot(self.unwrap(lon), np.asarray(lat), *style, **options)

    def _draw_land(self, west: float, east: float, south: float, north: float) -> None:
        mask, step = land_mask(), max(int((east - west) / 45), 1)
        rows = np.arange(
            int((south + 90) * CELLS_PER_DEGREE) - step, int((north + 90) * CELLS_PER_DEGREE) + 2 * step, step
        )
        columns = np.arange(
            int((west + 180) * CELLS_PER_DEGREE) - 2 * step, int((east + 180) * CELLS_PER_DEGREE) + 2 * step, step
        )
        land = mask[np.ix_(rows.clip(0, len(mask) - 1), columns % mask.shape[1])]
        if land.any():
            x, y = (columns + 0.5) / CELLS_PER_DEGREE - 180, (rows + 0.5) / CELLS_PER_DEGREE - 90
            self.axes.contourf(x, y, land.astype(float), [0.5, 1.5], colors=["#d9d5c5"], zorder=0)


def _label(degrees: float, letters: str) -> str:
    degrees = float(wrap_longitude(degrees))
    return f"{abs(degrees):g}°" + ("" if degrees in (0, -180) else letters[degrees > 0])
