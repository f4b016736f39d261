"""Cutting windows from a NetCDF variable by the shortest way that its layout on disk allows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

import deflate
import h5py
import netCDF4
import numpy as np
from scipy.io import netcdf_file

from eyewall.errors import InputError
from eyewall.formats.grids.chunks import ROLES, Box, cut_chunks
from eyewall.formats.grids.field import Field, Store
from eyewall.formats.grids.grid import Window

Layout = Literal["classic", "hdf5", "library"]
DAMAGE = (OSError, RuntimeError, ValueError, deflate.DeflateError)


@dataclass(frozen=True)
class NetcdfStore(Store):
    """`axes` gives each dimension's role or, if it has none, the entries to merge along it."""

    name: str
    layout: Layout
    axes: tuple[str | tuple[int, ...], ...]
    levels: tuple[int, ...]
    scale: float
    offset: float
    missing: tuple[float, ...]

    def read(self, field: Field, windows: Sequence[Window]) -> list[np.ndarray]:
        runs = [list(field.grid.column_runs(window)) for window in windows]
        boxes = [
            Box(window.step, slice(window.row, window.row + window.rows), columns)
            for window, parts in zip(windows, runs, strict=True)
            for columns in parts
        ]
        choices = [(axis,) if isinstance(axis, str) else axis for axis in self.axes]
        try:
            first, *others = (self._cut(field.path, axes, boxes) for axes in product(*choices))
        except DAMAGE as error:
            raise InputError(f"variable {self.name!r} is damaged ({error})", field.path) from None
        for other in others:
            first = [np.where(np.isnan(self.decode(a)), b, a) for a, b in zip(first, other, strict=True)]
        cuts = iter(first)
        return [next(cuts) if len(parts) == 1 else np.concatenate([next(cuts) for _ in parts], 2) for parts in runs]

    def decode(self, stored: np.ndarray) -> np.ndarray:
        values = stored.astype(float, order="C")
        for mark in self.missing:
            values[values == mark] = np.nan
        if self.scale != 1:
            values *= self.scale
        if self.offset:
            values += self.offset
        return values

    def _cut(self, path: Path, axes: tuple, boxes: list[Box]) -> list[np.ndarray]:
        with self._open(path) as array:
            if isinstance(array, h5py.Dataset):
                return cut_chunks(array, axes, self.levels, boxes)
            return list(map(self._slicer(array, axes), boxes))

    def _slicer(self, array: Any, axes: tuple) -> Callable[[Box], np.ndarray]:
        present = [axis for axis in axes if axis in ROLES[1:]]
        order = [present.index(role) for role in ROLES if role in present]
        first, last = self.levels[0], self.levels[-1]
        picks = slice(None) if last - first + 1 == len(self.levels) else np.subtract(self.levels, first)

        def cut(box: Box) -> np.ndarray:
            where = {"time": box.step, "level": slice(first, last + 1), "lat": box.rows, "lon": box.columns}
            block = np.asarray(array[tuple(where.get(axis, axis) for axis in axes)]).transpose(order)
            return block[picks] if "level" in axes else block[None]

        return cut

    @contextmanager
    def _open(self, path: Path) -> Iterator[Any]:
        if self.layout == "classic":
            yield _map_classic(path, self.name)
        elif self.layout == "hdf5":
            with h5py.File(path) as file:
                array = file[self.name]
                start = array.id.get_offset()
                yield array if array.chunks else np.memmap(path, array.dtype, "r", start, array.shape)
        else:
            with netCDF4.Dataset(path) as dataset:
                dataset.set_auto_maskandscale(False)
                yield dataset[self.name]


def layout_of(path: Path, variable: Any) -> Layout:
    """Plain arrays are mapped into memory and deflated chunks inflated directly. The rest go through the library."""
    model = variable.group().data_model
    if model in ("NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET"):
        return "classic"
    if not model.startswith("NETCDF4"):
        return "library"
    with h5py.File(path) as file:
        array = file[variable.name]
        plist = array.id.get_create_plist()
        filters = [plist.get_filter(index)[0] for index in range(plist.get_nfilters())]
        if array.chunks:
            direct = filters in ([], [h5py.h5z.FILTER_DEFLATE], [h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_DEFLATE])
        else:
            direct = array.id.get_offset() is not None
        return "hdf5" if direct and array.shape == variable.shape else "library"


def _map_classic(path: Path, name: str) -> np.ndarray:
    """The variable as an array on the mapped file."""
    with netcdf_file(path, mmap=True) as file:
        view = file.variables[name].data
        start = view.ctypes.data - file._mm_buf.ctypes.data
        shape, kind, strides = view.shape, view.dtype, view.strides
        del view  # SciPy can't close its own map while an array uses it
    return np.ndarray(shape, kind, np.memmap(path, np.uint8, "r"), start, strides)
