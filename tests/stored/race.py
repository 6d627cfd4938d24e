"""A user's own game, with a die and an input that is far from 1. Runs of it are stored here."""

from azero.game import CHANCE, OVER, Game


class Race(Game):
    """Step 1, or roll to step 0 to 3. The first to reach the goal wins."""

    actions, max_moves, observation_shape = 4, 2000, (2,)

    def __init__(self, goal: int = 12):
        self.goal = goal

    def initial(self):
        return 0, 0, 0, False  # the mover's place, the other's, the mover, whether a roll is due

    def to_move(self, state):
        return OVER if state[1] >= self.goal else CHANCE if state[3] else state[2]

    def legal(self, state):
        return [0, 1, 2, 3] if state[3] else [0, 1]

    def play(self, state, action):
        own, other, seat, is_rolling = state
        if action and not is_rolling:
            return own, other, seat, True
        return other, own + (action if is_rolling else 1), 1 - seat, False

    def outcome(self, state):
        return [1, -1] if state[2] else [-1, 1]

    def observe(self, state):
        return [state[0], state[1]]
