"""Sets of windows as rows of 64-bit words."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from eyewall.compute.kernels import kernel


def pack(masks: np.ndarray) -> np.ndarray:
    """Each boolean row as words, its first window in the lowest bit."""
    padded = np.pad(masks, [(0, 0), (0, -masks.shape[1] % 64)])
    return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view(np.uint64)


def _count_bits(typing_context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


popcount: Any = intrinsic(_count_bits)


@kernel
def overlap(one: np.ndarray, other: np.ndarray) -> int:
    """How many windows are in both sets."""
    total = 0
    for word in range(len(one)):
        total += popcount(one[word] & other[word])
    return total


@kernel
def match(holders: np.ndarray, antecedent: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with the windows that hold every item of an antecedent, which -1 pads."""
    for word in range(len(out)):
        out[word] = holders[antecedent[0], word]
    for item in antecedent[1:]:
        if item < 0:
            break
        for word in range(len(out)):
            out[word] &= holders[item, word]


@kernel
def claim(matched: np.ndarray, taken: np.ndarray, owners: np.ndarray, owner: int) -> bool:
    """Give `owner` the matched windows that are not yet taken, and say whether there were any."""
    any_free = np.uint64(0)
    for word in range(len(matched)):
        any_free |= matched[word] & ~taken[word]
    if not any_free:
        return False
    for word in range(len(matched)):
        free = matched[word] & ~taken[word]
        taken[word] |= free
        while free:
            below = free - np.uint64(1)
            owners[64 * word + popcount(below & ~free)] = owner
            free &= below
    return True
