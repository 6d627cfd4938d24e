"""Methods that exist only in compiled code. They are translated like the user's own."""

from typing import Any

from azero.errors import RulesError
from azero.game.rules.compiler.references import resize
from azero.game.rules.layout import fixed_point
from azero.game.rules.moves import TOO_MANY_CHOICES
from azero.game.rules.state import Move

LIST, PLAY, TRY, POINTS, FEATURES = range(5)
"""The tasks: list the moves; play one and list the next; only play it; and two for numbers."""


class Tasks:
    """Methods of the state. The attributes that they use are those of the work area."""

    def _run(self: Any, task: int) -> None:
        if task == LIST:
            has_moves(self)
        elif task in (POINTS, FEATURES):
            self._write_points()
            if task == FEATURES:
                self._write_features()
                self._write_cell_features()
        else:
            if self._is_setup:
                self.setup()
            else:
                self.play(self._chosen())
            if task == PLAY and not self._find_mover(has_moves):
                self._count = 0

    def _emit(self: Any, move: Move) -> None:
        """`moves` is rewritten to call this for each move."""
        if self._count == len(self._moves):
            raise RulesError(TOO_MANY_CHOICES)
        self._moves[self._count] = move
        self._count += 1

    def _chosen(self: Any) -> Move:
        return self._move

    def _chosen_path(self: Any) -> Move:
        return list(self._move)

    def _write_points(self: Any) -> None:
        for seat in range(self.seats):
            self._points[seat] = self._points_of(seat)
        for seat in range(len(self._input_points)):
            self._input_points[seat] = fixed_point(self._points[seat])

    def _no_points(self: Any, seat: int) -> int:
        return 0

    def _shared_points(self: Any, seat: int) -> Any:
        return self.points

    def _listed_points(self: Any, seat: int) -> Any:
        return self.points[seat]

    def _write_features(self: Any) -> None:
        write_numbers(self.features(), self._input_features)

    def _write_cell_features(self: Any) -> None:
        for cell in self._main_board.cells:
            write_numbers(
                self.cell_features(cell), self._input_cells[self._main_board._index(cell)]
            )

    def _nothing(self: Any) -> None:
        pass


def has_moves(state: Any) -> bool:
    state._count = 0
    state._list_moves()
    return bool(state._count > 0)


def write_numbers(numbers: Any, row: Any) -> None:
    if len(numbers) != len(row):
        raise RulesError("features and cell_features must always give as many numbers")
    for index, number in enumerate(numbers):
        row[index] = fixed_point(number)


def refuse_new_card(cards: Any, card: Any) -> None:
    """In place of `Cards._add_kind`, since the row has no room for another."""
    raise RulesError("random play never put this card there; list it in Cards(kinds=...)")


class FixedList:
    def __contains__(self: Any, value: Any) -> bool:
        return any(item == value for item in self)

    def count(self: Any, value: Any) -> int:
        return sum(item == value for item in self)

    def index(self: Any, value: Any) -> int:
        return next(index for index, item in enumerate(self) if item == value)

    def copy(self: Any) -> list[Any]:
        return list(self)

    def sort(self: Any, reverse: bool = False) -> None:
        self._replace(sorted(self, reverse=reverse), len(self))

    def reverse(self: Any) -> None:
        self._replace(self[::-1], len(self))

    def _replace(self: Any, items: Any, length: int) -> None:
        if length != len(self):
            raise RulesError("a list that kept its length in random play must always do so")
        for index, item in enumerate(items):
            self[index] = item


class GrowingList(FixedList):
    def append(self: Any, item: Any) -> None:
        self._replace(list(self), len(self) + 1)
        self[-1] = item

    def extend(self: Any, others: Any) -> None:
        for item in list(others):
            self.append(item)

    def insert(self: Any, index: int, item: Any) -> None:
        items = list(self)
        items.insert(index, item)
        self._replace(items, len(items))

    def pop(self: Any, index: int = -1) -> Any:
        items = list(self)
        item = items.pop(index)
        self._replace(items, len(items))
        return item

    def remove(self: Any, item: Any) -> None:
        self.pop(self.index(item))

    def clear(self: Any) -> None:
        resize(self, 0)

    def _replace(self: Any, items: Any, length: int) -> None:
        resize(self, length)
        for index, item in enumerate(items):
            self[index] = item


class Dict:
    """A dict whose keys never change."""

    def __len__(self: Any) -> int:
        return len(self._keys)

    def __contains__(self: Any, key: Any) -> bool:
        return key in self._keys

    def __getitem__(self: Any, key: Any) -> Any:
        return self._values[self._keys.index(key)]

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        if key not in self._keys:
            raise RulesError("a dict that kept its keys in random play must always do so")
        self._values[self._keys.index(key)] = value

    def get(self: Any, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def keys(self: Any) -> Any:
        return self._keys

    def values(self: Any) -> Any:
        return self._values

    def items(self: Any) -> Any:
        return [(key, self._values[index]) for index, key in enumerate(self._keys)]

    _listed = keys


def sorted_by(items: Any, keys: Any, reverse: bool = False) -> list[Any]:
    """A stable insertion sort. Numba's own `sorted` takes seconds to compile."""
    order = list(range(len(items)))
    for end in range(1, len(order)):
        place, key = end, keys[end]
        while place and (keys[order[place - 1]] < key if reverse else key < keys[order[place - 1]]):
            order[place], place = order[place - 1], place - 1
        order[place] = end
    return [items[index] for index in order]
