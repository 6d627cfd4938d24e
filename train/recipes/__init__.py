"""The settings of a run. The TOML files hold those of the built-in games."""
