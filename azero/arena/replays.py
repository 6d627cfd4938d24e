"""How many independent observations a match holds, when some of its games are the same game.

Agents that choose no move at random replay one game from each opening, and a replay shows nothing
new. But random agents also repeat games of a small game by accident, and those do count.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from azero.arena.openings import position_key
from azero.arena.runner import Played
from azero.game.contract import CHANCE


def count_observations(played: Sequence[Played], round_size: int) -> list[float]:
    """The effective sample size after each round of `round_size` games.

    It is Kish's n² / Σ k², where k is how often each game was replayed, averaged over the places
    in a round. So n different rounds count as n, and any number of replays of one round as 1.
    """
    keys = list(map(_game_key, played))
    replays = _find_replays(played, keys)
    seen, pairs, sizes = Counter[Hashable](), 0, []
    for rounds, first in enumerate(range(0, len(keys), round_size), start=1):
        for key in keys[first : first + round_size]:
            pairs += seen[key]
            seen[key] += key in replays
        sizes.append(rounds**2 / (rounds + 2 * pairs / round_size))
    return sizes


def _game_key(game: Played) -> tuple[Hashable, Hashable]:
    """How a game began, and how it went. Openings that lead to the same position are one."""
    setup, result = game
    return (position_key(setup.start), setup.seating), (result.actions, result.outcome)


def _find_replays(
    played: Sequence[Played], keys: Sequence[tuple[Hashable, Hashable]]
) -> set[Hashable]:
    """The keys of the games that came up more often than chance explains."""
    games, starts = Counter(keys), Counter(start for start, _ in keys)
    repeated = {key: game for key, game in zip(keys, played, strict=True) if games[key] > 1}
    if never_varies(played):
        return set(repeated)
    return {
        key for key, game in repeated.items() if not _is_accident(game, games[key] / starts[key[0]])
    }


def never_varies(played: Sequence[Played]) -> bool:
    """Whether some opening was played twice from the same seats, and never in two ways.

    Openings are matched both by identity and by position, because different moves may lead to one
    position, and a game's `key` may be the same for different positions.
    """
    for opening_key in (id, position_key):
        ways = defaultdict(set)
        for setup, result in played:
            ways[opening_key(setup.start), setup.seating].add(result.actions)
        if len(ways) < len(played) and all(len(each) == 1 for each in ways.values()):
            return True
    return False


def _is_accident(game: Played, share: float) -> bool:
    """Whether a game that made up `share` of those from its start may have done so by accident.

    It may if uniformly random players would play it with a probability of share⁵ / 1000 or more.
    That holds for any short game, and for a longer one if a fifth of its choices look random.
    """
    position, probability, least = game.setup.start, 1.0, share**5 / 1000
    for action in game.result.actions:
        if position.seat == CHANCE:
            probability *= position.game.chances(position.state)[position.legal.index(action)]
        else:
            probability /= len(position.legal)
        if probability < least:
            return False
        position = position.play(action)
    return True
