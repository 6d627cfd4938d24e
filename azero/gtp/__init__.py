"""The Go Text Protocol, version 2: outside engines as our opponents, and our agents as engines."""
