"""Our agents as an engine that speaks the Go Text Protocol."""
