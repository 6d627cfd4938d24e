import sys
from pathlib import Path

import pytest

import azero
from azero import AzeroError, Position
from azero.console import command_line
from azero.gtp.process import EngineProcess

FAKE = command_line(sys.executable, str(Path(__file__).with_name("fake_engine.py")))


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("resign", "resigned"),
        ("crash", "crashed"),
        ("hang", "gave no answer in 1 s"),
        ("Z9", "played the illegal move 'z9'"),
        ("refuse", "refused a legal command (no)"),
    ],
)
def test_a_failing_engine_loses_that_game_and_the_match_goes_on(
    script, reason, tmp_path, monkeypatch
):
    ask = EngineProcess.ask

    def ask_without_a_limit_unless_it_hangs(self, command):
        """A slow machine may need more than the timeout just to start the engine."""
        if (script, command.split()[0]) != ("hang", "genmove"):
            with monkeypatch.context() as patch:
                patch.setattr(self, "_timeout", 300)
                return ask(self, command)
        return ask(self, command)

    monkeypatch.setattr(EngineProcess, "ask", ask_without_a_limit_unless_it_hangs)
    spec = f"gtp:timeout=1,cmd={FAKE} {script}"
    (pair,) = azero.compare(
        "go:size=5", ["random", spec], games=2, workers=1, record=tmp_path
    ).pairs
    assert (pair.wins, pair.forfeits) == (2, {f"{spec} {reason}": 2})
    assert f"RE[B+{'R' if script == 'resign' else 'F'}]" in (tmp_path / "00001.sgf").read_text(
        "utf-8"
    )


def test_a_resignation_is_reported_in_matches_and_in_play(cli):
    spec = f"gtp:cmd={FAKE} resign"
    assert "resigned, and so lost: 2" in cli("compare", "hex", "random", spec, "--games", 2).out
    assert "O resigned" in cli("play", "hex", "--agent", spec, typed="a1\n").out


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("gtp", "name the engine's command"),
        ("gtp:cmd=no-such-engine -a=1,b=2", "cannot start 'no-such-engine -a=1,b=2'"),
        (f"gtp:cmd={command_line(sys.executable, '-c', 'pass')}", "does it speak GTP"),
        (f"gtp:cmd={command_line(sys.executable, '-c', 'exit(str(6 * 7))')}", "last output: 42"),
        (f"gtp:cmd={command_line(sys.executable, '-c', 'print(6 * 7)')}", "last output: 42"),
    ],
)
def test_an_engine_that_cannot_start_is_an_error_and_not_a_loss(spec, cause):
    with pytest.raises(AzeroError, match=cause):
        azero.compare("go", ["random", spec], games=2)


def test_dead_stones_are_captured_for_an_engine_that_would_pass():
    game = azero.load_game("go:size=5,komi=0")
    position = Position.from_board(game, "O-XO- --XO- --XO- --XO- --XO- X")
    agent = azero.load_agent(f"gtp:cmd={FAKE} pass", game).seated(1)
    while not position.is_over:
        position = position.play(agent.choose(position, 0)).after("pass" * (position.ply < 4))
    assert game.lead(position.state) == 5


def test_gnu_go_is_scored_fairly_against_an_opponent_that_leaves_dead_stones(program):
    engine = f"gtp:cmd={program('gnugo')} --mode gtp --level 1 --chinese-rules --positional-superko"
    (pair,) = azero.compare("go:size=7", [engine, "random"], games=4).pairs
    assert (pair.wins, pair.forfeits) == (4, {})


def test_gtp_rhino_plays_othello_with_its_passes(program, tmp_path):
    engine = f"gtp:cmd={program('gtp-rhino')} --level=1"
    (pair,) = azero.compare("othello", [engine, "random"], games=8, record=tmp_path).pairs
    assert pair.forfeits == {}
    assert pair.wins >= 7
    assert any("pass" in path.read_text("utf-8") for path in tmp_path.iterdir())
    with pytest.raises(AzeroError, match="cannot play othello:size=6"):
        azero.analyze("othello:size=6", engine)
