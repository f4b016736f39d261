"""Every factor that some samples give. Which they are depends on the archive's variables and levels alone."""

from collections.abc import Iterator

from eyewall.factors.reanalysis import subtropical
from eyewall.factors.reanalysis.column import Column, level_name
from eyewall.factors.reanalysis.dynamics import height_gradients, wind_factors
from eyewall.factors.reanalysis.patterns import QUADRANTS
from eyewall.factors.reanalysis.potential import potential_intensity
from eyewall.factors.reanalysis.sampling import Samples
from eyewall.formats.grids.quantities import QUANTITIES

_SIDES = {"ne": "north-east", "se": "south-east", "sw": "south-west", "nw": "north-west"}


def columns(samples: Samples) -> Iterator[Column]:
    yield from wind_factors(samples)
    yield from height_gradients(samples)
    if subtropical.LEVEL in samples.levels.get("height", ()):
        yield from subtropical.subtropical_high(samples.high, samples.fixes.lat)
    yield from potential_intensity(samples)
    yield from _area_means(samples)


def _area_means(samples: Samples) -> Iterator[Column]:
    inner, outer = samples.settings.inner_km, samples.settings.outer_km
    for key, levels in samples.levels.items():
        quantity = QUANTITIES[key]
        for index, level in enumerate(levels):
            name = f"{key}_{level_name(level)}" if quantity.on_levels else key
            meaning = f"{quantity.description} at {level:g} hPa" if quantity.on_levels else quantity.description
            disc, *quadrants, whole = samples.means[key][:, index].T
            ring = f"{meaning}, mean from {inner:g} to {outer:g} km"
            yield Column(f"{name}_inner", quantity.unit, f"{meaning}, mean within {inner:g} km", disc)
            yield Column(f"{name}_ring", quantity.unit, ring, whole)
            for side, values in zip(QUADRANTS, quadrants, strict=True):
                yield Column(f"{name}_{side}", quantity.unit, f"{ring} to the {_SIDES[side]}", values)
