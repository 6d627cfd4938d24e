"""Room for compiled code to work in, without the cost of allocating it there."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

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


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def scratch(_typing: Any, length: Any) -> Any:
    """An unset `int32` array on the stack, good until the function that made it returns.

    `length` must be a constant, and should be small.
    """
    if not isinstance(length, types.IntegerLiteral):
        return None
    result = types.int32[::1]

    def generate(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        size, itemsize = (context.get_constant(types.intp, n) for n in (length.literal_value, 4))
        data = cgutils.alloca_once(builder, context.get_data_type(types.int32), size=size)
        view = context.make_array(result)(context, builder)
        context.populate_array(
            view, data=data, shape=[size], strides=[itemsize], itemsize=itemsize, meminfo=None
        )
        return view._getvalue()

    return result(length), generate
