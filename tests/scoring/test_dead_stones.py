"""Life and death. In the diagrams, dead stones are in lower case. The shapes are textbook ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from azero import Position
from azero.game import EMPTY
from azero.games.go import Go
from azero.records import Record
from azero.scoring import judge
from azero.scoring.board import chains

DIAGRAMS = {
    "two eyes": """
        .O.OX.... OOOOX.... XXXXX.... ......... ......... ......... ......... ......... .........
    """,
    "one eye and a false one": """
        .o.oX.... oooXX.... XXXX..... ......... ......... ......... ......... ......... .........
    """,
    "four in a row": """
        ....OX... OOOOOX... XXXXXX... ......... ......... ......... ......... ......... .........
    """,
    "four in a square": """
        ..oX..... ..oX..... oooX..... XXXX..... ......... ......... ......... ......... .........
    """,
    "three in a row, with a stone on the vital point": """
        .X.oX.... ooooX.... XXXXX.... ......... ......... ......... ......... ......... .........
    """,
    "a bulky five, with a stone on the vital point": """
        Xo.X.oX.. Xoo..oX.. XXooooX.. .XXXXXX.. ......... ......... ......... ......... .........
    """,
    "a flowered six, with a stone on the vital point": """
        ......... .XXXXXX.. .XooooXX. .Xo..ooX. .Xo.X.oX. .Xoo.ooX. .XXoooXX. ..XXXXX.. .........
    """,
    "a bent four on the side": """
        XO...OX.. XOOO.OX.. XXXOOOX.. ..XXXXX.. ......... ......... ......... ......... .........
    """,
    "seven on the side": """
        XO....OX. XOO...OX. XXOOOOOX. .XXXXXXX. ......... ......... ......... ......... .........
    """,
    "two in a row": """
        ..oX..... oooX..... XXXX..... ......... ......... ......... ......... ......... .........
    """,
    "six along the edge": """
        XO...OX.. XO...OX.. XOOOOOX.. XXXXXXX.. ......... ......... ......... ......... .........
    """,
    "seki around four stones": """
        .XXXX.OX. OOOOOOOX. XXXXXXXX. ......... ......... ......... ......... ......... .........
    """,
    "seki without eyes": """
        .OX.OX... .OX.OX... OOXXOX... .OOXOX... ..OOXX... ...OX.... ...OX.... ...OX.... ...OX....
    """,
    "seki with an eye each": """
        OX.X.O.OX OXXXXOOOX OOOOOXXXX ....OX... ....OX... ....OX... ....OX... ....OX... ....OX...
    """,
    "an eye against no eye": """
        Xo..X.XO. XoooXXXO. XXXXOOOO. ...XO.... ...XO.... ...XO.... ...XO.... ...XO.... ...XO....
    """,
    "stones on both sides of two bare walls": """
        ....XO... ....XO... .o..XO... .o..XO.x. ....XO... ....XO... ..o.XO... ....XO.x. ....XO...
    """,
    "a long group without eyes": """
        ...XoX.XO ...XoX.XO ...XoXXXO ..XXooXOO ..X.o.XO. ..XXooXO. ...XoXXO. ...XoXO.. ...XXXO..
    """,
    "two bare walls on a large board": " ".join(
        ["." * 9 + "XO" + "." * 8] * 7
        + ["." * 7 + "o.XO" + ".x......"] * 2
        + ["." * 9 + "XO" + "." * 8] * 7
        + [".o" + "." * 7 + "XO" + "." * 8]
        + ["." * 9 + "XO" + "." * 8] * 2
    ),
    "poor stones that nothing surrounds": "X.... ..... ..... ..... ....X",
    "an opening": """
        ......... ......... ..X...O.. ......... ......... ......... ..X...O.. ......... .........
    """,
}


def read(diagram):
    """The position, and the cells of its dead stones."""
    rows = diagram.split()
    position = Position.from_board(f"go:size={len(rows)}", f"{''.join(rows)} X")
    return position, {cell for cell, mark in enumerate("".join(rows)) if mark in "xo"}


@pytest.mark.parametrize("name", DIAGRAMS)
@pytest.mark.parametrize("swap", ["", "XOxo"])
def test_life_and_death(name, swap):
    position, dead = read(DIAGRAMS[name].translate(str.maketrans(swap, swap and "OXox")))
    assert judge(position).dead == dead


def test_the_count_is_by_area_and_a_group_can_be_corrected():
    """Black has five columns of nine points, and White four."""
    count = judge(read(DIAGRAMS["stones on both sides of two bare walls"])[0])
    assert str(count) == "Black 45, White 36 + 7 komi: B+2"
    corrected = count.toggled(count.stone_at("b7"))
    assert corrected.dead_names == ["H6", "C3", "H2"]
    assert (corrected.areas, corrected.outcome) == ((9, 38), (-1, 1))


@given(st.integers(0, 60), st.randoms())
def test_any_board_is_counted_as_the_rules_count_it_without_its_dead_chains(length, rng):
    position = Position("go:size=5,komi=0.5")
    while position.ply < length and not position.is_over:
        position = position.play(position.random_action(rng))
    game, count = position.game, judge(position)
    cells = game.cells(position.state)
    assert all(count.dead >= set(c) or count.dead.isdisjoint(c) for c in chains(cells))
    living = [EMPTY if cell in count.dead else holder for cell, holder in enumerate(cells)]
    assert count.lead == game.lead(game.arrange(living, 0))


def test_a_game_that_ends_without_passes_keeps_the_result_of_its_rules():
    game = Go(size=5)
    game.max_moves = 3
    record = Record(Position(game).after("C3 A1 B2"))
    assert (record.count, record.outcome) == (None, (-1, 1))
