import json
import pickle

import numpy as np
import pytest
import safetensors.numpy

import azero


def rewritten(source, target, header=None, arrays=None):
    with safetensors.safe_open(source, "numpy") as file:
        fields = json.loads(file.metadata()["azero"]) | (header or {})
    tensors = safetensors.numpy.load_file(source) | (arrays or {})
    safetensors.numpy.save_file(tensors, target, {"azero": json.dumps(fields)})


DAMAGE = {
    "cut short": lambda good, bad: bad.write_bytes(good.read_bytes()[:-100]),
    "pickles are never loaded": lambda good, bad: bad.write_bytes(pickle.dumps({"weights": 1})),
    "is not an azero checkpoint": lambda good, bad: safetensors.numpy.save_file(
        {"w": np.ones(1)}, bad
    ),
    "upgrade azero": lambda good, bad: rewritten(good, bad, {"format": 99}),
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
