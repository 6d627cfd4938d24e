"""Playing and studying in the browser."""
