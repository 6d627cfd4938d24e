"""Keeping track of the range of each input, so that a network's input scaling follows it."""

from collections.abc import Mapping

import numpy as np

from azero.jit import Array
from azero.networks.scaling import InputScaling
from azero.storage import group, prefixed


class InputRanges:
    """The least and the greatest value seen in each input. Good play often widens them."""

    def __init__(self, kind: str, observations: Array) -> None:
        """A convolution needs one scale for a whole plane. A user's own network, which may rely on
        the exact values, gets no scaling."""
        self._axes = (0,) if kind == "dense" else (0, -2, -1)
        self._ranges = {} if kind == "custom" else self._ranges_of(observations)
        self.scaling = self._fit()

    def widen(self, observations: Array) -> None:
        if self._ranges:
            new = self._ranges_of(observations)
            self._ranges["low"] = np.minimum(self._ranges["low"], new["low"])
            self._ranges["high"] = np.maximum(self._ranges["high"], new["high"])
            self.scaling = self._fit()

    def state(self) -> dict[str, Array]:
        return prefixed("inputs", self._ranges)

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """A run of format 2 has no ranges, and goes on without scaling, as its network expects."""
        self._ranges = group("inputs", arrays)
        self.scaling = self._fit()

    def _ranges_of(self, observations: Array) -> dict[str, Array]:
        extremes = (reduce(observations, self._axes, keepdims=True) for reduce in (np.min, np.max))
        return dict(zip(("low", "high"), extremes, strict=True))

    def _fit(self) -> InputScaling | None:
        return InputScaling.for_range(**self._ranges) if self._ranges else None
