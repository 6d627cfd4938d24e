"""What a run shows of itself: metrics, strength tests, the live display and the figure."""
