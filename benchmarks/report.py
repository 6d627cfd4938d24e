"""How often `report` finds a planted truth, and how often it claims something false.

python benchmarks/report.py [--seeds 40] [--games 200] [--minutes 0]

With minutes, each game is first trained, in a temporary folder.
"""

import argparse
import contextlib
import tempfile

import azero
from azero.game import Cards, State
from azero.reports.results import Study

CARDS = ("axe", "bow", "club", "dart", "egg", "flail")


class Draft(State):
    """Each seat is three times offered three cards, and takes one for its points and a die's.

    Cards are worth 3 points, but for the `axe` and the `egg`. The first seat starts `edge` ahead.
    """

    def __init__(self, players: int = 2, edge: int = 0, axe: int = 3, egg: int = 3) -> None:
        self.seats, self.axe, self.egg = players, axe, egg
        self.points = [edge] + [0] * (players - 1)
        self.offer = Cards(list(CARDS))
        self.taken = 0

    def setup(self) -> None:
        self.deal()

    def deal(self) -> None:
        for card in CARDS:
            if card not in self.offer:
                self.offer.add(card)
        for _ in range(3):
            self.draw(self.offer)

    def moves(self) -> list[str]:
        return [card for card in CARDS if card in self.offer]

    def play(self, card: str) -> None:
        worth = self.axe if card == "axe" else self.egg if card == "egg" else 3
        self.points[self.turn] += worth + self.roll(6)
        self.taken += 1
        if self.taken == 3 * self.seats:
            self.end()
        else:
            self.next_turn()
            self.deal()


PLANTED = {
    "": {"luck"},
    "players=3": {"luck"},
    "edge=2": {"luck", "seat 0 is favoured", "seat 1 is handicapped"},
    "axe=5": {"skill", "axe is dominant"},
    "egg=1": {"skill", "egg is never worth taking"},
}
"""The options of each game, and what a report should say of it."""


def claims(study: Study) -> set[str]:
    found = {f"seat {team} is favoured" for team in study.fairness.favoured}
    found |= {f"seat {team} is handicapped" for team in study.fairness.handicapped}
    found |= {f"{move.name} is {move.verdict}" for move in study.moves.ratings if move.verdict}
    found |= {f"{o.move} is a {o.verdict} opening" for o in study.openings.ratings if o.verdict}
    return found | {study.skill.verdict} - {"unclear"}


def true_claims(options: str) -> set[str]:
    """Beside the axe, each other card is a little below the mean of the cards on offer."""
    weak = {"axe=5": CARDS[1:], "egg=1": ["egg"]}.get(options, [])
    best = {"axe is a dominant opening"} if options == "axe=5" else set()
    return PLANTED[options] | best | {f"{card} is a weak opening" for card in weak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("seeds", 40), ("games", 200), ("minutes", 0.0)):
        parser.add_argument(f"--{name}", type=type(default), default=default)
    arguments = parser.parse_args()
    print("game        all found  any false")
    for options, planted in PLANTED.items():
        game = azero.load_game(f"{__file__}:{options}")
        settings = {
            "minutes": arguments.minutes,
            "games": arguments.games,
            "sims": 64,
            "workers": 1,
        }
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            reports = [azero.report(game, seed=n, **settings) for n in range(arguments.seeds)]
        made = [claims(report.studies[0]) for report in reports]
        false = [each - true_claims(options) for each in made]
        found, wrong = sum(planted <= each for each in made), sum(map(bool, false))
        print(f"{options or 'fair':<11} {found:>9} {wrong:>10}  {'; '.join(set().union(*false))}")


if __name__ == "__main__":
    main()
