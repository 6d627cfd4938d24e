"""A user's compiled code gets an error with its line, and never corrupts memory."""

from pathlib import Path

import numba
import numpy as np
import pytest
from numba.extending import overload

from azero.errors import RulesError
from azero.game import compiled, scratch, unpack
from azero.games import tictactoe


@numba.njit
def new_helper(array, index):
    array[index] = 1  # new helper


@numba.njit("void(int64[::1], int64)")
def old_helper(array, index):
    array[index] = 1  # compiled helper


def overloaded(array, index):
    raise NotImplementedError


@overload(overloaded)
def _(array, index):
    def body(array, index):
        array[index] = 1  # overload

    return body


@compiled
def descend(depth):
    return 0 if depth == 0 else descend(depth - 1) // 2 + 1  # recursion


@compiled
def room():
    return scratch(4)


@compiled
def rule(array, case, far):
    if case == 0:
        array[far] = 1  # too high
    elif case == 1:
        array[-far] = 1  # too low
    elif case == 2:
        new_helper(array, far)
    elif case == 3:
        old_helper(array, far)
    elif case == 4:
        overloaded(array, far)
    elif case == 5:
        scratch(4)[far] = 1  # scratch
    elif case == 6:
        array.flat[far] = 1  # flat
    elif case == 7:
        unpack(1, array, array, far)  # our helper
    elif case == 8:
        array[0] = far
        tictactoe.to_move(array, array)
    elif case == 9:
        array[0] = far // array[1]  # division
    elif case == 10:
        array[0] = descend(-far)
    elif case == 11:
        items = [0]
        while far:
            items.append(far)  # growth
    elif case == 12:
        array += array[:2]  # shapes
    else:
        first, second = room(), scratch(10_000_000)
        first[3], second[-1] = 5, 7
        array[-1] = first[3] + second[-1] + descend(far)


OUT_OF_BOUNDS = "raised IndexError: index is out of bounds"
FAULTS = {
    "too high": OUT_OF_BOUNDS,
    "too low": OUT_OF_BOUNDS,
    "new helper": OUT_OF_BOUNDS,
    "compiled helper": OUT_OF_BOUNDS,
    "overload": OUT_OF_BOUNDS,
    "scratch": OUT_OF_BOUNDS,
    "flat": OUT_OF_BOUNDS,
    "our helper": OUT_OF_BOUNDS,
    "built-in rule": OUT_OF_BOUNDS,
    "division": "raised ZeroDivisionError",
    "recursion": "recursed too deeply",
    "growth": "made a list of over",
    "shapes": "combined arrays of different shapes",
}


def line_of(comment):
    lines = Path(__file__).read_text(encoding="utf-8").splitlines(keepends=True)
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"  # {comment}\n"))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_names_the_rule_and_the_line(fault):
    memory = np.zeros(2000, np.int64)
    with pytest.raises(RulesError, match=f"^rule {FAULTS[fault]}") as raised:
        rule(memory[1000:1003], list(FAULTS).index(fault), 600)
    place = (
        "tictactoe.py" if fault == "built-in rule" else f"test_checks.py, line {line_of(fault)})"
    )
    assert place in str(raised.value)
    assert not memory[:1000].any() and not memory[1003:].any()


def test_sound_code_may_count_from_the_end_recurse_and_return_scratch():
    array = np.zeros(3, np.int64)
    rule(array, len(FAULTS), 1000)
    assert array.tolist() == [0, 0, 5 + 7 + 1]


def test_an_endless_loop_is_stopped(monkeypatch):
    monkeypatch.setenv("AZERO_RULE_SECONDS", "0.1")

    @compiled
    def spin(number):
        while number != 1:
            number += 2
        return number

    with pytest.raises(RulesError, match=r"spin did not return within 0.1 s.*test_checks.py"):
        spin(0)
