"""Cutting boxes from a chunked HDF5 array.

Each chunk is inflated once for all boxes, by libdeflate, and only the bytes inside a box are unshuffled.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import deflate
import h5py
import numpy as np

ROLES = ("time", "level", "lat", "lon")
_STACK_BYTES = 1 << 20


class Box(NamedTuple):
    step: int
    rows: slice
    columns: slice


def cut_chunks(array: h5py.Dataset, axes: tuple, levels: Sequence[int], boxes: Sequence[Box]) -> list[np.ndarray]:
    """Each box by level, row and column. `axes` holds each dimension's role, or the entry to take along it."""
    chunks = _Chunks(array, axes)
    steps, depth, height, width = chunks.shape
    cuts = [np.empty((len(levels), _length(box.rows), _length(box.columns), chunks.item), np.uint8) for box in boxes]
    pieces = defaultdict(list)
    for box, cut in zip(boxes, cuts, strict=True):
        for row, rows, cut_rows in _overlaps(box.rows, height):
            for column, columns, cut_columns in _overlaps(box.columns, width):
                piece = cut[:, cut_rows, cut_columns], box.step % steps, rows, columns
                pieces[box.step - box.step % steps, row, column].append(piece)
    stacks = list(_stacks(levels, depth, max(1, _STACK_BYTES // chunks.size)))
    for (step, row, column), wanted in pieces.items():
        for tops, cut_levels, chunk, level in stacks:
            stack = chunks.load(step, tops, row, column)
            for cut, time, rows, columns in wanted:
                cut[cut_levels] = stack[chunk, time, level, rows, columns]
    return [cut.view(array.dtype)[..., 0] for cut in cuts]


class _Chunks:
    def __init__(self, array: h5py.Dataset, axes: tuple) -> None:
        self.array, self.axes, self.item = array, axes, array.dtype.itemsize
        self.stored, self.deflated, self.shuffled = array.chunks, bool(array.compression), array.shuffle
        self.size = prod(self.stored) * self.item
        sizes = list(zip(axes, self.stored, strict=True))
        self.shape = tuple(dict(sizes).get(role, 1) for role in ROLES)
        self.origin = [0 if axis in ROLES else axis - axis % size for axis, size in sizes]
        self.entries = [slice(None) if axis in ROLES else axis % size for axis, size in sizes]
        present = [axis for axis in axes if axis in ROLES]
        self.order = [1 + present.index(role) for role in ROLES if role in present]

    def load(self, step: int, tops: list[int], row: int, column: int) -> np.ndarray:
        """The chunks that start at these levels, by chunk, time, level, row, column and byte."""
        where = {"time": step, "lat": row, "lon": column, "level": 0}
        origin = [where.get(axis, start) for axis, start in zip(self.axes, self.origin, strict=True)]
        parts = []
        for top in tops:
            if top:
                origin[self.axes.index("level")] = top
            parts.append(self._bytes(tuple(origin)))
        stack = np.frombuffer(parts[0] if len(parts) == 1 else b"".join(parts), np.uint8)
        if self.shuffled:
            stack = np.moveaxis(stack.reshape(len(tops), self.item, *self.stored), 1, -1)
        else:
            stack = stack.reshape(len(tops), *self.stored, self.item)
        return stack[:, *self.entries].transpose(0, *self.order, -1).reshape(len(tops), *self.shape, self.item)

    def _bytes(self, origin: tuple[int, ...]) -> bytes | bytearray:
        try:
            skipped_filters, stored = self.array.id.read_direct_chunk(origin)
        except OSError, RuntimeError:  # never written, so it holds the fill value; if damaged, it fails again below
            skipped_filters = True
        if not skipped_filters:
            return deflate.zlib_decompress(stored, self.size) if self.deflated else stored
        block = self.array[tuple(slice(start, start + size) for start, size in zip(origin, self.stored, strict=True))]
        whole = np.pad(block, [(0, size - held) for size, held in zip(self.stored, block.shape, strict=True)])
        items = whole.reshape(-1, 1).view(np.uint8)
        return (items.T if self.shuffled else items).tobytes()


def _length(span: slice) -> int:
    return span.stop - span.start


def _overlaps(span: slice, size: int) -> Iterator[tuple[int, slice, slice]]:
    """For each chunk that a span touches: its start, and their common part within the chunk and within the span."""
    for origin in range(span.start - span.start % size, span.stop, size):
        start, stop = max(span.start, origin), min(span.stop, origin + size)
        yield origin, slice(start - origin, stop - origin), slice(start - span.start, stop - span.start)


def _stacks(levels: Sequence[int], depth: int, most: int) -> Iterator[tuple[list[int], slice, np.ndarray, np.ndarray]]:
    """Groups of chunks small enough to load together: their first levels, and where each wanted level is in them."""
    tops, chunk = np.unique(np.floor_divide(levels, depth) * depth, return_inverse=True)
    for first in range(0, len(tops), most):
        held = slice(*np.searchsorted(chunk, [first, first + most]))
        yield tops[first : first + most].tolist(), held, chunk[held] - first, np.mod(levels[held], depth)
