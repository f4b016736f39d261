"""Quadrature rules for the disc, the ring's quadrants and their edges, on the sphere."""

from dataclasses import dataclass
from functools import cache
from math import ceil

import numpy as np

from eyewall.geodesy import EARTH_RADIUS_KM

QUADRANTS = ("ne", "se", "sw", "nw")
_POINTS_PER_CELL = 1.25


@dataclass(frozen=True)
class Pattern:
    """Points by angle from the centre and bearing, in radians. The weights of each numbered part sum to 1."""

    angle: np.ndarray
    bearing: np.ndarray
    weight: np.ndarray
    part: np.ndarray

    def around(self, lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Latitude and longitude of the points, one row per centre."""
        sin, cos = np.sin(np.radians(lat))[:, None], np.cos(np.radians(lat))[:, None]
        up, north = np.cos(self.angle), np.sin(self.angle) * np.cos(self.bearing)
        turn = np.arctan2(np.sin(self.angle) * np.sin(self.bearing), cos * up - sin * north)
        return np.degrees(np.arcsin(np.clip(sin * up + cos * north, -1, 1))), lon[:, None] + np.degrees(turn)


@cache
def disc(radius_km: float, cell_km: float) -> Pattern:
    return _pattern([_sector(0, radius_km, 0, 4, cell_km)])


@cache
def areas(inner_km: float, outer_km: float, cell_km: float) -> Pattern:
    """The disc, the ring's `QUADRANTS`, then the inner and outer circles."""
    quadrants = [_sector(inner_km, outer_km, first, 1, cell_km) for first in range(4)]
    circles = [_sector(radius, radius, 0, 4, cell_km / 2) for radius in (inner_km, outer_km)]
    return _pattern([_sector(0, inner_km, 0, 4, cell_km), *quadrants, *circles])


def outward(lat: np.ndarray, lon: np.ndarray, centre_lat: np.ndarray, centre_lon: np.ndarray) -> np.ndarray:
    """The direction away from a centre as east + i north. Its length is the sine of the angle from the centre."""
    phi, centre, turn = np.radians(lat), np.radians(centre_lat), np.radians(lon - centre_lon)
    north = np.sin(phi) * np.cos(centre) * np.cos(turn) - np.cos(phi) * np.sin(centre)
    return np.cos(centre) * np.sin(turn) + 1j * north


def _sector(near_km: float, far_km: float, first: int, quadrants: int, cell_km: float) -> list[np.ndarray]:
    """Gauss-Legendre across the radii, and even steps round each circle, fewer on the smaller ones."""
    count = 1 if near_km == far_km else max(4, ceil(_POINTS_PER_CELL * (far_km - near_km) / cell_km))
    nodes, weights = np.polynomial.legendre.leggauss(count)
    circles = []
    for radius, weight in zip(near_km + (nodes + 1) / 2 * (far_km - near_km), weights, strict=True):
        steps = quadrants * max(10, ceil(_POINTS_PER_CELL * radius * np.pi / 2 / cell_km))
        bearing = (first + quadrants * (np.arange(steps) + 0.5) / steps) * np.pi / 2
        angle = radius / EARTH_RADIUS_KM
        circles.append(np.broadcast_arrays(angle, bearing, weight * np.sin(angle) / steps))
    angles, bearings, areas = np.concatenate(circles, axis=1)
    return [angles, bearings, areas / areas.sum()]


def _pattern(parts: list[list[np.ndarray]]) -> Pattern:
    angle, bearing, weight = np.concatenate(parts, axis=1)
    return Pattern(angle, bearing, weight, np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts]))
