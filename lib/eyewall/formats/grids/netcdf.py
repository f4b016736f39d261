"""Finding the fields of a NetCDF file. Coordinates are known by their units, and failing that by their names."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from eyewall.errors import InputError
from eyewall.formats.grids.field import Field, Unusable
from eyewall.formats.grids.grid import grid_of
from eyewall.formats.grids.netcdf_store import DAMAGE, NetcdfStore, layout_of
from eyewall.formats.grids.netcdf_time import read_times, timing_of
from eyewall.formats.grids.quantities import PRESSURE_UNITS, QUANTITIES, SURFACE, plain, quantity_named
from eyewall.formats.netcdf import open_netcdf
from eyewall.settings.factors import Reanalysis

_LEVEL_IN_NAME = re.compile(r"(\w+?)_?(\d+(?=mb$|hpa$)|[2-9]\d\d|1000)(mb|hpa)?", re.IGNORECASE)
_LEVEL_NAMES = re.compile(r"p?lev|pres|isobaric")
_MOST_MODEL_LEVELS = 137
_LEAD_NAMES = ("step", "forecast_period", "forecast_time0", "leadtime")


def scan_netcdf(path: Path, settings: Reanalysis) -> Iterator[Field | Unusable]:
    try:
        dataset = open_netcdf(path)
    except DAMAGE as error:
        raise InputError(f"a damaged or truncated NetCDF file ({getattr(error, 'strerror', error)})", path) from None
    with dataset:
        if not dataset.variables and not dataset.groups:
            raise InputError("the NetCDF file holds no variables; it may be truncated", path)
        dataset.set_auto_mask(False)  # NCEP's valid_range is in unpacked units, and would mask good packed values
        times: dict[str, tuple[np.ndarray, np.ndarray | None]] = {}
        for name, variable in dataset.variables.items():
            with_level = _LEVEL_IN_NAME.fullmatch(name)
            names = name, with_level[1] if with_level else "", str(getattr(variable, "standard_name", ""))
            quantity = next(filter(None, map(quantity_named, names)), None)
            if quantity and variable.ndim >= 2:
                try:
                    yield _field(path, variable, quantity, with_level and float(with_level[2]), settings, times)
                except Unusable as reason:
                    yield Unusable(f"{reason} ({name})")
                except InputError:
                    raise
                except (*DAMAGE, TypeError) as error:  # such as text where a number belongs
                    raise InputError(f"variable {name!r} or its axes are malformed ({error})", path) from None


def _field(path: Path, variable: Any, quantity: str, level: float | None, settings: Reanalysis, times: dict) -> Field:
    if np.dtype(variable.dtype).kind not in "iuf":
        raise Unusable("not numbers")
    axes = _axes(variable)
    lat, lon, time = axes.get("lat"), axes.get("lon"), axes.get("time")
    crossed = lat is not None and lon is not None and lat.ndim == lon.ndim == 1 and lat.dimensions != lon.dimensions
    if not crossed or not (grid := grid_of(axes["lat"][:], axes["lon"][:])):
        raise Unusable("not on a latitude-longitude grid")
    if time is None or not time.size:
        raise Unusable("no times")
    levels = _levels(axes.get("level"), level) if QUANTITIES[quantity].on_levels else [SURFACE]
    wanted = [index for index, hpa in enumerate(levels) if hpa in (SURFACE, *(settings.levels or levels))]
    if not wanted:
        raise Unusable("none of the levels asked for")
    if not QUANTITIES[quantity].on_levels:
        axes.pop("level", None)
    roles = {axis.dimensions[0]: role for role, axis in axes.items() if axis.ndim == 1}
    picks = {name: _pick(variable, name) for name in variable.dimensions if name not in roles}
    if _is_forecast(variable, axes):
        raise Unusable("forecast steps, not analyses")
    if time.name not in times:
        bounds = _bounds(time)
        times[time.name] = read_times(time, np.ravel(time[...])), None if bounds is None else read_times(time, bounds)
    stamps, periods = times[time.name]
    timing = timing_of(variable, time, stamps, periods, settings.time_means)
    scale, offset = _conversion(path, variable, quantity)
    store = NetcdfStore(
        variable.name,
        layout_of(path, variable),
        tuple(roles.get(name) or picks[name] for name in variable.dimensions),
        tuple(wanted),
        scale * float(getattr(variable, "scale_factor", 1)),
        scale * float(getattr(variable, "add_offset", 0)) + offset,
        _missing(variable),
    )
    return Field(path, quantity, tuple(levels[index] for index in wanted), grid, timing, np.arange(time.size), store)


def _axes(variable: Any) -> dict[str, Any]:
    """The coordinate for each role. A valid time wins over a reference time, and a dimension over a scalar."""
    others = variable.group().variables
    listed = [*variable.dimensions, *str(getattr(variable, "coordinates", "")).split()]
    axes: dict[str, Any] = {}
    for name in [*listed, *others]:
        other = others.get(name)
        if other is None or other.ndim > 1 or not set(other.dimensions) <= set(variable.dimensions):
            continue
        role = _role(other)
        if role == "level" and name not in listed:
            continue  # a stray level does not make a surface variable an upper one
        if role and (role not in axes or name == "valid_time"):
            axes[role] = other
    return axes


def _role(coordinate: Any) -> str | None:
    name, units = coordinate.name.lower(), str(getattr(coordinate, "units", "")).lower()
    if " since " in units:
        return "time"
    if re.fullmatch(r"degrees?_?(north|n)", units) or name in ("lat", "latitude"):
        return "lat"
    if re.fullmatch(r"degrees?_?(east|e)", units) or name in ("lon", "longitude"):
        return "lon"
    if plain(units) in PRESSURE_UNITS:
        return "level"
    return "level" if not units and _LEVEL_NAMES.match(name) and np.max(coordinate[...]) > _MOST_MODEL_LEVELS else None


def _levels(coordinate: Any, in_name: float | None) -> list[float]:
    if coordinate is None:
        if not in_name:
            raise Unusable("not on pressure levels")
        return [in_name]
    values = np.ravel(coordinate[...]).astype(float)
    units = plain(str(getattr(coordinate, "units", ""))) or ("pa" if values.max() > 1100 else "hpa")
    hpa = np.round(values * PRESSURE_UNITS[units][0], 3)
    if not ((hpa >= 0) & (hpa <= 1100)).all():
        raise Unusable("pressure levels outside 0 to 1,100 hPa")
    return hpa.tolist()


def _pick(variable: Any, dimension: str) -> tuple[int, ...]:
    """The entries to read along a dimension that is not time, level or place."""
    group = variable.group()
    size = variable.shape[variable.dimensions.index(dimension)]
    if size == 1 or dimension == "expver":  # ERA5's final and preliminary releases, each empty where the other is not
        return tuple(range(size))
    if dimension in _LEAD_NAMES and dimension in group.variables and not group[dimension][:].all():
        return (int(np.abs(group[dimension][:]).argmin()),)
    raise Unusable(f"an extra dimension {dimension!r}")


def _is_forecast(variable: Any, axes: dict[str, Any]) -> bool:
    others = variable.group().variables
    leads = [others[name] for name in _LEAD_NAMES if name in others]
    if any(lead.dimensions == axes["time"].dimensions != () and lead[:].any() for lead in leads):
        return True
    return any(lead[...].all() for lead in leads) or bool(np.any(getattr(variable, "forecast_time", 0)))


def _bounds(time: Any) -> np.ndarray | None:
    others = time.group().variables  # NCEP's daily files have time_bnds, and no attribute that points to it
    for name in (getattr(time, "bounds", ""), f"{time.name}_bnds", f"{time.name}_bounds"):
        if name in others and others[name].size == 2 * time.size:
            return np.reshape(others[name][...], (-1, 2))
    return None


def _conversion(path: Path, variable: Any, quantity: str) -> tuple[float, float]:
    units, known = str(getattr(variable, "units", "")), QUANTITIES[quantity]
    if not units.strip():
        raise InputError(f"variable {variable.name!r} has no units; give it a `units` attribute", path)
    if plain(units) not in known.units:
        raise Unusable(f"{units!r} is no unit of {known.description}")
    return known.units[plain(units)]


def _missing(variable: Any) -> tuple[float, ...]:
    fill = getattr(variable, "_FillValue", netCDF4.default_fillvals[variable.dtype.str[1:]])
    marks = np.append(fill, getattr(variable, "missing_value", fill)).astype(float)
    marks = marks[np.isfinite(marks)]
    return tuple(np.unique(marks.astype(variable.dtype) if variable.dtype.kind == "f" else marks).tolist())
