"""An evaluator whose network takes scaled observations."""

from numpy.typing import ArrayLike

from azero.evaluators import Evaluator
from azero.jit import Array
from azero.networks.scaling import InputScaling


class ScaledEvaluator:
    def __init__(self, evaluator: Evaluator, scaling: InputScaling) -> None:
        self._evaluator, self._scaling = evaluator, scaling

    def __call__(self, observations: Array) -> tuple[ArrayLike, ArrayLike]:
        return self._evaluator(self._scaling(observations))


def with_scaling(evaluator: Evaluator, scaling: InputScaling | None) -> Evaluator:
    return evaluator if scaling is None else ScaledEvaluator(evaluator, scaling)
