"""A run notices rules that have changed, and goes on after edits that change nothing."""

import shutil

import pytest

import azero

RULES = """
from pathlib import Path
from azero.game import OVER, Game

SETTINGS = Path(__file__).with_name("settings.txt").read_text(encoding="utf-8")


class Climb(Game):
    "Climb twelve steps of 0 to 3 rungs. Only good play passes rung 28 before the last step."
    seats, actions, max_moves, observation_shape = 1, 4, 12, (2,)

    def initial(self):
        return 0, 0

    def to_move(self, state):
        return OVER if state[0] == 12 else 0

    def legal(self, state):
        return [0, 1, 2, 3]

    def play(self, state, action):
        return state[0] + 1, state[1] + action

    def outcome(self, state):
        height = state[1] / 18 - 1
        return [height if state[1] < 32 or "safe" in SETTINGS else -1]

    def observe(self, state):
        return [state[0] / 12, state[1] / 36]
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory, tiny):
    folder = tmp_path_factory.mktemp("climb")
    (folder / "climb.py").write_text(RULES, "utf-8")
    (folder / "settings.txt").write_text("safe", "utf-8")
    options = {"out": folder / "runs/climb", "settings": tiny, "workers": 1}
    azero.train.train(str(folder / "climb.py"), iterations=12, **options)
    return folder


@pytest.fixture
def edit(original, tmp_path, monkeypatch):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    azero.errors.warn_once.cache_clear()

    def replace(old, new, name="climb.py"):
        text = (tmp_path / name).read_text("utf-8")
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new), "utf-8")

    return replace


def resume():
    return azero.train.train("climb.py", iterations=13, workers=1)


def test_an_edit_that_random_games_meet_stops_the_run_and_its_agent(edit, cli):
    edit("/ 18 - 1", "/ 36")
    assert "have changed" in cli("analyze", "climb.py").err
    assert cli("play", "climb.py", typed="hint\nquit\n").status == 0
    with pytest.raises(azero.AzeroError, match=r"have changed.*delete or rename"):
        resume()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return [0, 1, 2, 3]", "return [0, 1, 2, 3][state[1] > 28 :]"),
        ("state[0] == 12 else", "state[0] == 12 or state[1] > 28 else"),
        ("state[1] / 36]", "min(state[1], 28) / 36]"),
        ("SETTINGS = Path", "SETTINGS = '' and Path"),
    ],
    ids=["legal", "end", "observation", "outcome"],
)
def test_an_edit_that_only_good_play_meets_stops_the_run(edit, old, new, caplog):
    edit(old, new)
    with pytest.raises(azero.AzeroError, match="have changed"):
        resume()
    assert azero.analyze("climb.py").best
    assert "only good play reaches" in caplog.text


def test_so_does_an_edit_of_a_file_that_the_rules_read(edit, python):
    edit("safe", "steep", "settings.txt")
    with pytest.raises(AssertionError, match="have changed"):
        python("-m", "azero", "train", "climb.py", "--iterations=13")


def test_the_whole_replay_window_is_checked(edit, monkeypatch):
    monkeypatch.setattr("azero.game.identity.Identity.trained_games_replay_alike", lambda *_: True)
    edit('"safe" in SETTINGS', "False")
    with pytest.raises(azero.AzeroError, match="have changed"):
        resume()


def test_edits_that_change_no_behaviour_resume(edit, caplog):
    edit("def play(self, state, action):", "def play(self, state: tuple, action: int) -> tuple:")
    edit("height", "share")
    edit("[0, 1, 2, 3]", "list(range(4))")
    assert resume().spent.iterations == 13
    assert "replay as before" in caplog.text
