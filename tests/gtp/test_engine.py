"""The engine, as a controller sees it. Expected answers are from the protocol, or by hand."""

import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero.agents.base import Analysis, MoveReport
from azero.gtp_engine.clock import Clock
from azero.gtp_engine.engine import COMMANDS
from azero.search.settings import MAX_SIMULATIONS

QUICK = "mcts:sims=30"
REQUIRED = "protocol_version name version known_command list_commands quit boardsize clear_board"
REQUIRED += " komi play genmove"
INFO = r"info move (\S+) visits \d+ winrate \d+ prior \d+ order \d+ pv \1( (\w\d+|pass))*"


def raw(game, text, agent=QUICK, **options):
    out = io.StringIO()
    azero.serve_gtp(game, agent, seed=0, commands=io.StringIO(text), responses=out, **options)
    return out.getvalue()


def talk(game, script, agent=QUICK, **options):
    """The responses to commands that semicolons separate; only a failure keeps its mark."""
    *responses, rest = raw(game, script.replace(";", "\n") + "\n", agent, **options).split("\n\n")
    assert rest == ""
    return [response.removeprefix("=").strip() for response in responses]


def plays(colour, vertices):
    return "".join(f"play {colour} {vertex};" for vertex in vertices.split())


def walls(size, black, white):
    return "".join(f"play b {black}{n};play w {white}{n};" for n in range(1, size + 1))


class Scripted(azero.Agent):
    """Plays the first of its moves that is legal, and notes the budgets that it is given."""

    def __init__(self, *moves):
        self.moves, self.budgets = moves, []

    def choose(self, position, seed):
        names = {position.name(action): action for action in position.legal}
        return next((names[move] for move in self.moves if move in names), position.legal[0])

    def with_budget(self, budget):
        self.budgets.append(budget)
        return self


def test_responses_are_framed_and_input_is_cleaned():
    text = "7 protocol_version\r\n\n  # a remark\n\tna\x01me # why\n8 dance\nquit\nname\n"
    assert raw("go", text) == "=7 2\n\n= azero\n\n?8 unknown command\n\n= \n\n"


def test_the_required_commands_are_listed_and_known():
    listed, *known = talk("go", "list_commands;known_command undo;known_command dance")
    assert {*REQUIRED.split(), "undo", "showboard", "lz-analyze"} <= set(listed.split("\n"))
    assert known == ["true", "false"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        *((f"boardsize {size}", "unacceptable size") for size in (0, 4, 20, 2**31 - 1, "9 7")),
        *((f"play w {vertex}", "illegal move") for vertex in ("E5", "I5", "A10", "K1", "swap")),
        *((bad, "syntax error") for bad in ("play w", "play red a1", "play w 5e", "genmove")),
        *((bad, "syntax error") for bad in ("komi nan", "boardsize nine", "lz-analyze soon")),
        ("fixed_handicap 2", "board not empty"),
        ("fixed_handicap 10", "invalid number of stones"),
        ("name " + "x" * 2**17, "command too long"),
    ],
    ids=lambda value: value[:20],
)
def test_a_failure_has_the_protocols_words_and_changes_nothing(command, message):
    _, before, failure, after = talk("go", f"play b e5;showboard;{command};showboard")
    assert (failure, after) == (f"? {message}", before)


def test_a_size_without_a_network_is_refused_only_if_az_was_asked_for():
    assert talk("tictactoe", "boardsize 3;boardsize 4", "az") == ["", "? unacceptable size"]
    size, _, move = talk("go:size=5", "boardsize 6;time_settings 0 0.02 1;genmove b", None)
    assert size == ""
    assert re.fullmatch("[A-F][1-6]|pass", move)


def test_moves_out_of_turn_capture_and_can_be_undone():
    script = "play w a1;play b A2;play BLACK b1;gogui-rules_board;undo;showboard;undo;undo;undo"
    *_, captured, _, board, _, _, too_many = talk("go:size=5", script)
    assert captured.split() == [".....", ".....", ".....", "X....", ".X..."]
    assert board.split("\n")[-2:] == [" 2 X . . . .", " 1 O . . . ."]
    assert too_many == "? cannot undo"


