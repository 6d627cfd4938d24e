"""Arrays for compiled code to work in, which cannot allocate its own."""

import math
from typing import Any

import numpy as np

from azero.jit import Array

CACHE_LINE = 64


def aligned(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """Zeros that start on a cache line."""
    size = math.prod(shape) * dtype.itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % CACHE_LINE)


def enlarged(array: Array, length: int, axis: int = 0) -> Array:
    """`array`, or a copy of it that zeros extend to `length` along `axis`."""
    if array.shape[axis] >= length:
        return array
    larger = aligned((*array.shape[:axis], length, *array.shape[axis + 1 :]), array.dtype)
    larger[tuple(slice(size) for size in array.shape)] = array
    return larger
