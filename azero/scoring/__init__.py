"""Counting a finished game of Go, for the terminal, the browser, records and GTP.

The rules count every stone as alive, and self-play and matches keep to that. People pass without
capturing the stones that cannot live, and expect a count that leaves those out.
"""

from azero.scoring.count import (
    Count,
    capturing_move,
    format_result,
    is_go,
    is_hopeless,
    judge,
    resume,
)

__all__ = ["Count", "capturing_move", "format_result", "is_go", "is_hopeless", "judge", "resume"]
