"""One TOML recipe for each built-in game."""
