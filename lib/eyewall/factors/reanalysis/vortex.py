"""Steering flow without the storm's own vortex.

A symmetric vortex cancels in the mean over a ring, but a coarse grid samples it unevenly, and a strong one between
grid points leaves a false current. So the ring's winds u + iv are fitted, by least squares with area weights, as a
uniform flow, a deformation, and swirl and inflow that vary with distance as r^-2 to r^3. The uniform flow is the
steering. On a fine grid it tends to the ring's mean.
"""

import numpy as np

from eyewall.geodesy import EARTH_RADIUS_KM
from eyewall.settings.factors import Reanalysis

_POINTS_PER_TERM = 3
_RIDGE = 1e-12  # a fix on a grid point sees few distinct distances, and then the profile's terms can coincide


def steering_weights(offsets: np.ndarray, ring: np.ndarray, settings: Reanalysis) -> np.ndarray:
    """Complex weights whose sum with u + iv is the steering. `offsets` are `patterns.outward` at the grid points."""
    distance = np.abs(offsets)
    used = np.flatnonzero((ring > 0) & (distance >= np.sin(settings.inner_km / EARTH_RADIUS_KM)))
    if np.isnan(ring[0]) or not len(used):
        return np.full(len(ring), complex(np.nan, np.nan))
    middle = np.sqrt(settings.inner_km * settings.outer_km) / EARTH_RADIUS_KM
    z, r = offsets[used] / middle, distance[used] / middle
    swirl = z / (r * r)
    terms = np.array([np.ones_like(z), z, z.conj(), swirl, swirl * r, z * r, swirl / r, z * r * r])
    terms = terms[: max(1, len(used) // _POINTS_PER_TERM)]
    weighted = terms.conj() * ring[used]
    gram = weighted @ terms.T + _RIDGE * np.eye(len(terms))
    weights = np.zeros(len(ring), complex)
    weights[used] = np.linalg.inv(gram)[0] @ weighted
    return weights
