"""Arithmetic for Numba kernels that the compiler can spread over SIMD lanes."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import overload

# Sums may be reordered and products fused; NaN and infinity keep their meaning.
# A helper that is not inlined exists twice, reordered in two ways, and a fresh kernel calls another than a cached one.
kernel = numba.njit(
    cache=True, nogil=True, forceinline=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy"
)

_TAYLOR = tuple(np.float32(math.log(2) ** power / math.factorial(power)) for power in range(7, -1, -1))
_LOG2_E = np.float32(math.log2(math.e))
_FLOOR = np.float32(-40)  # keeps products of a few results clear of subnormal numbers, on which processors crawl


def decay(exponent: Any) -> Any:
    """exp(x) for x <= 0. Numba calls the C library for `exp` one value at a time, so float32 gets a polynomial."""
    return math.exp(exponent)


@overload(decay, jit_options={"fastmath": {"contract"}})
def _compile_decay(exponent: Any) -> Callable[[Any], Any]:
    def single(exponent: Any) -> Any:
        power = max(exponent, _FLOOR) * _LOG2_E
        whole = np.floor(power + np.float32(0.5))
        part, series = power - whole, np.float32(0)
        for coefficient in _TAYLOR:
            series = series * part + coefficient
        return series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)

    return single if exponent == numba.float32 else decay
