"""Policy and value networks, and their checkpoints.

Each network is written once, in torch (`towers`). A checkpoint also holds its ONNX graph, so
playing on the CPU does not import torch.
"""
