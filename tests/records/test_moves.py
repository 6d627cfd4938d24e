import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero import AzeroError, Position
from azero.records import Record, format_record, game_of, parse_record
from azero.scoring import resume

SPECS = [
    "connect4:width=5",
    "othello:size=4",
    "hex:size=3,swap=true",
    "pig:target=9",
    "go:size=5,komi=0.5",
]


@given(st.sampled_from(SPECS), st.booleans(), st.randoms())
def test_a_saved_game_reads_back(spec, as_sgf, rng):
    position = Position(azero.load_game(spec))
    while not position.is_over and rng.random() < 0.97:
        position = position.play(position.random_action(rng))
    suffix = ".sgf" if as_sgf and spec.startswith(("go", "hex", "othello")) else ".txt"
    data = format_record(Record(position, ("Zoë ]", "az:sims=1\n4 4")), suffix)
    read = parse_record(data, suffix, game_of(data).partition(":")[0])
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
        b"1.4 1...4,2.3",
        b"#Game : Connect4\n4\t4;3",
    ],
)
def test_move_lists_as_people_write_them(data):
    assert parse_record(data, ".txt", "connect4").position.moves == ["4", "4", "3"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"# game: evil.py\n4", "its game line says evil.py"),
        (b"# game: connect4\n4\n# game: connect4\n3", "more than one game"),
        (b" \n", "empty"),
        ("44".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_records_are_refused_with_the_cause(data, cause):
    with pytest.raises(AzeroError, match=cause):
        parse_record(data, "", "connect4")


class Words(azero.Game):
    """Any word may follow any other."""

    max_moves, observation_shape = 12, (1,)

    def __init__(self, names):
        self.names, self.actions = names, len(names)

    def initial(self):
        return 0

    def to_move(self, state):
        return state % 2

    def legal(self, state):
        return range(self.actions)

    def play(self, state, action):
        return state + 1

    def outcome(self, state):
        return [0, 0]

    def observe(self, state):
        return [state]

    def action_name(self, state, action):
        return self.names[action]


@given(
    st.lists(st.text("01..#-*(:a", min_size=1, max_size=3), min_size=1, unique=True), st.randoms()
)
def test_moves_of_any_name_read_back(names, rng):
    position = Position(game := Words(names))
    while not position.is_over:
        position = position.play(position.random_action(rng))
    read = parse_record(format_record(Record(position), ".txt"), ".txt", game)
    assert read.position.moves == position.moves


def test_a_moves_name_wins_over_a_move_number():
    game = Words(["5", "0.5", "2.5", "3."])
    moves = parse_record(b"1. 2.5 0.5 2. 5 3. 4. 2.5", "", game).position.moves
    assert moves == ["2.5", "0.5", "5", "3.", "2.5"]
    with pytest.raises(AzeroError, match=r"'1\.5' is not a legal move"):
        parse_record(b"0.5 1.5", "", game)


@pytest.mark.parametrize("suffix", [".txt", ".sgf"])
def test_a_game_of_go_that_was_resumed_reads_back_whole(suffix):
    position = resume(resume(Position("go:size=5").after("C3 pass pass")).after("pass pass"))
    read = parse_record(format_record(Record(position.after("B2 pass")), suffix), suffix, "go")
    assert (read.length, read.position.board) == (7, position.after("B2 pass").board)


def test_a_record_outlasts_an_edit_of_the_games_defaults(tmp_path):
    source = (
        "from azero.games.connect4 import ConnectFour\n"
        "class Mine(ConnectFour):\n"
        "    def __init__(self, width: int = {}, label: str = '{}'):\n"
        "        super().__init__(width=width)\n"
        "        self.label = label\n"
    )
    (path := tmp_path / "mine.py").write_text(source.format(8, "a-b"), "utf-8")
    data = format_record(Record(Position(str(path)).after("8")), ".txt")
    path.write_text(source.format(6, "c"), "utf-8")
    for game in (str(path), azero.load_game(str(path))):
        position = parse_record(data, "", game).position
        assert (position.game.spec, position.moves) == ("mine:width=8,label=a-b", ["8"])


@pytest.mark.parametrize("suffix", [".txt", ".sgf"])
@pytest.mark.parametrize(
    "ending",
    [
        {"forfeit": (1, "resigned")},
        {"forfeit": (0, "ran out of time"), "result": "W+Time"},
        {"dead": frozenset()},
        {"dead": frozenset({0}), "result": "B+99"},
    ],
)
def test_how_a_game_ended_reads_back(suffix, ending):
    moves = "C3 A5" if "forfeit" in ending else "C3 A5 pass pass"
    record = Record(Position("go:size=5").after(moves), **ending)
    read = parse_record(format_record(record, suffix), suffix, "go")
    assert {key: getattr(read, key) for key in ending} == ending


@pytest.mark.parametrize(
    ("result", "notices"),
    [
        ("1 -1", []),
        ("-1 1", ["The record's result is -1 1, but its moves give 1 -1."]),
        ("X won easily", ["The record's result is X won easily."]),
    ],
)
def test_a_result_of_the_records_own_is_shown_and_kept(result, notices):
    record = parse_record(f"# result: {result}\n1212121".encode(), "", "connect4")
    assert (record.notices, record.forfeit) == (notices, None)
    assert f"# result: {result}\n" in format_record(record, ".txt").decode()
    assert "result" not in format_record(record.continued(record.at(3)), ".txt").decode()


class Points(Words):
    maximises_points = True

    def seat_points(self, state):
        return [1_234_567, 0.5]


def test_a_game_for_points_states_its_result_in_points():
    position = Position(game := Points(["a"])).after("a" * 12)
    data = format_record(Record(position), ".txt")
    assert b"# result: 1234567 0.5\n" in data
    assert parse_record(data, "", game).notices == []
    (notice,) = parse_record(data.replace(b"67 ", b"68 "), "", game).notices
    assert notice.endswith("but its moves give 1234567 0.5.")


def test_a_resigned_game_of_go_is_not_counted():
    record = Record(Position("go:size=5").after("C3"), forfeit=(0, "resigned"), dead=frozenset())
    assert record.outcome is None
    assert b"TB" not in format_record(record, ".sgf")


@pytest.mark.parametrize(
    ("data", "notices"),
    [
        (
            b"# game: go:size=5\n# X: a\n# O: b\n# result: O resigned\nC3 pass B2\n",
            [],
        ),
        (
            b"(;FF[4]CA[UTF-8]GM[1]KM[7]PB[a]PW[b]RE[B+R]RU[Chinese]SZ[5];B[cc];W[tt];B[bd])\n",
            ["The record's result is B+R."],
        ),
    ],
)
def test_records_of_the_first_release_open(data, notices):
    record = parse_record(data, "", "go")
    assert (record.position.game.spec, record.position.moves) == ("go:size=5", ["C3", "pass", "B2"])
    assert (record.players, record.forfeit) == (("a", "b"), (1, "resigned"))
    assert record.notices == notices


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
