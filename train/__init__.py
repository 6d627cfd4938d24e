"""Training by self-play. Workers turn weights into games; the learner turns games into weights."""

from .api import train
from .report import Report, Result

__all__ = ["Report", "Result", "train"]
