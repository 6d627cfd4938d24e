import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from azero import AzeroError, Position
from azero.records import Record, format_record, game_of, parse_record

WIPE_OUT = "1. D3 C3 2. B3 D2 3. E1 D6 4. D7 E3 5. F4"  # the shortest game: 13 discs to none
FILE = f"""\ufeff[Event "Club \\"A\\""]\r
[Black "Ann"]\r
[White "Bo"]\r
[Result "64-0"]\r
\r
{WIPE_OUT} 64-0\r
[Event "Second"]
1.c4 {{a (quiet) start}} 1...e3!? $1 (1... c3 (1... c5) 2. d3) ; a remark
2.f5 *
""".encode()


def test_each_game_of_a_file_with_its_tags_and_comments():
    first, second = (parse_record(FILE, "", game_of(FILE), number) for number in (1, 2))
    assert (first.players, first.outcome) == (("Ann", "Bo"), (1, -1))
    assert first.notices == ["This is game 1 of 2 in the file.", "The record's result is 64-0."]
    assert b'[Event "Club \\"A\\""]' in format_record(first, ".pgn")
    assert (second.position.moves, second.result) == (["c4", "e3", "f5"], "")
    assert second.comments == {1: "a (quiet) start"}


@pytest.mark.parametrize("passing", ["", "PA", "5. --", "pass"])
def test_a_pass_may_be_written_or_left_out(passing):
    data = f"d3 c3 b3 b2 f5 a3 a1 c1 {passing} e3".encode()
    assert parse_record(data, ".PGN", "othello").position.moves[-3:] == ["c1", "pass", "e3"]


def test_a_result_for_the_wrong_side_is_pointed_out():
    (notice,) = parse_record(f"{WIPE_OUT} 0-1".encode(), ".pgn", "othello").notices
    assert notice == "The record's result is 0-1, but its moves give B+13."


@given(st.integers(0, 70), st.randoms())
def test_a_saved_game_reads_back(length, rng):
    position = Position("othello")
    while not position.is_over and position.ply < length:
        position = position.play(position.random_action(rng))
    data = format_record(Record(position, ('a "b"', "c\\")), ".pgn")
    read = parse_record(data, "", game_of(data))
    assert (read.position.moves, read.players) == (position.moves, ('a "b"', "c\\"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1. f5 {unclosed d6", "lacks its closing }"),
        ("1. f5 (d3 d6", "do not match"),
        ("1. f5 ) d6", "do not match"),
        ("1. f5 a1", "'a1' is not a legal move after move 1"),
        ('[FEN "x"] 1. f5', "FEN"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(AzeroError, match=cause):
        parse_record(text.encode(), ".pgn", "othello")


@given(st.lists(st.tuples(st.integers(0, len(FILE) - 1), st.sampled_from(b'[]{}()";1-. \\\n'))))
def test_damaged_pgn_gives_a_game_or_a_clear_error(changes):
    data = bytearray(FILE)
    for place, byte in changes[:4]:
        data[place] = byte
    with contextlib.suppress(AzeroError):
        assert parse_record(bytes(data), ".pgn", "othello").position.ply <= 9
