"""One side's clock, and how much of it to spend on a move."""

from dataclasses import dataclass, field

from azero.search.settings import MAX_SECONDS

SHARE, LAG = 0.9, 0.1
"""Search time = SHARE * the move's time - LAG seconds, so that the answer is never late."""
SHORTEST = 0.001
FEWEST_MOVES_LEFT = 15


@dataclass
class Clock:
    """Main time, then periods in each of which `stones` must be played. Times are in seconds."""

    main: float = 0.0
    period: float = 0.0
    stones: int = 0
    left: float = field(init=False)
    stones_left: int = field(init=False, default=0)
    """0 in main time."""

    def __post_init__(self) -> None:
        self.left = self.main
        if self._has_overtime and not self.main:
            self.left, self.stones_left = self.period, self.stones

    @property
    def is_unlimited(self) -> bool:
        """In the protocol, a period with 0 stones means no limit. GUIs also send all zeros."""
        return not self.stones if self.period else not self.main

    def set(self, left: float, stones: int) -> None:
        """Apply `time_left`. In Japanese overtime, its `stones` is the number of periods."""
        if self.is_unlimited and left > 0:  # the controller never sent `time_settings`
            self.main, self.period, self.stones = left, left * bool(stones), stones
        self.left, self.stones_left = left, min(stones, self.stones or stones)

    def allowance(self, moves_left: int) -> float | None:
        """The time for the next move; None if there is no limit."""
        if self.is_unlimited:
            return None
        seconds = self.left / (self.stones_left or max(moves_left, FEWEST_MOVES_LEFT))
        if self._has_overtime and not self.stones_left:
            seconds += self.period / self.stones
        return min(max(SHARE * seconds - LAG, seconds / 4, SHORTEST), MAX_SECONDS)

    def spend(self, seconds: float) -> None:
        """Count a move, for controllers that do not say what time is left."""
        self.left -= seconds
        if self._has_overtime and not self.stones_left and self.left <= 0:
            self.left, self.stones_left = self.left + self.period, self.stones
        if self.stones_left == 1 and self._has_overtime:
            self.left, self.stones_left = self.period, self.stones
        elif self.stones_left:
            self.stones_left -= 1

    @property
    def _has_overtime(self) -> bool:
        return self.period > 0 and self.stones > 0
