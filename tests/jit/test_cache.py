import os

import pytest
from numba.extending import overload

from azero.jit.digest import digest_of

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
VECTORIZED = """
import numba

@numba.vectorize(["int64(int64)"])
def twice(n):
    return 2 * n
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


def test_a_helper_that_cannot_be_described_is_compiled_each_time(walk):
    helper = HELPER.replace("return 4", "return twice(2)") + VECTORIZED
    assert walk(helper=helper) == (4, 0)
    assert walk(helper=helper.replace("2 * n", "3 * n")) == (6, 0)


def test_an_edit_of_an_overload_is_seen():
    def goal():
        raise NotImplementedError

    def rule():
        return goal()

    digests = [digest_of(rule, has_lines=True)]
    overload(goal)(lambda: lambda: 4)
    digests.append(digest_of(rule, has_lines=True))
    assert None not in digests
    assert digests[0] != digests[1]


IN_A_WORKER = """
import pickle
import azero
from azero.errors import RulesError
game = pickle.loads(open("game.pickle", "rb").read())
print(azero.Position(game).play(0).ply, sum(game.rules.to_move.stats.cache_hits.values()))
try:
    game.play(game.initial()[:0], 0)
except RulesError as error:
    print(error)
"""
PACK = """
import azero
from azero.parallel.processes import pack
open("game.pickle", "wb").write(pack(azero.Position("walk.py").game))
"""


def test_a_worker_without_the_files_uses_the_cache_and_names_the_line(walk, python, tmp_path):
    walk()
    environment = os.environ | {"AZERO_CACHE_DIR": str(tmp_path / "cache")}
    python("-B", "-c", PACK, env=environment)
    for name in ("walk.py", "helper.py"):
        (tmp_path / name).unlink()
    assert python("-c", IN_A_WORKER, env=environment).stdout.splitlines() == [
        "1 1",
        "play raised IndexError: index is out of bounds (walk.py, line 17)",
    ]
