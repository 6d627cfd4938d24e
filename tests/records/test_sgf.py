import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sgfmill import sgf

from azero import AzeroError, Position
from azero.records import Record, format_record, game_of, parse_record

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


def read(text, game="go", number=1):
    return parse_record(text.encode() if isinstance(text, str) else text, "", game, number)


AWKWARD = {  # characters of which one byte is a backslash or a bracket
    "Shift_JIS": "表ソゾ評",
    "Big5": "許蓋也包",
    "GBK": "乗乚昞昡",
    "ISO-2022-JP": "ぼぽボポ",
    "UTF-8": "é白\\]",
}


@given(st.sampled_from(sorted(AWKWARD)), st.booleans(), st.data())
def test_text_in_the_declared_encoding_costs_no_move(encoding, is_declared_late, data):
    text = data.draw(st.text(AWKWARD[encoding], min_size=1, max_size=4))
    value = text.replace("\\", "\\\\").replace("]", "\\]")
    header = [f"CA[{encoding}]", f"PB[{value}]"][:: -1 if is_declared_late else 1]
    file = f"(;{''.join(header)}KM[2.5]SZ[7];B[aa]C[{value}];W[bb];B[cc])"
    record = read(file.encode(encoding))
    assert (record.position.moves, record.position.game.komi) == (["A7", "B6", "C5"], 2.5)
    assert (record.players[0], record.comments) == (text, {1: text})


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ("(;CA[gb2312]PB[柯]SZ[7];B[aa])".encode(), "柯"),  # converted, with CA left as it was
        ("(;CA[gb2312]PB[镕]SZ[7];B[aa])".encode("gbk"), "镕"),
        ("(;CA[Windows-31J]PB[髙]SZ[7];B[aa])".encode("cp932"), "髙"),
        ("(;CA[x-windows-950]PB[許]SZ[7];B[aa])".encode("cp950"), "許"),
        ("(;PB[Müller]SZ[7];B[aa])".encode("latin-1"), "Müller"),
        ("(;PB[Müller]SZ[7];B[aa])".encode(), "Müller"),
        (b"(;CA[unheard-of]PB[Ann]SZ[7];B[aa])", "Ann"),
    ],
)
def test_an_encoding_that_is_misnamed_or_left_out(data, name):
    record = read(data)
    assert (record.players[0], record.position.moves) == (name, ["A7"])


@pytest.mark.parametrize(
    ("header", "komi"),
    [
        *(
            (f"AP[GNU Go]AP[foxwq]KM[{n}]", k)
            for n, k in ((0, 0), (50, 0.5), (150, 1.5), (25, 0.5))
        ),
        *((f"KM[{n}]", k) for n, k in ((275, 5.5), (350, 7), (650, 6.5), (700, 7), (50, 50))),
        ("AP[foxwq]KM[6.5]", 6.5),
        ("KM[3.75]", 7.5),
        ("KM[ 6,5 ]", 6.5),
        ("HA[3]AB[aa][bb][cc]", 0.5),
        ("AB[aa][bb]", 0.5),
        ("HA[2]KM[4]AB[aa][bb]", 4),
        ("HA[0]", 7),
        ("GN[a];KM[1.5]", 1.5),
    ],
)
def test_komi_is_read_in_points(header, komi):
    assert read(f"(;SZ[9]{header})").position.game.komi == komi


@pytest.mark.parametrize("komi", [350, 3.75, -50, 0])
def test_our_own_komi_is_never_converted(komi):
    data = format_record(Record(Position(f"go:komi={komi}")), ".sgf")
    assert read(data).position.game.komi == komi


def test_another_reader_finds_the_handicap_and_the_header():
    record = read("(;SZ[9]RU[Japanese]DT[2020-01-02]RE[W+R]AB[cc][gg][cg];W[ee])")
    root = sgf.Sgf_game.from_bytes(format_record(record, ".sgf")).get_root()
    expected = {"HA": 3, "KM": 0.5, "RU": "Japanese", "DT": "2020-01-02", "RE": "W+R"}
    assert {name: root.get(name) for name in expected} == expected
    assert record.forfeit == (0, "resigned")


@pytest.mark.parametrize(
    "text",
    [
        "(;SZ[7]SZ[7]GM[1]GM[1];B[aa]B[aa];W[bc])",
        "( SZ[7]\n;B[aa](W[bc])(W[dd]))",
        "(;sz[7]c[b[dd\\]];b[aa];w[bc])",
        "(;SiZe[7];Black[aa];White[bc])",
        "(;SZ[7:7]PL[1];B[ AA ]W[bc])",
        "\ufeff\r\n(;SZ [7]\r\n; B [aa] ;;W[bc] ) The end",
    ],
)
def test_the_mistakes_of_programs_that_write_sgf(text):
    position = read(text).position
    assert (position.game.spec, position.moves) == ("go:size=7", ["A7", "B5"])


@pytest.mark.parametrize(("player", "seat"), [("1", 0), ("2", 1), ("w", 1), ("Black", 0)])
def test_the_side_to_move(player, seat):
    assert read(f"(;SZ[5]AB[aa][ab]PL[{player}])").position.seat == seat


