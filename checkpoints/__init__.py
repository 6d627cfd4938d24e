"""The trained agents that ship with azero: one checkpoint for each built-in game."""
