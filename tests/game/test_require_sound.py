"""No command answers for rules that fail the quick check, and a pass is remembered."""

import contextlib
import functools
import sys
import time

import pytest

import azero
from azero.baselines.random import RandomAgent
from azero.errors import RulesError
from azero.game import OVER, Game
from azero.game.check import failure_of_rule, require_sound
from azero.game.check.random_games import RandomGames
from azero.parallel.processes import Pool, _unpack_and_run, pack
from azero.web.menu import Menu

GAME = '''
import json, pathlib
import prizes
from azero.game import OVER, Game

HERE = pathlib.Path(__file__).parent
AT_IMPORT = json.loads((HERE / "at_import.json").read_text())

class Count(Game):
    """Add 1 or 2. Whoever reaches 6 gets the prize."""
    actions, max_moves, observation_shape = 2, 6, (1,)
    def __init__(self, factor: int = 1):
        self.factor = factor
    def initial(self):
        return 0, 0
    def to_move(self, state):
        return OVER if state[0] >= 6 else state[1]
    def legal(self, state):
        return [0, 1]
    def play(self, state, action):
        return state[0] + action + 1, 1 - state[1]
    def outcome(self, state):
        prize = self.factor * AT_IMPORT * getattr(prizes, "PRIZE") * 1
        return [prize, -prize] if state[1] else [-prize, prize]
    def observe(self, state):
        return [state[0] / 6]
'''


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes the game's files, and forgets all that a new process would not know."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("azero.game.check.cache_folder", lambda: tmp_path / "cache")
    known = set(sys.modules)

    def forget():
        for name in set(sys.modules) - known:
            if name.startswith("azero_file_") or name in ("prizes", "late"):
                del sys.modules[name]

    def write(rule="1", prize=1, at_import=1, late=1):
        texts = {
            "count.py": GAME.replace('"PRIZE") * 1', f'"PRIZE") * {rule}'),
            "prizes.py": f"PRIZE = {prize}",
            "at_import.json": at_import,
            "late.json": late,
            "positions.tsv": "moves\tgood\n0\t1\n",
        }
        for name, text in texts.items():
            (tmp_path / name).write_text(str(text), encoding="utf-8")
        forget()

    yield write
    forget()


@pytest.mark.parametrize(
    "command",
    [
        "analyze count.py --agent mcts",
        "analyze count.py --agent random --moves 0",
        "play count.py",
        "compare count.py random random",
        "balance count.py",
        "eval count.py --positions positions.tsv --agent alphabeta",
        "train count.py --iterations 1",
    ],
)
def test_no_command_answers(cli, files, command):
    files(prize=3)
    done = cli(*command.split())
    assert (done.status, done.out) == (2, "")
    assert "count breaks the game contract: outcome gave" in done.err


def test_gtp_does_not_answer(cli, tmp_path):
    file = azero.new_game(tmp_path / "rows.py", like="plain")
    methods = "\n    def outcome(self, state): return 3, -3\n    def arrange(self, *_): pass\n"
    file.write_text(file.read_text(encoding="utf-8") + methods, encoding="utf-8")
    done = cli("gtp", file, typed="genmove b\n")
    assert "outcome gave (3, -3)" in done.out + done.err


def test_perft_is_not_counted(files):
    files(prize=3)
    result = azero.check("count.py", perft=2)
    assert (result.ok, result.perft) == (False, None)


class First(azero.Agent):
    def choose(self, position, seed):
        return position.legal[0]


@pytest.mark.parametrize(
    "call",
    [
        lambda game: azero.load_agent("td-search", game),
        lambda game: azero.AlphaZero(game, lambda batch: None),
        lambda game: azero.analyze(game, First()),
        lambda game: azero.compare(game, [First(), First()]),
        lambda game: azero.worth(game, First()),
        lambda game: azero.experiment("equivalence:game=count.py"),
        lambda game: Menu("count.py"),
        RandomAgent,
    ],
)
def test_no_python_entry_point_answers(files, call):
    files(prize=3)
    with pytest.raises(RulesError, match="breaks the game contract"):
        call(azero.load_game("count.py"))


def test_a_pass_is_remembered(files, monkeypatch):
    files()
    require_sound(azero.load_game("count.py"))
    files()
    monkeypatch.delattr(RandomGames, "play")
    require_sound(azero.load_game("count.py"))


READS_LATE = {"rule": 'json.loads((HERE / "late.json").read_text())'}


@pytest.mark.parametrize(
    ("before", "after", "options"),
    [
        ({}, {"rule": 2}, ""),
        ({}, {"prize": 2}, ""),
        ({}, {"at_import": 2}, ""),
        (READS_LATE, READS_LATE | {"late": 2}, ""),
        ({}, {}, ":factor=2"),
    ],
    ids=["rule", "neighbour", "data at import", "data in a rule", "parameter"],
)
def test_a_pass_does_not_outlast_a_change(files, before, after, options):
    files(**before)
    require_sound(azero.load_game("count.py"))
    files(**after)
    with pytest.raises(RulesError, match="outcome gave"):
        require_sound(azero.load_game(f"count.py{options}"))


class Long(Game):
    """Each move takes a hundredth of a second on a clock of the game's own."""

    actions, max_moves, observation_shape, clock = 2, 100_000, (1,), 0.0

    def initial(self):
        return 0

    def to_move(self, state):
        return OVER if state == self.max_moves else state % 2

    def legal(self, state):
        return [0, 1]

    def play(self, state, action):
        self.clock += 0.01
        return state + 1

    def outcome(self, state):
        return 0, 0

    def observe(self, state):
        return [state]


@pytest.mark.parametrize(("run", "most_seconds"), [(require_sound, 1), (azero.check, 30)])
def test_the_check_of_a_long_game_with_slow_rules_is_short(run, most_seconds, monkeypatch):
    game = Long()
    monkeypatch.setattr("azero.game.check.digest_of", lambda *_, **__: None)
    monkeypatch.setattr(time, "perf_counter", lambda: game.clock)
    run(game)
    assert 0 < game.clock < most_seconds


def test_built_in_games_are_not_checked_on_start_up(connect4, monkeypatch):
    monkeypatch.delattr(RandomGames, "play")
    monkeypatch.delattr("azero.game.check.digest_of")
    require_sound(connect4)


def test_built_in_games_start_without_the_compiler_of_rules(python):
    code = "import sys, azero; azero.load_agent('random', 'tictactoe'); print(*sys.modules)"
    assert "azero.game.rules.compiler" not in python("-c", code).stdout


def test_a_crash_beyond_the_check_is_one_line_with_the_rule(cli, files, monkeypatch):
    files(rule="{}[0]")
    monkeypatch.setattr(RandomGames, "play", lambda *_: None)
    done = cli("compare", "count.py", "random", "random", "--workers", 1)
    assert (done.status, done.err) == (2, "error: outcome raised KeyError: 0 (line 23)\n")


def test_so_is_a_crash_in_a_worker_process(files):
    files(rule="{}[0]")
    game = azero.load_game("count.py")
    with contextlib.closing(Pool(1)) as pool, pytest.raises(KeyError) as raised:
        pool.submit(_unpack_and_run, pack(functools.partial(game.outcome, (6, 0)))).result()
    assert failure_of_rule(raised.value) == "outcome raised KeyError: 0 (line 23)"
