"""Bringing a game's inputs to the size that a network learns best from, and that int8 can hold."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from azero.jit import Array
from azero.storage import group, prefixed

SMALLEST, LARGEST = 0.5, 2.0
"""An input whose greatest size is between these is left as it is."""


class InputScaling(NamedTuple):
    """input = (observation - offset) · factor, for each element or each plane."""

    offset: Array
    factor: Array

    @classmethod
    def for_range(cls, low: Array, high: Array) -> "InputScaling | None":
        """The scaling for inputs that have been seen in these ranges; None if they need none.

        A range that is further from 0 than it is wide, such as 2000 to 2009, is first moved
        towards 0. The scaling is continuous in the range, so it can be updated during training.
        """
        width = high - low
        offset = np.where(width > 0, np.clip(np.zeros_like(low), low - width, high + width), 0)
        size = np.maximum(np.abs(low - offset), np.abs(high - offset))
        wanted = np.clip(size, np.float32(SMALLEST) * (width > 0), LARGEST)
        factor = np.divide(wanted, size, out=np.ones_like(size), where=size > 1e-30)
        return cls(offset, factor) if offset.any() or (factor != 1).any() else None

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "InputScaling | None":
        stored = group("scaling", arrays)
        return cls(**stored) if stored else None

    def arrays(self) -> dict[str, Array]:
        return prefixed("scaling", self._asdict())

    def __call__(self, observations: Array) -> Array:
        inputs: Array = observations - self.offset
        inputs *= self.factor
        return inputs
