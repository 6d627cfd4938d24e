"""Pig agents against the optimal policy, and against two players who hold at 20.

    python benchmarks/pig.py TWO_PLAYER_AGENT [THREE_PLAYER_AGENT]

Against optimal play from alternating seats, an agent wins half of the games less what its choices
give away. Adding that up for each game leaves out the luck of the dice, and needs far fewer games.
"""

import math
import statistics
import sys
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

import azero
from azero.agents.base import Turn
from azero.errors import Forfeit
from azero.game import Array, compiled

TARGET, GAMES = 100, 4000
ROLL, HOLD = range(2)


@compiled
def action_values(wins: Array, own: int, other: int, stake: int) -> tuple[float, float]:
    """The mover's chances of winning after a roll, and after holding."""
    if own + stake >= TARGET:
        return 0.0, 1.0
    roll = 1 - wins[other, own, 0]
    for face in range(2, 7):
        roll += 1 if own + stake + face >= TARGET else wins[own, other, stake + face]
    return roll / 6, 1 - wins[other, own + stake, 0]


@compiled
def solve(wins: Array) -> None:
    """Value iteration, from the highest sums of scores down, since the sum never falls."""
    for total in range(2 * TARGET - 2, -1, -1):
        change = 1.0
        while change > 1e-12:
            change = 0.0
            for own in range(max(0, total - TARGET + 1), min(total + 1, TARGET)):
                for stake in range(TARGET - 1 - own, -1, -1):
                    value = max(action_values(wins, own, total - own, stake))
                    change = max(change, abs(value - wins[own, total - own, stake]))
                    wins[own, total - own, stake] = value


WINS = np.zeros((TARGET, TARGET, TARGET))


def values_in(position: azero.Position) -> tuple[float, float]:
    mover, stake, _, *scores = position.state.tolist()
    return action_values(WINS, scores[mover], scores[1 - mover], stake)


class Optimal(azero.Agent):
    def choose(self, position: azero.Position, seed: int) -> int:
        return int(np.argmax(values_in(position)))


class HoldAt(azero.Agent):
    def __init__(self, limit: int) -> None:
        self.limit, self.name = limit, f"hold at {limit}"

    def choose(self, position: azero.Position, seed: int) -> int:
        return HOLD if position.state[1] >= self.limit else position.legal[0]


class Audited(azero.Agent):
    """Adds up the chances that an agent gives away, for each board."""

    def __init__(self, agent: azero.Agent) -> None:
        self.agent, self.boards = agent, agent.boards
        self.regrets: dict[int, float] = defaultdict(float)

    def seated(self, boards: int) -> "Audited":
        self.agent = self.agent.seated(boards)
        return self

    def choose(self, position: azero.Position, seed: int) -> int:
        return self.agent.choose(position, seed)

    def choose_all(self, turns: Sequence[Turn]) -> Sequence[int | Forfeit]:
        actions = self.agent.choose_all(turns)
        for turn, action in zip(turns, actions, strict=True):
            values = values_in(turn.position)
            self.regrets[turn.board] += max(values) - values[action == HOLD]
        return actions


def main() -> None:
    solve(WINS)
    print(f"With optimal play the first seat wins {WINS[0, 0, 0]:.2%}.")
    for agent in (HoldAt(25), azero.load_agent(sys.argv[1], "pig")):
        audited = Audited(agent)
        (pair,) = azero.compare("pig", [audited, Optimal()], games=GAMES, opening_moves=0).pairs
        regrets = list(audited.regrets.values())
        margin = 1.96 * statistics.stdev(regrets) * math.sqrt(len(regrets)) / GAMES
        print(
            f"{agent} against it: {0.5 - sum(regrets) / GAMES:.2%} +- {margin:.2%} by its choices, "
            f"{pair.score:.1%} ({pair.score_low:.1%} to {pair.score_high:.1%}) by its wins"
        )
    for spec in sys.argv[2:]:
        result = azero.compare("pig:players=3", [spec, HoldAt(20)], games=GAMES, opening_moves=0)
        (pair,) = result.pairs
        print(
            f"{spec} against two who hold at 20: "
            f"{pair.score:.1%} ({pair.score_low:.1%} to {pair.score_high:.1%})"
        )


if __name__ == "__main__":
    main()
