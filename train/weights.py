"""What the learner sends to the workers."""

from typing import NamedTuple

import numpy as np

from azero.evaluators import Evaluator
from azero.jit import Array
from azero.networks.quantise import Ranges
from azero.networks.scaling import InputScaling
from azero.storage import prefixed


class WeightsVersion(NamedTuple):
    """The network as it was after one iteration."""

    evaluator: Evaluator
    weights: dict[str, Array]
    ranges: Ranges
    """For int8 inference. Empty if it runs in floating point."""
    scaling: InputScaling | None = None

    def arrays(self) -> dict[str, Array]:
        """What `Publisher.load` reads."""
        ranges = {name: np.array(pair) for name, pair in self.ranges.items()}
        arrays = prefixed("weights", self.weights) | prefixed("ranges", ranges)
        return arrays | (self.scaling.arrays() if self.scaling else {})
