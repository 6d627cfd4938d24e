import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import azero

CLEAN = "group\tmoves\tgood\nopen\t\t4\nopen\t44\t1 4\nlate\t111111\t3\nlate\t1212\t1 2\n"


class Leftmost(azero.Agent):
    def choose(self, position, seed):
        return position.legal[0]


@pytest.fixture
def evaluate(connect4, tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "positions.tsv").write_bytes(text.encode(encoding))
        return azero.evaluate(connect4, tmp_path / "positions.tsv", Leftmost())

    return run


def test_mistakes_are_counted_in_all_and_by_group(evaluate):
    result = evaluate(CLEAN)
    assert (result.positions, result.mistakes, result.rate) == (4, 2, 0.5)
    assert {name: tally.mistakes for name, tally in result.groups.items()} == {"open": 1, "late": 1}
    assert evaluate("moves\tgood\n44\t1\n").groups == {}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\t\n\n\t\t\n"),
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", " ; "),
        CLEAN.replace("1 4", '"1, 4"').replace("1212", "1 2 1 2"),
        CLEAN.replace("group\tmoves\tgood", '"Group"\t MOVES \tGood'),
        "\ufeff" + CLEAN.rstrip(),
        CLEAN.replace("1212\t", "1212.0\t"),
        CLEAN.replace("late\t1212", "LATE\t1212"),
        "My positions\n\n" + CLEAN,
    ],
)
def test_files_as_people_save_them(evaluate, text):
    assert evaluate(text) == evaluate(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "header row"),
        ("moves\tgood\n", "no positions"),
        ("moves\tgood\n44\t4\n\n48\t4\n", "line 4: '8' is not a legal move"),
        ("moves\tgood\n111111\t1\n", "line 2: '1' is not a legal move"),
        ("moves\tgood\n1212121\t1\n", "the game is over"),
        ("moves\tgood\n44\n", "good is empty"),
        ("moves,good\n44,3,4\n", "more columns"),
        ("moves,good,group\n12,2,7\n", "line 2: '7' is a legal move"),
        ("moves;good;note\n1;4;easy\n12;2;7\n", "line 3: '7' is a legal move"),
        ("moves,good,group\n1,2,3\n", "separate moves by spaces"),
        ("moves\tgood\tmoves\n1\t2\t3\n", "two columns called moves"),
        ("moves\tgood\n5.51224E+12\t2\n", "spreadsheet"),
        ('moves\tgood\n"44\t2\n', "line 2"),
    ],
)
def test_bad_files_name_the_line_and_the_cause(evaluate, text, message):
    with pytest.raises(azero.AzeroError, match=message):
        evaluate(text)


@pytest.mark.parametrize("text", ["moves\tgood\tgroup\n12\t2\t7\n", "moves,good,group\n12,2 3,7\n"])
def test_a_group_may_be_named_like_a_move_where_that_is_clear(evaluate, text):
    assert list(evaluate(text).groups) == ["7"]


def test_another_encoding_is_named(evaluate):
    with pytest.raises(azero.AzeroError, match="UTF-8"):
        evaluate(CLEAN, "utf-16")


@given(st.text(st.sampled_from('147 \t\n\r",;x\0'), max_size=30))
def test_any_rows_give_a_result_or_a_clear_error(evaluate, rows):
    with contextlib.suppress(azero.AzeroError):
        assert evaluate(f"moves\tgood\n{rows}").positions > 0
