"""Training by self-play. Start reading at `loop.py`: play, store, learn, publish."""

from .api import train
from .monitoring.report import Report, Result

__all__ = ["Report", "Result", "train"]
