"""GRIB editions 1 and 2, through ecCodes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import eccodes
import numpy as np

from eyewall.errors import InputError
from eyewall.formats.grids.field import Field, Store, Timing, Unusable
from eyewall.formats.grids.grib_sections import check_sections
from eyewall.formats.grids.grid import Grid, Window, grid_of
from eyewall.formats.grids.quantities import QUANTITIES, SURFACE, plain, quantity_named
from eyewall.settings.factors import Reanalysis

_LEVEL_HPA = {"isobaricInhPa": 1, "isobaricInPa": 0.01}
_MONTHLY_STREAMS = ("moda", "mnth")
_MISSING = 1e30  # the library's own mark, 9999, is an ordinary height
_DAMAGE = (eccodes.CodesInternalError, ValueError)
_GRIDS: dict[str, Grid | None] = {}  # by checksum, since working out a grid costs more than unpacking it


@dataclass(frozen=True)
class GribStore(Store):
    """`places[step, level]` is a message's offset and the field's number in it: NCEP may pack u and v together."""

    places: np.ndarray
    scale: float
    offset: float

    def read(self, field: Field, windows: Sequence[Window]) -> list[np.ndarray]:
        cuts = [np.empty((len(field.levels), window.rows, window.columns)) for window in windows]
        by_step = defaultdict(list)
        for window, cut in zip(windows, cuts, strict=True):
            columns = np.r_[tuple(field.grid.column_runs(window))]
            by_step[window.step].append((cut, slice(window.row, window.row + window.rows), columns))
        for step, wanted in by_step.items():
            for level, (start, number) in enumerate(self.places[step].tolist()):
                with closing(_messages(field.path, start)) as messages:
                    slab = _values(next(islice(messages, number, None)), field.path)
                if field.quantity == "sst" and not self.offset:
                    slab[slab > 150] -= 273.15  # ecCodes files the short name `sst` under degC, whatever it is given
                for cut, rows, columns in wanted:
                    cut[level] = slab[rows, columns]
        return cuts

    def decode(self, stored: np.ndarray) -> np.ndarray:
        return stored * self.scale + self.offset


def scan_grib(path: Path, settings: Reanalysis) -> Iterator[Field | Unusable]:
    check_sections(path)
    found: dict[tuple, dict[float, tuple[int, int]]] = defaultdict(dict)
    start = number = -1
    for message in _messages(path):
        previous, start = start, eccodes.codes_get(message, "offset", int)
        number = number + 1 if start == previous else 0
        try:
            if quantity := quantity_named(eccodes.codes_get(message, "shortName")):
                level = _level(message, quantity)
                if level is not None and (not settings.levels or level in (SURFACE, *settings.levels)):
                    key = quantity, _grid(message), _conversion(message, quantity), *_time(message)
                    found[key].setdefault(level, (start, number))
        except Unusable as reason:
            yield reason
        except _DAMAGE as error:
            raise InputError(f"the GRIB message at byte {start:,} is damaged ({error})", path) from None
    series: dict[tuple, list] = defaultdict(list)
    for (*kind, time), places in found.items():
        series[*kind, tuple(sorted(places))].append((time, [places[level] for level in sorted(places)]))
    for (quantity, grid, conversion, timing, levels), steps in series.items():
        times, offsets = map(np.array, zip(*steps, strict=True))
        yield Field(path, quantity, levels, grid, timing(times), np.arange(len(times)), GribStore(offsets, *conversion))


def _messages(path: Path, start: int = 0) -> Any:
    """A generator of fields from an offset on. Each is valid until the next is asked for."""
    eccodes.codes_grib_multi_support_on()
    with path.open("rb", buffering=0) as file:
        file.seek(start)
        try:
            while (message := eccodes.codes_grib_new_from_file(file)) is not None:
                try:
                    yield message
                finally:
                    eccodes.codes_release(message)
        except eccodes.CodesInternalError as error:
            raise InputError(f"a damaged or truncated GRIB file ({error})", path) from None
        finally:
            eccodes.codes_grib_multi_support_reset_file(file)
            eccodes.codes_grib_multi_support_off()


def _level(message: int, quantity: str) -> float | None:
    if not QUANTITIES[quantity].on_levels:
        return SURFACE
    scale = _LEVEL_HPA.get(eccodes.codes_get(message, "typeOfLevel"))
    return scale and round(eccodes.codes_get(message, "level", float) * scale, 3)


def _conversion(message: int, quantity: str) -> tuple[float, float]:
    units = eccodes.codes_get(message, "units")
    if plain(units) not in QUANTITIES[quantity].units:
        raise Unusable(f"{units!r} is no unit of {QUANTITIES[quantity].description}")
    return QUANTITIES[quantity].units[plain(units)]


def _time(message: int) -> tuple[Any, np.datetime64]:
    """How to read the message's time, and that time."""
    date, clock, kind = (eccodes.codes_get(message, key) for key in ("dataDate", "dataTime", "stepType"))
    time = np.datetime64(
        f"{date // 10000:04}-{date // 100 % 100:02}-{date % 100:02}T{clock // 100:02}:{clock % 100:02}"
    )
    if _optional(message, "perturbationNumber"):
        raise Unusable("ensemble members")
    if _optional(message, "marsStream") in _MONTHLY_STREAMS or (kind in ("avgua", "avgid") and date % 100 == 1):
        return Timing.months, time.astype("datetime64[s]")
    if kind != "instant" or eccodes.codes_get(message, "endStep", int):
        raise Unusable("forecast steps or time averages, not analyses")
    return Timing.analyses, time.astype("datetime64[s]")


def _optional(message: int, key: str) -> Any:
    return eccodes.codes_get(message, key) if eccodes.codes_is_defined(message, key) else None


def _grid(message: int) -> Grid:
    kind, digest = (eccodes.codes_get(message, key) for key in ("gridType", "md5GridSection"))
    is_regular = kind in ("regular_ll", "regular_gg") and not _optional(message, "alternativeRowScanning")
    if is_regular and digest not in _GRIDS:
        lat, lon = (_shaped(message, eccodes.codes_get_array(message, key)) for key in ("latitudes", "longitudes"))
        _GRIDS[digest] = grid_of(lat[:, 0], lon[0])
    if not (grid := _GRIDS.get(digest)):
        raise Unusable(f"a {kind} grid; interpolate it to a regular latitude-longitude one")
    return grid


def _values(message: int, path: Path) -> np.ndarray:
    try:
        eccodes.codes_set(message, "missingValue", _MISSING)
        values = _shaped(message, eccodes.codes_get_values(message))
    except _DAMAGE as error:
        raise InputError(f"a GRIB message cannot be unpacked ({error})", path) from None
    values[values == _MISSING] = np.nan
    return values


def _shaped(message: int, points: np.ndarray) -> np.ndarray:
    columns, rows, by_column = (eccodes.codes_get(message, key, int) for key in ("Ni", "Nj", "jPointsAreConsecutive"))
    return points.reshape(columns, rows).T if by_column else points.reshape(rows, columns)
