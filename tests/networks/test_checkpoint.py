import contextlib
import json
import pickle

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from pydantic import RootModel

import azero
from azero.networks.finding import shipped_checkpoint
from azero.storage import save_arrays
from azero.train.recipes.schema import flatten

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)


def header_of(path):
    with safetensors.safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["azero"])


def rewritten(source, target, header=None, arrays=None):
    """A file that is wrong, though its checksum is right."""
    fields = RootModel[dict](header_of(source) | (header or {}))
    save_arrays(target, "checkpoint", fields, safetensors.numpy.load_file(source) | (arrays or {}))


DAMAGE = {
    "cut short": lambda good, bad: bad.write_bytes(good.read_bytes()[:-100]),
    "pickles are never loaded": lambda good, bad: bad.write_bytes(pickle.dumps({"weights": 1})),
    "is not an azero checkpoint": lambda good, bad: safetensors.numpy.save_file(
        {"w": np.ones(1)}, bad
    ),
    "upgrade azero": lambda good, bad: rewritten(good, bad, {"format": 99}),
    "train it again": lambda good, bad: rewritten(good, bad, {"format": 1}),
    "damaged checkpoint .ranges": lambda good, bad: rewritten(good, bad, {"ranges": 3}),
    "damaged checkpoint$": lambda good, bad: rewritten(
        good, bad, arrays={"weights/value.bias": np.full(2, np.nan, "f4")}
    ),
    "graph is damaged": lambda good, bad: rewritten(
        good, bad, arrays={"graph": np.arange(99, dtype="u1")}
    ),
    "have changed": lambda good, bad: rewritten(
        good, bad, {"game": {"spec": "connect4", "behaviour": "0"}}
    ),
    "there is no checkpoint": lambda good, bad: None,
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_bad_file_gets_one_clear_line(trained, tmp_path, message):
    DAMAGE[message](trained.checkpoint, tmp_path / "bad")
    with pytest.raises(azero.AzeroError, match=message) as raised:
        azero.load_agent(f"az:checkpoint={tmp_path / 'bad'}", "connect4")
    assert "\n" not in str(raised.value)


@given(st.floats(0, 1, exclude_max=True), st.integers(0, 7))
def test_any_flipped_bit_is_noticed(trained, tmp_path, depth, bit):
    data = bytearray(trained.checkpoint.read_bytes())
    data[int(depth**4 * len(data))] ^= 1 << bit  # the header is short, and comes first
    (tmp_path / "bad").write_bytes(data)
    with pytest.raises(azero.AzeroError):
        azero.load_agent(f"az:checkpoint={tmp_path / 'bad'}", "connect4")


@given(st.data(), JSON)
def test_any_header_gives_a_move_or_a_clear_error(trained, connect4, tmp_path, data, value):
    header = section = header_of(trained.checkpoint)
    keys = [key for key, _ in flatten(header) if not key.startswith("made.")]
    *sections, name = data.draw(st.sampled_from([*keys, *header])).split(".", 1)
    for each in sections:
        section = section[each]
    section[name] = value
    rewritten(trained.checkpoint, tmp_path / "odd", header)
    with contextlib.suppress(azero.AzeroError):
        assert azero.analyze(connect4, f"az:sims=9,checkpoint={tmp_path / 'odd'}").best in "1234567"


def test_a_graph_for_another_game_is_refused(trained, tmp_path):
    identity = header_of(shipped_checkpoint("tictactoe"))["game"]
    rewritten(trained.checkpoint, tmp_path / "odd", {"game": identity})
    with pytest.raises(azero.AzeroError, match="graph is damaged"):
        azero.load_agent(f"rollout:policy=network,checkpoint={tmp_path / 'odd'}", "tictactoe")


@pytest.mark.parametrize("other", ["tictactoe", "connect4:width=6,height=7"])
def test_another_games_checkpoint_is_refused(trained, other):
    with pytest.raises(azero.AzeroError, match=f"is for connect4, not {other}"):
        azero.load_agent(trained.agent, other)


def test_a_new_process_gets_the_same_answers(trained, python):
    done = python("-m", "azero", "analyze", "connect4", "--agent", trained.agent, "--json")
    here = azero.analyze("connect4", trained.agent)
    assert [(m["prior"], m["visits"]) for m in json.loads(done.stdout)["moves"]] == [
        (m.prior, m.visits) for m in here.moves
    ]


ANY_SIZE = """
from azero.game import OVER, Game
class Pick(Game):
    max_moves, observation_shape, loose_options = 1, (1,), ("size",)
    def __init__(self, size: int = 3): self.actions = size
    def initial(self): return -1
    def to_move(self, state): return 0 if state < 0 else OVER
    def legal(self, state): return list(range(self.actions))
    def play(self, state, action): return action
    def outcome(self, state): return [1, -1] if state == 1 else [-1, 1]
    def observe(self, state): return [1]
"""


def test_a_loose_option_that_changes_the_networks_shape_is_named(tiny, tmp_path):
    (game := tmp_path / "pick.py").write_text(ANY_SIZE, "utf-8")
    run = azero.train.train(str(game), iterations=1, out=tmp_path / "run", settings=tiny, workers=1)
    with pytest.raises(azero.AzeroError, match="other sizes than those of pick:size=4"):
        azero.load_agent(run.agent, f"{game}:size=4")
