"""Commands as whole processes, in awkward surroundings."""

import os
import subprocess
import sys

import pytest

AZERO = [sys.executable, "-m", "azero"]


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe differently")
@pytest.mark.parametrize("command", ["list", "check tictactoe --json", "gtp hex --agent random"])
def test_a_closed_pipe_ends_a_command_quietly(command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        done = subprocess.run(
            [*AZERO, *command.split()], input=b"name\n", stdout=closed, stderr=subprocess.PIPE
        )
    assert done.returncode == 1
    assert b"Error" not in done.stderr


def test_two_first_runs_share_an_empty_cache(tmp_path):
    env = os.environ | {"AZERO_CACHE_DIR": str(tmp_path / "mé cache")}
    command = [*AZERO, "analyze", "tictactoe", "--agent", "random", "--moves", "a1 b1 a2 b2 a3"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, env=env) for _ in range(2)]
    outputs = [process.communicate()[0] for process in both]
    outputs.append(subprocess.check_output(command, env=env))
    assert all(b"X wins." in output for output in outputs)
