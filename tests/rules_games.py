"""Rules-only games that between them use what the manual says will compile."""

import enum
import functools
from dataclasses import dataclass

import azero
from azero.game import EMPTY, NEUTRAL, OFF, Board, Cards, Dice, State
from azero.game.registry import game_class
from azero.game.starters import four

SUITS = ("clubs", "hearts", "spades")
STEPS = {
    "king": [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b],
    "rook": [(0, 1), (1, 0), (0, -1), (-1, 0)],
}
PRICES = {"hut": {"wood": 2, "stone": 0}, "tower": {"wood": 1, "stone": 2}}
FAME = {"hut": 1, "tower": 2.5}


class Chess(State):
    """Moves of several shapes, kinds of piece, generators, a cell as an attribute, and features."""

    max_moves = 40

    def __init__(self):
        self.board = Board(4, 3, kinds={"pawn": "", "king": "K", "rook": "R"})
        for seat, (back, front) in enumerate(((3, 2), (0, 1))):
            self.board.put((back, 1), seat, "king")
            self.board[front, 0] = self.board[front, 2] = seat
        self.last = None
        self.passed = [False, False]

    def targets(self, cell):
        kind = self.board.kind(cell)
        steps = [(2 * self.turn - 1, side) for side in (-1, 0, 1)]
        for step in steps if kind == "pawn" else list(STEPS[kind]):
            for target in self.board.line(cell, step)[: 3 if kind == "rook" else 1]:
                if self.board.get(target) not in (OFF, self.turn):
                    yield target
                if self.board[target] != EMPTY:
                    break

    def moves(self):
        moves = [] if self.passed[self.turn] else ["pass"]
        for cell in self.board.cells_of(self.turn):
            for target in self.targets(cell):
                if self.board.kind(cell) == "pawn" and target[0] in (0, 3):
                    moves += [(cell, target, kind) for kind in STEPS]
                else:
                    moves.append((cell, target))
        return moves

    def play(self, move):
        if isinstance(move, str):
            self.passed[self.turn], self.last = True, None
        else:
            if len(move) == 3:
                self.board.put(move[0], self.turn, move[2])
                source, target, _ = move
            else:
                source, target = move
            if self.board.kind(target) == "king":
                self.win(self.turn)
            self.board.move(source, target)
            self.last = target
        self.next_turn()

    def stuck(self):
        self.lose(self.turn)

    def features(self):
        return self.board.count(self.turn) / 3, self.last is None

    def cell_features(self, cell):
        return [len(self.board.group(cell))]


class Tricks(State):
    """Five seats in teams, cards, a list that grows, `None`, and functions with a `key`."""

    seats = 5
    teams = ("we", "they", "we", "they", "they")

    def __init__(self):
        self.deck = Cards([(rank, suit) for suit in SUITS for rank in range(1, 6)] + ["joker"])
        self.hands = [Cards() for _ in range(5)]
        self.trick = []
        self.trump = None
        self.points = [0] * 5

    def setup(self):
        for hand in self.hands:
            hand.add(self.draw(self.deck))
            hand.add(self.draw(self.deck))

    def moves(self):
        if not self.trump:
            return [("trump", suit) for suit in SUITS]
        hand = self.hands[self.turn]
        return [card for card in hand if self.follows(card)] or list(hand)

    def follows(self, card):
        if not self.trick or "joker" in (card, self.trick[0]):
            return False
        return card[1] == self.trick[0][1]

    def strength(self, index):
        card = self.trick[index]
        return (False, 0) if card == "joker" else (card[1] == self.trump, card[0])

    def play(self, move):
        if self.trump is None:
            self.trump = move[1]
            return
        self.hands[self.turn].remove(move)
        self.trick.append(move)
        self.next_turn()
        if len(self.trick) == self.seats:
            order = sorted(range(5), key=self.strength, reverse=True)
            assert order[0] == max(range(5), key=lambda index: self.strength(index))
            self.turn = (self.turn + order[0]) % 5
            self.points[self.turn] += 1 + self.trick.count("joker")
            self.trick = []


class Phase(enum.Enum):
    GATHER, BUILD = 1, 2


@dataclass
class Player:
    wood: int = 0
    fame: float = 0


