"""What a report holds. Its JSON has these fields. Every interval is a 95% one."""

from dataclasses import dataclass

from azero.arena.teams import Unit
from azero.reports.course import Course
from azero.reports.fairness import Fairness
from azero.reports.moves import Moves
from azero.reports.openings import Openings
from azero.reports.skill import Skill
from azero.reports.variants import Variants


@dataclass(frozen=True)
class Study:
    """All that was found about one variant."""

    variant: str
    """Such as `players=3`. Without `vary`, it is the game's spec."""
    game: str
    agent: str
    teams: tuple[tuple[int, ...], ...]
    """The seats of each team. A seat that plays for itself is a team of one."""
    team_names: tuple[str, ...]
    unit: Unit
    fairness: Fairness
    skill: Skill
    course: Course
    moves: Moves
    openings: Openings

    @property
    def answers(self) -> dict[str, tuple[str, ...]]:
        """By question."""
        return {
            "Is it fair?": self.fairness.answer,
            "Skill or luck?": self.skill.answer,
            "How does a game go?": self.course.answer,
            "Which moves are dominant, or never worth taking?": self.moves.answer,
            "Which first moves are strong?": self.openings.answer,
        }


@dataclass(frozen=True)
class Report:
    game: str
    games: int
    """At each level of play. The other trials take a multiple of it."""
    sims: int
    """Of the strongest player."""
    seed: int
    studies: tuple[Study, ...]
    """One for each variant."""
    variants: Variants | None
    files: tuple[str, ...] = ()
