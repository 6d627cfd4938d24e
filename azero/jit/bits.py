"""Sets of cells as the bits of a 64-bit integer, for compiled rules."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from azero.jit import Array, inline


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(_typing: Any, _bits: Any) -> Any:
    """How many bits are set."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), generate


@inline
def lowest_bit(bits: int) -> int:
    """The number of the lowest bit that is set."""
    return int(count_bits(~bits & (bits - 1)))


@inline
def unpack(bits: int, masks: Array, planes: Array, plane: int) -> None:
    """Write a set of cells as one of the flattened `planes`. `masks` has the bit of each cell."""
    first = np.uint64(plane * len(masks))
    for cell in range(np.uint64(len(masks))):
        planes[first + cell] = np.float32(bits & masks[cell] != 0)


@inline
def shifted(bits: int, step: int) -> int:
    """Each bit moved up by `step`, or down if that is negative. Zeros come in at either end."""
    return bits << step if step >= 0 else int(np.int64(np.uint64(bits) >> np.uint64(-step)))
