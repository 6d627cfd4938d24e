"""A trained network as one ONNX file, for programs that are not azero."""

from importlib.metadata import version
from pathlib import Path

import numpy as np
import onnx

from azero.errors import AzeroError, summary
from azero.files import user_path, write_new
from azero.networks.checkpoint import Header
from azero.networks.finding import LATEST, shipped_checkpoint
from azero.networks.graph import INPUT, OUTPUTS, with_weights
from azero.networks.scaling import InputScaling
from azero.storage import group, load_arrays

MEANINGS = {
    INPUT: "What the game's observe gives for each position, from the view of the seat to move.",
    OUTPUTS[0]: "The priors are the softmax of logits / softness over the legal actions only.",
    OUTPUTS[1]: "Expected outcomes from -1 to 1: for the seat to move, then the seats after it.",
}


def export(checkpoint: str | Path, out: str | Path) -> Path:
    """Write a network to the new file `out`, in float32, and return its path.

    `checkpoint` is a file, a run directory, or the name of a game whose agent ships.
    """
    source, out = _find(checkpoint), user_path(out)
    if out.suffix.lower() != ".onnx":
        raise AzeroError(
            f"export writes ONNX, so the name of its file must end in .onnx, unlike {out}"
        )
    # No game is needed to export its network, so a user's rules need not be at hand.
    header, arrays = load_arrays(source, "checkpoint", Header)
    if header.agent != "az":
        raise AzeroError(f"{source} holds {header.agent}'s patterns; only az's networks export")
    if "graph" in arrays and not arrays["graph"].size:
        raise AzeroError(
            f"the network {header.architecture.name} in {source} has no ONNX graph, because "
            "torch.onnx.export failed on it when it was trained; it runs only in torch"
        )
    try:
        weights = group("weights", arrays)
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise ValueError("a weight is not finite")
        model = with_weights(arrays["graph"].tobytes(), weights)
        if scaling := InputScaling.from_arrays(arrays):
            _prepend(scaling, model)
        _describe(model, header)
        onnx.checker.check_model(model)
    except Exception as error:  # the errors of protobuf and ONNX share no other base
        raise AzeroError(f"{source} is a damaged checkpoint ({summary(error)})") from error
    write_new(out, model.SerializeToString())
    return out


def _find(checkpoint: str | Path) -> Path:
    path = user_path(checkpoint)
    if path.is_dir():
        return path / LATEST
    return path if path.exists() else shipped_checkpoint(str(checkpoint)) or path


def _prepend(scaling: InputScaling, model: onnx.ModelProto) -> None:
    graph = model.graph
    for node in graph.node:
        node.input[:] = ["scaled" if name == INPUT else name for name in node.input]
    graph.initializer.extend(map(onnx.numpy_helper.from_array, scaling, scaling._fields))
    graph.node.insert(0, onnx.helper.make_node("Sub", [INPUT, "offset"], ["shifted"]))
    graph.node.insert(1, onnx.helper.make_node("Mul", ["shifted", "factor"], ["scaled"]))


def _describe(model: onnx.ModelProto, header: Header) -> None:
    """Runtimes show a model's metadata, and viewers its doc strings, so the text is in both."""
    model.producer_name, model.producer_version = "azero", version("azero")
    model.doc_string = f"A policy and value network for {header.game.spec}."
    search = {"exploration": header.exploration, "softness": header.softness}
    metadata = {"game": header.game.spec} | {name: f"{value:g}" for name, value in search.items()}
    for tensor in (*model.graph.input, *model.graph.output):
        sizes = ", ".join(str(size.dim_value) for size in tensor.type.tensor_type.shape.dim[1:])
        tensor.doc_string = f"float32 [batch, {sizes}]. {MEANINGS[tensor.name]}"
        metadata[tensor.name] = tensor.doc_string
    onnx.helper.set_model_props(model, metadata)
