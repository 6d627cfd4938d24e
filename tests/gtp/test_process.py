"""`azero gtp` as a process at the other end of a pipe."""

import os
import signal
import subprocess
import sys

import pytest

from azero.console import command_line
from azero.gtp.process import EngineProcess

AZERO = [sys.executable, "-m", "azero", "gtp", "go"]


def test_whole_games_against_gnu_go_in_which_each_accepts_every_move(program):
    rules = "--mode gtp --level 0 --chinese-rules --positional-superko --never-resign --seed 1"
    theirs = EngineProcess(f"{program('gnugo')} {rules}", timeout=60)
    ours = EngineProcess(
        command_line(*AZERO, "--agent=mcts:sims=200", "--resign=0", "--seed=1"), 300
    )
    for size, komi, seats in ((9, 7, (ours, theirs)), (7, 0.5, (theirs, ours))):
        for engine in seats:
            for command in (f"boardsize {size}", "clear_board", f"komi {komi}"):
                engine.ask(command)
        moves = []
        while moves[-2:] != ["pass", "pass"]:
            seat = len(moves) % 2
            moves.append(seats[seat].ask(f"genmove {'bw'[seat]}").lower())
            seats[1 - seat].ask(f"play {'bw'[seat]} {moves[-1]}")  # a refusal raises
            assert len(moves) < 10 * size**2
        assert len(moves) > 2 * size
        stones = " ".join(ours.ask(f"final_status_list {each}") for each in ("alive", "dead"))
        expected = " ".join(theirs.ask(f"list_stones {colour}") for colour in "bw")
        assert sorted(stones.split()) == sorted(expected.split())
        assert ours.ask("final_score")[0] == theirs.ask("final_score")[0]


def test_analysis_streams_until_the_next_line_and_ctrl_c_ends_it_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*AZERO, "--agent=mcts"], text=True, bufsize=1, **pipes) as engine:
        engine.stdin.write("1 lz-analyze b 1\n")
        first, *infos = (engine.stdout.readline() for _ in range(4))
        assert first == "=1\n"
        visits = [
            sum(map(int, (part.split()[0] for part in i.split("visits ")[1:]))) for i in infos
        ]
        assert 0 < visits[0] < visits[2]
        engine.stdin.write("2 name\n")
        assert all(line.startswith("info move ") for line in iter(engine.stdout.readline, "\n"))
        assert engine.stdout.readline() == "=2 azero\n"
        if os.name == "nt":
            pytest.skip("Ctrl-C cannot be sent to one process")
        engine.stdin.write("3 lz-analyze w 1\n")
        assert [engine.stdout.readline()[:4] for _ in range(3)] == ["\n", "=3\n", "info"]
        engine.send_signal(signal.SIGINT)
        engine.stdout.read()
        assert engine.wait() == 130
        assert "Error" not in engine.stderr.read()
