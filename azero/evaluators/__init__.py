"""Running networks: by ONNX Runtime on the CPU, and by torch on a GPU. Start at `loading`."""

from azero.search.evaluator import Evaluator

__all__ = ["Evaluator"]
