"""Measuring agents: on one position, on a file of positions, and against each other."""
