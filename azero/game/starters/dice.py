"""My game. For now it is a game of pushing your luck: change it into yours.

azero play my_game.py                play it, even before training
azero check my_game.py               find mistakes in the rules
azero train my_game.py               train an agent by self-play
azero balance my_game.py:players=3   is this variant fair?
"""

from azero.game import Dice, State


class TwoDice(State):
    """Roll two dice as often as you dare: a 1 loses the turn's points, and holding banks them."""

    def __init__(self, players: int = 2, target: int = 50) -> None:
        self.seats, self.target = players, target
        self.banked = [0] * players
        self.at_stake = 0
        self.dice = Dice(2)

    def moves(self) -> list[str]:
        return ["roll", "hold"] if self.at_stake else ["roll"]

    def play(self, move: str) -> None:
        if move == "roll":
            self.dice[0], self.dice[1] = self.roll(6), self.roll(6)
            if 1 not in self.dice:
                self.at_stake += sum(self.dice)
                return
        else:
            self.banked[self.turn] += self.at_stake
            if self.banked[self.turn] >= self.target:
                self.win(self.turn)
        self.at_stake = 0
        self.next_turn()