def test_a_ko_cannot_be_retaken_at_once_even_after_a_change_of_komi():
    ko = plays("b", "a2 b3 b1") + plays("w", "c3 c1 d2 b2") + "play b c2;"
    answers = talk("go:size=5", f"{ko}komi 0.5;play w b2;play w e5;play b e4;play w b2")
    assert answers[-5:] == ["", "? illegal move", "", "", ""]


@pytest.mark.parametrize(
    ("komi", "score"),
    [(7, "0"), (6.5, "B+0.5"), (7.25, "W+0.25"), (-3, "B+10"), (1000, "W+993"), (1e30, "W+1e+30")],
)
def test_any_komi_is_scored(komi, score):
    """Black has four columns of seven points, and White three."""
    script = f"komi {komi};boardsize 7;clear_board;{walls(7, 'd', 'e')}final_score"
    assert talk("go", script) == [""] * 17 + [score]


@pytest.mark.parametrize(("komi", "rate"), [(4.5, 10000), (5, 5000), (5.5, 0)])
def test_the_agent_plays_for_the_komi(komi, rate):
    """After White's pass, a pass ends the game with Black 5 points ahead on the board."""
    script = f"{walls(5, 'c', 'd')}play w pass;komi {komi};lz-genmove_analyze b minmoves 26"
    assert re.search(rf"move pass visits \d+ winrate {rate} ", talk("go:size=5", script)[-1])


def test_dead_stones_are_listed_left_out_of_the_score_and_cleaned_up():
    script = walls(5, "c", "d") + "play w a3;play b pass;play w pass;final_status_list dead;"
    script += "final_score;genmove b;kgs-genmove_cleanup b"
    *_, dead, score, lazy, cleaning = talk("go:size=5,komi=0", script, Scripted("pass"))
    assert (dead, score, lazy) == ("A3", "B+5", "pass")
    assert cleaning in ("A2", "A4", "B3")


@pytest.mark.parametrize(
    ("size", "stones", "vertices"),
    [
        (19, 3, "D4 Q16 D16"),
        (19, 7, "D4 Q16 D16 Q4 D10 Q10 K10"),
        (19, 8, "D4 Q16 D16 Q4 D10 Q10 K4 K16"),
        (13, 2, "D4 K10"),
        (12, 4, "C3 K10 C10 K3"),
        (8, 5, "? invalid number of stones"),
    ],
)
def test_fixed_handicaps_follow_the_protocol(size, stones, vertices):
    script = f"fixed_handicap {stones};undo"
    assert talk(f"go:size={size}", script, "random") == [vertices, "? cannot undo"]


def test_free_handicaps():
    script = "set_free_handicap a1 a1;set_free_handicap a1 pass;place_free_handicap 12;"
    *bad, placed, board, side = talk("go", script + "gogui-rules_board;gogui-rules_side_to_move")
    assert bad == ["? bad vertex list"] * 2
    assert (len(set(placed.split())), board.count("X"), side) == (12, 12, "white")


def test_hex_has_a_column_i_and_ends_with_a_connection():
    column = " ".join(f"i{row}" for row in range(1, 10))
    script = f"boardsize 9 9;final_score;{plays('b', column)}final_score;genmove w;play w a1"
    size, early, *played, score, move, late = talk("hex", script)
    assert (size, early, played) == ("", "? cannot score", [""] * 9)
    assert (score, move, late) == ("B+", "resign", "? illegal move")


def test_hex_swaps_once():
    game, eager = "hex:size=5,swap=true", Scripted("swap", "e5")
    _, move, board = talk(game, "play b c1;genmove w;gogui-rules_board", eager)
    assert (move, board.split()) == ("swap-pieces", [".....", ".....", "O....", ".....", "....."])
    *answers, move = talk(game, "play b c1;play w swap-sides;genmove w", eager)
    assert answers == ["", ""]
    assert re.fullmatch("[a-e][1-5]", move)


