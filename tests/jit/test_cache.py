import os

import pytest

GAME = """
import numpy as np
import helper
from azero.game import OVER, CompiledGame, Rules, compiled

@compiled
def to_move(state, params):
    return OVER if state[0] >= helper.goal() else 0

@compiled
def legal(state, params, actions):
    actions[0] = 0
    return 1

@compiled
def play(state, params, action):
    state[0] += STEP

@compiled
def nothing(state, params, out):
    pass

STEP = 1

class Walk(CompiledGame):
    rules = Rules(to_move, legal, play, nothing, nothing)
    seats, actions, max_moves, observation_shape = 1, 1, 99, (1,)

    def initial(self):
        return np.zeros(1, np.int64)
"""
HELPER = """
from azero.game import compiled

@compiled
def goal():
    return 4
"""
PLAY = """
import azero
game = azero.load_game("walk.py")
position = azero.Position(game)
while not position.is_over:
    position = position.play(0)
print(position.ply, sum(game.rules.to_move.stats.cache_hits.values()))
"""


@pytest.fixture
def walk(python, tmp_path):
    """Plays the game in a new process: its length, and whether `to_move` came from the cache."""

    def run(game=GAME, helper=HELPER, cache=tmp_path / "cache"):
        (tmp_path / "walk.py").write_text(game, encoding="utf-8")
        (tmp_path / "helper.py").write_text(helper, encoding="utf-8")
        done = python("-B", "-c", PLAY, env=os.environ | {"AZERO_CACHE_DIR": str(cache)})
        return tuple(map(int, done.stdout.split()))

    return run


def test_code_is_reused_until_the_rules_or_their_helpers_change(walk):
    assert walk() == (4, 0)
    assert walk() == (4, 1)
    assert walk(helper=HELPER.replace("4", "6")) == (6, 0)
    assert walk(game=GAME.replace("STEP = 1", "STEP = 2"))[0] == 2


def test_a_cache_that_cannot_be_written_is_done_without(walk, tmp_path):
    (tmp_path / "file").touch()
    assert walk(cache=tmp_path / "file" / "cache") == (4, 0)