def test_a_collection_says_which_game_it_shows():
    text = "(;SZ[5];B[aa])\n(;SZ[7];B[bb](;W[cc])(;W[dd]))\n(;GM[11]SZ[5];B[a1])"
    assert read(text).notices == ["This is game 1 of 3 in the file."]
    assert read(text, number=2).position.moves == ["B6", "C5"]
    assert game_of(text.encode(), 3) == "hex"
    with pytest.raises(AzeroError, match="holds 3 games, so there is no game 4"):
        read(text, number=4)


WALLS = "SZ[5]KM[0.5]AB[ca:ce]AW[da:de][ac];B[];W[]"


@pytest.mark.parametrize(
    ("result", "notice"),
    [
        ("B+4.5", "B+4.5."),
        ("B+4.50", "B+4.50."),
        ("B+6.5", "B+6.5, but our count by area gives B+4.5."),
        ("W+R", "W+R, but our count by area gives B+4.5."),
        ("Void", "Void."),
    ],
)
def test_the_records_result_is_kept_and_compared_with_the_count(result, notice):
    """Black has three columns, with one dead stone in them, and White two."""
    record = read(f"(;RE[{result}]{WALLS})")
    assert (record.outcome, record.notices) == ((1, -1), [f"The record's result is {notice}"])
    assert f"RE[{result}]".encode() in format_record(record, ".sgf")


def test_marked_territory_decides_which_stones_are_dead():
    assert b"RE[B+4.5]" in format_record(read(f"(;{WALLS})"), ".sgf")
    assert read(f"(;{WALLS}TB[]TW[ea:ee])").count.result == "W+6.5"


@pytest.mark.parametrize(
    ("text", "spec", "moves"),
    [
        ("(;GM[11];B[k10];W[i1])", "hex:size=11", "k10 i1"),
        ("(;GM[11]SZ[5];B[b1];W[swap-pieces];B[b1])", "hex:size=5,swap=true", "b1 swap b1"),
        ("(;GM[11]SZ[5];B[b1];W[swap-sides];W[c3];B[resign])", "hex:size=5", "b1 c3"),
        ("(;EV[hex.ld.5]SZ[5];W[ae];B[swap];W[cb])", "hex:size=5,swap=true", "a5 swap c2"),
        ("(;GM[2]AB[ed][de]AW[dd][ee];B[fe];W[df])", "othello", "f5 d6"),
    ],
)
def test_hex_and_othello(text, spec, moves):
    record = read(text, game_of(text.encode()))
    assert (record.position.game.spec, record.position.moves) == (spec, moves.split())
    assert record.forfeit == ((0, "resigned") if "resign" in text else None)


@pytest.mark.parametrize(
    ("data", "game", "cause"),
    [
        ("(;SZ[19])", "go:size=9", "a game of go:size=19"),
        ("(;SZ[9];B[aa];W[aa])", "go", "move 2, W A9, is on a stone"),
        ("(;SZ[9]AB[ab][ba];W[aa])", "go", "move 1, W A9, is suicide"),
        ("(;SZ[9]AB[ab][ba]AW[bb][ca];W[aa];B[ba])", "go", "repeats a board"),
        ("(;SZ[9];B[zz])", "go", r"not valid SGF: \[zz\] is no point"),
        ("(;SZ[9];B[aa]", "go", "not valid SGF: unexpected end"),
        ("(;SZ[9]\n;B[aa]\n,W[bb])", "go", "unexpected text in line 3: ',W"),
        ("(;SZ[9]SZ[13])", "go", "SZ has several values"),
        ("(;SZ[9:13])", "go", "not square"),
        ("(;KM[six])", "go", r"KM\[six\] is not a number"),
        ("(;PL[3])", "go", r"PL\[3\]"),
        ("(;GM[11]SZ[9])", "go", "another game: hex"),
        ("(;GM[6])", "go", r"GM\[6\]"),
        ("(;SZ[9])", "connect4", "SGF is for Go, Hex and Othello"),
        (b"(;CA[rot13]C[\xff])", "go", r"CA\[rot13\]"),
        ("(;SZ[9];B[aa]C[表];W[bb])".encode("cp932"), "go", "name its encoding"),
        ("(;SZ[9];B[aa]C[評する];W[bb])".encode("cp932"), "go", "name its encoding"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, game, cause):
    with pytest.raises(AzeroError, match=cause):
        read(data, game)


@given(
    st.lists(
        st.tuples(st.integers(0, len(SERVER_GAME) - 1), st.sampled_from(b"[]();:aBW9 \\\x95")),
        max_size=4,
    )
)
def test_damaged_sgf_gives_a_game_or_a_clear_error(changes):
    data = bytearray(SERVER_GAME)
    for place, byte in changes:
        data[place] = byte
    with contextlib.suppress(AzeroError):
        record = parse_record(bytes(data), ".sgf", "go")
        assert read(format_record(record, ".sgf")).position.board == record.position.board
