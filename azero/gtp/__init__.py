"""The Go Text Protocol, version 2: its syntax, and outside engines as our opponents."""
