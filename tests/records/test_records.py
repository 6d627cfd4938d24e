import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero import AzeroError, Position
from azero.records import Record, format_record, parse_record, suffix_for

SPECS = [
    "connect4:width=5",
    "othello:size=4",
    "hex:size=3,swap=true",
    "pig:target=9",
    "go:size=5,komi=0.5",
]


@given(st.sampled_from(SPECS), st.booleans(), st.randoms())
def test_a_saved_game_reads_back(spec, as_text, rng):
    position = Position(azero.load_game(spec))
    while not position.is_over and rng.random() < 0.97:
        position = position.play(position.random_action(rng))
    suffix = ".txt" if as_text else suffix_for(position.game)
    data = format_record(Record(position, ("Zoë ]", "az:sims=1\n4 4")), suffix)
    read = parse_record(data, suffix, spec.partition(":")[0])
    assert (read.position.game.spec, read.position.moves) == (spec, position.moves)
    assert read.players == ("Zoë ]", "az:sims=1 4 4")


@pytest.mark.parametrize("suffix", [".txt", ".sgf"])
def test_a_board_that_was_set_up_reads_back(suffix):
    position = Position.from_board(azero.load_game("go:size=5"), "XO" + "-" * 23 + " O").after("A4")
    read = parse_record(format_record(Record(position), suffix), suffix, "go").position
    assert read.board == position.board == "-O---O" + "-" * 19 + " X"


@pytest.mark.parametrize(
    "data",
    [
        b"443",
        b"\xef\xbb\xbf4\r\n4\r\n\r\n3\r\n",
        b"# a note\r4,4\r3",
        b"1. 4 4\n2. 3  # good",
        b"#Game : Connect4\n4\t4;3",
    ],
)
def test_move_lists_as_people_write_them(data):
    assert parse_record(data, ".txt", "connect4").position.moves == ["4", "4", "3"]


SERVER_GAME = b"""\xef\xbb\xbf(;GM[1]FF[4]CA[UTF-8]AP[CGoban:3]ST[2]\r
RU[Japanese]SZ[9]HA[2]KM[0.50]TM[600]PW[\xe7\x99\xbd]PB[b \\] c]AB[gc][cg]C[good luck]\r
;W[ee]WL[598.1]C[a [5k\\]: hi (;W[aa\\])]\r
(;B[ec];B[ce](;W[tt];B[];W[gg])(;W[aa]))\r
(;B[ii]C[a variation]))"""


def test_sgf_as_servers_and_editors_write_it():
    record = parse_record(SERVER_GAME, ".sgf", "go")
    game, cells = record.position.game, record.position.game.cells(record.position.state)
    stones = [{game.grid.cell_name(c) for c in range(81) if cells[c] == seat} for seat in (0, 1)]
    assert stones == [{"G7", "C3", "E7", "C5"}, {"E5", "G3"}]
    assert (game.spec, record.position.seat, record.players) == ("go:komi=0.5", 0, ("b ] c", "白"))
    assert list(record.comments.values()) == ["good luck", "a [5k]: hi (;W[aa])"]
    assert [record.at(moves).board.count("X") for moves in (0, 2)] == [
        2,
        4,
    ]  # with the side to move
    again = parse_record(format_record(record, ".sgf"), ".sgf", "go")
    assert (again.position.board, again.comments) == (record.position.board, record.comments)


@pytest.mark.parametrize(
    ("data", "game", "spec"),
    [
        (b"(;B[pd])", "go", "go:size=19"),
        (b"(;SZ[9]KM[375];AB[aa:ab];W[ee])", "go", "go:komi=7.5"),
        (b"(;SZ[9]KM[]PB[\xff\xfe]CA[UTF-8])", "go:size=9", "go"),
        (b"(;SZ[13]KM[6.5])", "go:komi=7", "go:size=13"),
    ],
)
def test_the_record_gives_the_parameters_that_the_user_did_not(data, game, spec):
    assert parse_record(data, ".SGF", game).position.game.spec == spec


@pytest.mark.parametrize(
    ("data", "game", "cause"),
    [
        (b"(;SZ[19])", "go:size=9", "a game of go:size=19"),
        (b"(;SZ[9];B[aa];W[aa])", "go", "move 2, W A9"),
        (b"(;SZ[9];B[zz])", "go", "not valid SGF"),
        (b"(;SZ[9];B[aa]", "go", "not valid SGF"),
        (b"(;GM[11]SZ[9])", "go", "another game"),
        (b"(;SZ[9])", "hex", "SGF is for Go"),
        (b"# game: evil.py\n4", "connect4", "its game line says evil.py"),
        (b"# game: connect4\n4\n# game: connect4\n3", "connect4", "more than one game"),
        (b" \n", "connect4", "empty"),
        ("44".encode("utf-16"), "connect4", "not UTF-8"),
    ],
)
def test_bad_records_are_refused_with_the_cause(data, game, cause):
    with pytest.raises(AzeroError, match=cause):
        parse_record(data, "", game)


@given(
    st.lists(
        st.tuples(st.integers(0, len(SERVER_GAME) - 1), st.sampled_from(b"[]();:aBW9 \\")),
        max_size=4,
    )
)
def test_damaged_sgf_gives_a_game_or_a_clear_error(changes):
    data = bytearray(SERVER_GAME)
    for place, byte in changes:
        data[place] = byte
    with contextlib.suppress(AzeroError):
        assert parse_record(bytes(data), ".sgf", "go").position.game.name == "go"


def test_compare_saves_games_that_analyze_reads(cli, tmp_path):
    for _ in range(2):
        done = cli(
            "compare",
            "go:size=5",
            "mcts:sims=20",
            "random",
            "--games",
            2,
            "--record",
            tmp_path,
            "--json",
        )
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"0000{n}.sgf" for n in range(1, 5)]
    ask = ("analyze", "go", "--agent", "mcts", "--json", "--record")
    first, second = (json.loads(cli(*ask, tmp_path / f"0000{n}.sgf").out) for n in (3, 4))
    assert (first["outcome"][0] + second["outcome"][1]) / 2 == json.loads(done.out)["pairs"][0][
        "outcome_a"
    ]
    assert len(json.loads(cli(*ask, tmp_path / "00001.sgf", "--at", 0).out)["moves"]) == 26


def test_play_saves_each_move_and_never_overwrites(cli, tmp_path):
    arguments = ("play", "connect4", "--agent", "random", "--record", tmp_path / "game.txt")
    cli(*arguments, typed="4\n1\nundo\n")
    assert "already exists" in cli(*arguments).err
    moves = azero.read_record(tmp_path / "game.txt", "connect4").position.moves
    assert (len(moves), moves[0]) == (2, "4")
