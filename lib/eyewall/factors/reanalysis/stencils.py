"""Weights on the grid points around a fix. They are worked out once, and serve every variable and level.

A pattern's points are interpolated bilinearly, so a mean is that of the surface through the grid's values. It moves
smoothly with the storm even where the disc is smaller than a cell.
"""

from typing import NamedTuple

import numba
import numpy as np

from eyewall.factors.reanalysis import patterns
from eyewall.factors.reanalysis.vortex import steering_weights
from eyewall.formats.grids.grid import Grid, Window
from eyewall.geodesy import EARTH_RADIUS_KM, KM_PER_DEGREE
from eyewall.settings.factors import Reanalysis

AREAS = 6  # the disc, the ring's quadrants and the ring
_RING = 5
FLOWS = 3  # steering, and divergence + i vorticity within each circle
_LEAST_COVER = 0.1


class Stencil(NamedTuple):
    """`weights` has a row per result and a column per point of `box`. A part that leaves the grid has NaN."""

    box: tuple[int, int, int, int]
    weights: np.ndarray

    def means(self, values: np.ndarray, parts: int) -> np.ndarray:
        """By level and part. Points with no value, such as SST over land, are left out of a mean."""
        weights = self.weights[:parts].T
        means = values @ weights
        if np.isfinite(means).all():
            return means
        known = np.isfinite(values)
        cover = known @ weights
        return np.where(known, values, 0) @ weights / np.where(cover >= _LEAST_COVER, cover, np.nan)

    def flows(self, values: np.ndarray) -> np.ndarray:
        """One wind component's share of each of the `FLOWS`, by level. These need every point that they use."""
        weights = self.weights[AREAS:].T
        sums = values @ weights
        if not np.isfinite(sums).all():
            known = np.isfinite(values)
            sums = np.where(~known @ np.abs(weights) > 0, np.nan, np.where(known, values, 0) @ weights)
        return sums.view(complex)


def disc_stencils(grid: Grid, lat: np.ndarray, lon: np.ndarray, settings: Reanalysis) -> list[Stencil]:
    pattern = patterns.disc(settings.inner_km, grid.spacing * KM_PER_DEGREE)
    rows, columns = grid.locate(*pattern.around(lat, lon))
    shape = len(grid.lat), len(grid.lon), grid.periodic
    points = zip(rows, columns, strict=True)
    return [Stencil(*_spread(row, column, pattern.weight, pattern.part, 1, *shape)) for row, column in points]


def storm_stencils(grid: Grid, lat: np.ndarray, lon: np.ndarray, settings: Reanalysis) -> list[Stencil]:
    """Rows for the `AREAS`, then the real and imaginary part of each of the `FLOWS`."""
    pattern = patterns.areas(settings.inner_km, settings.outer_km, grid.spacing * KM_PER_DEGREE)
    point_lat, point_lon = pattern.around(lat, lon)
    edge = pattern.part >= _RING
    # By the theorems of Gauss and Stokes, the mean of divergence + i vorticity over a cap is the integral of
    # (u + iv) conj(n) round its edge, over its area.
    normal = patterns.outward(point_lat[:, edge], point_lon[:, edge], lat[:, None], lon[:, None])
    flux = pattern.weight[edge] * normal.conj() / (1000 * EARTH_RADIUS_KM * (1 - np.cos(pattern.angle[edge])))
    real_rows = AREAS + 2 + 2 * (pattern.part[edge] - _RING)
    parts = np.concatenate([pattern.part[~edge], real_rows, real_rows + 1])
    shape = len(grid.lat), len(grid.lon), grid.periodic
    rows, columns = (np.hstack([place, place[:, edge]]) for place in grid.locate(point_lat, point_lon))
    weights = np.hstack([np.tile(pattern.weight[~edge], (len(lat), 1)), flux.real, flux.imag])
    stencils = []
    for fix in range(len(lat)):
        box, spread = _spread(rows[fix], columns[fix], weights[fix], parts, AREAS + 2 * FLOWS, *shape)
        grid_lat, grid_lon = grid.coordinates(Window(0, *box))
        offsets = patterns.outward(grid_lat[:, None], grid_lon, lat[fix], lon[fix]).ravel()
        spread[_RING] = spread[1:_RING].mean(axis=0)
        steering = steering_weights(offsets, spread[_RING], settings)
        spread[AREAS], spread[AREAS + 1] = steering.real, steering.imag
        stencils.append(Stencil(box, spread))
    return stencils


def point_stencils(grid: Grid, lat: np.ndarray, lon: np.ndarray) -> list[tuple[tuple, np.ndarray, np.ndarray]]:
    """For each row of points: a box around them, and their fractional rows and columns in it."""
    shape = len(grid.lat), len(grid.lon), grid.periodic
    return [_enclose(row, column, *shape) for row, column in zip(*grid.locate(lat, lon), strict=True)]


@numba.njit(cache=True, nogil=True)
def _enclose(
    row: np.ndarray, column: np.ndarray, height: int, width: int, periodic: bool
) -> tuple[tuple[int, int, int, int], np.ndarray, np.ndarray]:
    inside = np.flatnonzero(np.isfinite(row + column))
    if not len(inside):
        return (0, 2, 0, 2), row + np.nan, column + np.nan
    if periodic:
        column = column - width * np.rint((column - column[inside[0]]) / width)
    top, left = min(int(row[inside].min()), height - 2), int(np.floor(column[inside].min()))
    rows = max(2, int(np.ceil(row[inside].max())) + 1 - top)
    columns = max(2, int(np.ceil(column[inside].max())) + 1 - left)
    return (top, rows, left, columns), row - top, column - left


@numba.njit(cache=True, nogil=True)
def _spread(
    row: np.ndarray,
    column: np.ndarray,
    weight: np.ndarray,
    part: np.ndarray,
    parts: int,
    height: int,
    width: int,
    periodic: bool,
) -> tuple[tuple[int, int, int, int], np.ndarray]:
    """Share each point's weight among the four grid points around it."""
    box, row, column = _enclose(row, column, height, width, periodic)
    _, rows, _, columns = box
    spread = np.zeros((parts, rows * columns))
    for point in range(len(row)):
        if np.isnan(row[point] + column[point]):
            spread[part[point], 0] = np.nan
            continue
        top, left = min(int(row[point]), rows - 2), min(int(column[point]), columns - 2)
        down, right, corner = row[point] - top, column[point] - left, top * columns + left
        spread[part[point], corner] += weight[point] * (1 - down) * (1 - right)
        spread[part[point], corner + 1] += weight[point] * (1 - down) * right
        spread[part[point], corner + columns] += weight[point] * down * (1 - right)
        spread[part[point], corner + columns + 1] += weight[point] * down * right
    return box, spread
