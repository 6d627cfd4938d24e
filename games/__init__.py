"""The built-in games: one module of rules each."""
