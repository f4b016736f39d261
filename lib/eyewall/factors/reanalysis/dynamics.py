"""Steering, shear, vorticity, divergence and height gradients."""

from collections.abc import Iterator

import numpy as np

from eyewall.factors.reanalysis.column import Column, level_name
from eyewall.factors.reanalysis.sampling import Samples

_LAYERS = {"deep": (850, 200), "shallow": (850, 700), "lower": (850, 500), "upper": (500, 200)}


def wind_factors(samples: Samples) -> Iterator[Column]:
    u_levels, v_levels = (samples.levels.get(name, ()) for name in "uv")
    levels = [level for level in u_levels if level in v_levels]
    if not levels:
        return
    u, v = (samples.flows[name][:, [samples.levels[name].index(level) for level in levels]] for name in "uv")
    flows = u + 1j * v
    poleward = np.where(samples.fixes.lat < 0, -1, 1)
    for layer, (bottom, top) in _LAYERS.items():
        if bottom in levels and top in levels:
            held = slice(levels.index(bottom), levels.index(top) + 1)
            steering, between = flows[:, held, 0], f"{bottom}-{top} hPa, without the vortex"
            mean = _layer_mean(steering, np.array(levels[held]))
            yield from _vector(f"steering_{layer}", f"mass-weighted mean wind, {between}", mean, poleward)
            shear = steering[:, -1] - steering[:, 0]
            yield from _vector(f"shear_{layer}", f"vertical wind shear, {between}", shear, poleward)
    radii = {"inner": samples.settings.inner_km, "outer": samples.settings.outer_km}
    for index, level in enumerate(levels):
        name, at = level_name(level), f"at {level:g} hPa"
        steering, *caps = flows[:, index].T
        yield Column(f"steering_{name}_u", "m/s", f"eastward wind {at}, without the vortex", steering.real)
        yield Column(f"steering_{name}_v", "m/s", f"northward wind {at}, without the vortex", steering.imag)
        for (size, radius), cap in zip(radii.items(), caps, strict=True):
            within = f"{at}, mean within {radius:g} km"
            yield Column(f"vorticity_{name}_{size}", "1/s", f"anticlockwise relative vorticity {within}", cap.imag)
            yield Column(f"divergence_{name}_{size}", "1/s", f"divergence {within}", cap.real)


def height_gradients(samples: Samples) -> Iterator[Column]:
    inner, outer = samples.settings.inner_km, samples.settings.outer_km
    apart_km = 8 / (3 * np.pi) * (outer**3 - inner**3) / (outer**2 - inner**2)  # the centroids of the ring's halves
    for index, level in enumerate(samples.levels.get("height", ())):
        _, ne, se, sw, nw, _ = samples.means["height"][:, index].T
        for side, rise in {"east": ne + se - sw - nw, "north": ne + nw - se - sw}.items():
            meaning = f"{side}ward gradient of the {level:g} hPa height across the ring"
            yield Column(f"height_gradient_{level_name(level)}_{side}", "m/100km", meaning, 50 * rise / apart_km)


def _vector(name: str, meaning: str, wind: np.ndarray, poleward: np.ndarray) -> Iterator[Column]:
    yield Column(f"{name}_u", "m/s", f"{meaning}: eastward part", wind.real)
    yield Column(f"{name}_v", "m/s", f"{meaning}: northward part", wind.imag)
    yield Column(f"{name}_poleward", "m/s", f"{meaning}: poleward part", wind.imag * poleward)
    yield Column(f"{name}_speed", "m/s", f"{meaning}: magnitude", np.abs(wind))


def _layer_mean(wind: np.ndarray, pressure: np.ndarray) -> np.ndarray:
    """The trapezoid rule in pressure, over the levels that each fix has. It must have both ends."""
    total, below, below_hpa = np.zeros(len(wind), complex), wind[:, 0], np.full(len(wind), pressure[0])
    for above, hpa in zip(wind.T[1:], pressure[1:], strict=True):
        known = ~np.isnan(above) | (hpa == pressure[-1])
        total += np.where(known, (below + above) / 2 * (below_hpa - hpa), 0)
        below, below_hpa = np.where(known, above, below), np.where(known, hpa, below_hpa)
    return total / (pressure[0] - pressure[-1])