def test_gomoku_has_no_column_i():
    script = plays("b", "f8 g8 h8 j8") + "play w e8;genmove b;final_score"
    assert talk("gomoku", script, "mcts:sims=1000")[-2:] == ["K8", "B+"]


@pytest.mark.parametrize("passing", ["", "play b pass;", "genmove b;"])
def test_a_forced_pass_in_othello_may_be_left_out(passing):
    moves = zip("bw" * 4, ["d3", "c3", "b3", "b2", "f5", "a3", "a1", "c1"], strict=True)
    script = "".join(plays(*move) for move in moves) + f"gogui-rules_legal_moves;{passing}"
    answers = talk("othello", script + "play w e3;play b h8")
    assert answers[:9] == [""] * 8 + ["pass"]
    assert answers[-2:] == ["", "? illegal move"]


def test_it_resigns_only_late_and_only_if_allowed():
    late = "komi 100;" + walls(5, "c", "d") + "genmove b"
    assert talk("go:size=5", late)[-1] == "resign"
    assert talk("go:size=5", late, resign=0)[-1] != "resign"
    assert talk("go:size=5", "komi 100;genmove b")[-1] != "resign"


class Pessimist(Scripted):
    """As a network may be at a komi that it was not trained for."""

    def analyze(self, position, seed=0):
        return Analysis("pass", -1.0, (MoveReport("pass", 1.0, visits=100),))


@pytest.mark.parametrize(("komi", "move"), [(-30, "resign"), (4.5, "resign"), (5.5, "pass")])
def test_it_does_not_resign_a_won_game_whatever_its_agent_believes(komi, move):
    """Without its dead stone White is 5 points behind on the board; with it, 6 ahead."""
    eyes = plays("b", "a4 b4 b2") + plays("w", "e2 e4 a1")
    script = f"{walls(5, 'c', 'd')}{eyes}genmove w"
    assert talk(f"go:size=5,komi={komi}", script, Pessimist())[-1] == move


def test_gogui_keeps_its_own_rules_and_size_in_go():
    assert "gogui-rules" not in talk("go", "list_commands")[0]
    assert talk("go", "known_command gogui-rules_board_size") == ["false"]
    assert "gogui-rules_board_size" in talk("othello", "list_commands")[0]


def test_gogui_names_the_cells_of_hex_as_in_go():
    """Its board leans as ours does, but row 1 is at the bottom: each step of this chain is up
    and to the right."""
    chain = " ".join(f"{column}{row}" for row, column in enumerate("ABCDEFGHJ", 1))
    script = "gogui-rules_board_size;boardsize 9;gogui-rules_legal_moves;"
    script += f"{plays('b', chain)}gogui-rules_board;gogui-rules_final_result"
    size, _, legal, *_, board, result = talk("hex", script)
    assert (size, result) == ("7 7 hex", "B+")
    assert set(legal.split()) == {f"{c}{row}" for c in "ABCDEFGHJ" for row in range(1, 10)}
    assert board.split()[::8] == ["........X", "X........"]


def test_it_does_not_swap_its_own_stone_after_hexgui_swapped_sides():
    first, second = talk("hex:size=5,swap=true", "genmove b;genmove w", Scripted("swap", "c1"))
    assert first == "c1"
    assert re.fullmatch("[a-e][1-5]", second)


def test_loadsgf_sets_the_size_the_komi_and_the_moves(tmp_path):
    (path := tmp_path / "a game.sgf").write_bytes(b"(;SZ[5]KM[2]AB[aa][ee];W[cc];W[bb];B[dd])")
    script = f'komi 9;loadsgf "{path}" 3;gogui-rules_board;gogui-rules_side_to_move;undo;undo;undo;'
    script += f"final_score;loadsgf {path}x;loadsgf {path} 99;gogui-rules_board"
    _, _, board, side, *undone, score, missing, _, end = talk("go:size=7", script, "random")
    assert (board.split(), side) == (["X....", ".O...", "..O..", ".....", "....X"], "black")
    assert (undone, score) == (["", "", "? cannot undo"], "B+23")
    assert (missing, end.count("X")) == ("? cannot load file", 3)