class Market(State):
    """Objects, an enum, dicts, floats, a property, dice, weighted picks, a closure and ranks."""

    seats = 3
    plays_for = "rank"
    rounds = 0

    def __init__(self):
        self.players = [Player() for _ in range(3)]
        self.stone = [0, 0, 0]
        self.left = {"hut": 4, "tower": 2}
        self.dice = Dice(2)
        self.phase = Phase.GATHER

    @property
    def me(self):
        return self.players[self.turn]

    def moves(self):
        def can_pay(price):
            return self.me.wood >= price["wood"] and self.stone[self.turn] >= price["stone"]

        if self.phase is Phase.GATHER:
            return ["wood", "stone"]
        return [name for name, left in self.left.items() if left and can_pay(PRICES[name])] + [None]

    def play(self, move):
        if move == "wood":
            self.dice = sorted(self.roll(3) for _ in self.dice)
            self.me.wood += min(self.dice)
        elif move == "stone":
            self.stone[self.turn] += self.pick([0, 1, 5, 2], weights=[1, 2.5, 0, 0.5])
        elif move:
            self.me.wood -= PRICES[move]["wood"]
            self.stone[self.turn] -= PRICES[move]["stone"]
            self.left[move] -= 1
            self.me.fame += FAME[move]
        self.phase = Phase.BUILD if self.phase is Phase.GATHER else Phase.GATHER
        if self.phase is Phase.GATHER:
            self.next_turn()
            self.rounds += self.turn == 0
        if self.rounds == 4 or not any(self.left.values()):
            self.end()

    def points(self, seat):
        return self.players[seat].fame


class Hexagon(State):
    """A hexagon with a wall in the middle. Its moves are so many that most get spare actions."""

    def __init__(self):
        self.board = Board.hexagon(3)
        self.board[2, 2] = NEUTRAL
        self.luck = 0

    def moves(self):
        cells = self.board.cells_of(EMPTY)
        return [(cell, self.luck + n) for cell in cells for n in (0, 1, 1)]

    def play(self, move):
        cell, number = move
        self.board[cell], self.luck = self.turn, (31 * number + cell[0]) % 997
        seen, waiting = {cell}, [cell]
        while waiting:
            for other in self.board.neighbours(waiting.pop()):
                if self.board[other] == self.turn and other not in seen:
                    seen.add(other)
                    waiting.append(other)
        if len(seen) >= 5:
            self.win(self.turn)
        self.next_turn()


class Tide(enum.IntEnum):
    LOW, HIGH = 0, 1


class Idioms(State):
    """A second name for a list, `is`, `del`, a slice, a tuple that is rebuilt, and an `IntEnum`."""

    def __init__(self):
        self.rows, self.recent, self.counts = [[0, 0], [0, 0]], [], (0, 0, 0)
        self.tide, self.mark = Tide.LOW, "X"

    def moves(self):
        return range(3) if max(self.counts) < 4 else []

    def play(self, move):
        for row in self.rows:
            if row is not self.rows[self.turn]:
                row[0] = move
        recent, counts = self.recent, list(self.counts)
        recent += [move]
        if len(recent) > 2:
            del recent[0]
        self.recent[:] = recent[::-1]
        counts[move] += 1
        self.counts, self.mark = tuple(counts), "XOZ"[move]
        self.tide = Tide.HIGH if self.tide is Tide.LOW else Tide.LOW
        self.next_turn()


class Collector(State):
    """A state of dicts and sets: roll, and keep or return each new face."""

    def __init__(self, players=2):
        self.seats = players
        self.kept = [set() for _ in range(players)]
        self.seen = {}
        self.face = None

    def moves(self):
        return {"keep", "return"} if self.face else {"roll"}

    def play(self, move):
        if move == "roll":
            self.face = self.pick({"red", "green", "blue"})
            self.seen[self.face] = self.seen.get(self.face, 0) + 1
            return
        if move == "keep":
            self.kept[self.turn].add(self.face)
        if len(self.kept[self.turn]) == 3:
            self.win(self.turn)
        self.face = None
        self.next_turn()


def as_python(kind, **options):
    """The game of a class, without compiling it."""
    state = kind(**options)
    state.compiled = False
    return azero.load_game(state)


@functools.cache
def compiled(kind):
    return azero.load_game(kind())


@functools.cache
def python(kind):
    return as_python(kind)


Four = four.Four
Draughts, Game2048 = (game_class(name) for name in ("draughts", "2048"))
