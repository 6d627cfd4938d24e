"""Policy and value networks: the long-term memory.

Each network is written once, in torch (`towers`), and exported to an ONNX graph (`export`).
`checkpoint` and `quantise` work on that graph and plain arrays, so playing never imports torch.
"""