def test_games_that_gtp_cannot_express_are_refused(cli):
    for game in ("connect4", "pig"):
        done = cli("gtp", game, typed="name\n")
        assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cli("gtp", "hex", "--agent", QUICK, typed="name\n").out == "= azero\n\n"


def test_a_move_with_analysis_is_the_first_of_its_last_line():
    answer, _, undone = talk("go:size=5", "lz-genmove_analyze b 50;undo;undo")
    *_, info, played = answer.split("\n")
    assert re.fullmatch(f"play {re.match(INFO, info)[1]}", played)
    assert all(re.fullmatch(INFO, f"info{part}".strip()) for part in info.split("info")[1:])
    assert undone == "? cannot undo"


@pytest.mark.parametrize(("colour", "rate"), [("b", 10000), ("w", 0)])
def test_analysis_is_for_the_side_that_was_named(colour, rate):
    answer, name = talk("go:size=5", f"komi -100;lz-analyze {colour} interval 1 maxmoves 2;name")[
        1:
    ]
    assert set(re.findall(r"winrate (\d+)", answer)) == {str(rate)}
    assert ({line.count("info") for line in answer.split("\n")}, name) == ({2}, "azero")


def test_the_clock_sets_the_budget():
    agent = Scripted()
    script = "genmove b;time_settings 0 10 1;genmove w;time_left b 6 1;genmove b;"
    talk("go", script + "time_settings 0 1 0;genmove w", agent)
    assert [(b.simulations, b.seconds) for b in agent.budgets] == [
        (MAX_SIMULATIONS, pytest.approx(8.9)),
        (MAX_SIMULATIONS, pytest.approx(5.3)),
    ]


@pytest.mark.parametrize("agent", [QUICK, f"{QUICK},select=gumbel"])
def test_a_clock_does_not_raise_a_budget_that_was_named(agent):
    _, answer = talk("go:size=5", "time_settings 0 900 1;lz-genmove_analyze b minmoves 26", agent)
    assert sum(map(int, re.findall(r"visits (\d+)", answer))) == 30


@given(st.sampled_from([0, 10, 600]), st.sampled_from([0, 1, 30]), st.integers(1, 25))
def test_the_flag_never_falls(main, period, stones):
    """A referee keeps Canadian time for a game of 40 moves a side, and each move lags by 5 ms."""
    clock, left, due = Clock(main, period, stones), main, 0
    for move in range(40 if main or period else 0):
        clock.spend(spent := clock.allowance(40 - move) + 0.005)
        left -= spent
        if left < 0 and not due:
            left, due = left + period, stones
        assert left >= 0
        if due and not (due := due - 1):
            left, due = period, stones


WORDS = "b w a1 b2 c3 b1 a2 e5 pass resign swap-pieces 0 1 2 5 -1 2.5 1e38 dead byoyomi é"
UNTIMED = sorted(name for name in COMMANDS if "analyze" not in name and name != "quit")
LINES = st.tuples(
    st.sampled_from(UNTIMED + ["play", "genmove"] * 10),
    st.lists(st.sampled_from(WORDS.split()), max_size=3).map(" ".join)
    | st.from_regex("[bw]( [a-c][1-3]| pass)?", fullmatch=True),
)


@given(st.sampled_from(["go:size=5", "hex:size=3,swap=true", "othello:size=4"]), st.lists(LINES))
def test_every_command_gets_one_response(game, lines):
    script = "".join(f"{number} {name} {rest}\n" for number, (name, rest) in enumerate(lines))
    *responses, rest = raw(game, script, "random").split("\n\n")
    assert [re.match(r"[=?](\d+) ", each)[1] for each in responses] == list(
        map(str, range(len(lines)))
    )
    assert rest == ""
