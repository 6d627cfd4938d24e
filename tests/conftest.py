import io
import os
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
import toys
from hypothesis import HealthCheck, settings

import azero
from azero.cli import main

# Test processes share the cores, so torch's idle threads must sleep and not spin.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# A shell's background jobs ignore SIGINT, and so would the commands that tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def connect4():
    return azero.load_game("connect4")


@pytest.fixture(scope="session")
def tictactoe():
    return azero.load_game("tictactoe")


@pytest.fixture(params=[toys.PlainGraph, toys.CompiledGraph], ids=["plain", "compiled"])
def graph(request):
    """Makes a toy game, once with each kind of rules."""
    return request.param


@pytest.fixture(scope="session")
def tiny():
    """Settings under which an iteration takes a few milliseconds."""
    return {
        "network.width": 32,
        "network.blocks": 1,
        "selfplay.simulations": 8,
        "selfplay.positions": 256,
        "learner.batch_size": 64,
        "strength.tests": 0,
    }


@pytest.fixture(scope="session")
def trained(tmp_path_factory, tiny):
    """A short run of Connect Four. Do not change it."""
    out = tmp_path_factory.mktemp("trained") / "run"
    settings = tiny | {"strength.tests": 2, "strength.games": 4, "strength.opponents": [10]}
    return azero.train.train("connect4", iterations=12, out=out, settings=settings, workers=2)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process."""

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        err = "".join(line for line in err.splitlines(True) if not line.startswith("Compiling"))
        return SimpleNamespace(status=ended.value.code, out=out, err=err)

    return run


@pytest.fixture
def python(tmp_path):
    """Runs Python in a new process, in the test's folder."""

    def run(*arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", **options
        )
        assert done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def program():
    """Finds an outside program. Without it a test is skipped, except in CI."""

    def find(name):
        found = shutil.which(name) or shutil.which(name, path="/usr/games")
        if found is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return found

    return find
