"""Positions and motion on the sphere. Angles are in degrees, and every function broadcasts."""

import numpy as np
from numpy.typing import ArrayLike

EARTH_RADIUS_KM = 6371.0
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180


def wrap_longitude(lon: ArrayLike) -> np.ndarray:
    """Bring longitudes, or differences between them, into [-180, 180). Those inside keep their exact value."""
    lon = np.asarray(lon, dtype=float)
    wrapped = lon - 360 * np.floor((lon + 180) / 360)
    return np.where(wrapped < -180, wrapped + 360, wrapped)


def distance_km(lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike) -> np.ndarray:
    """Great-circle distance, by the haversine formula."""
    phi1, phi2, turn = np.radians(lat1), np.radians(lat2), np.radians(np.subtract(lon2, lon1))
    haversine = np.sin((phi2 - phi1) / 2) ** 2 + np.cos(phi1) * np.cos(phi2) * np.sin(turn / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))


def bearing_degrees(lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike) -> np.ndarray:
    """Direction in which the great circle leaves the first point, clockwise from north in (-180, 180]."""
    phi1, phi2, turn = np.radians(lat1), np.radians(lat2), np.radians(np.subtract(lon2, lon1))
    north = np.cos(phi1) * np.sin(phi2) - np.sin(phi1) * np.cos(phi2) * np.cos(turn)
    return np.degrees(np.arctan2(np.sin(turn) * np.cos(phi2), north))


def displacement_km(
    lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Kilometres east and north from the first point to the second, with east measured at their mean latitude."""
    east = wrap_longitude(np.subtract(lon2, lon1)) * np.cos(np.radians(np.add(lat1, lat2) / 2))
    return east * KM_PER_DEGREE, np.subtract(lat2, lat1) * KM_PER_DEGREE


def displace(lat: ArrayLike, lon: ArrayLike, east_km: ArrayLike, north_km: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `displacement_km`. Motion stops at the poles."""
    new_lat = np.clip(np.add(lat, np.divide(north_km, KM_PER_DEGREE)), -90, 90)
    turn = np.divide(east_km, KM_PER_DEGREE * np.cos(np.radians(np.add(lat, new_lat) / 2)))
    return new_lat, wrap_longitude(np.add(lon, turn))


def unit_vectors(lat: ArrayLike, lon: ArrayLike) -> np.ndarray:
    """Points of the unit sphere, with x, y and z along a new last axis."""
    phi, lam = np.radians(lat), np.radians(lon)
    return np.stack([np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)], axis=-1)
