"""Replays of one game are one observation, wherever an interval is given."""

import math
import random

import pytest
import toys

import azero
from azero.arena.openings import draw_openings
from azero.game import OVER


class Tug(azero.Game):
    """The seats take turns to pull with a force of 0, 1 or 2. The greater total wins."""

    actions, observation_shape = 3, (2,)

    def __init__(self, length=24):
        self.max_moves = length

    def initial(self):
        return 0, 0

    def to_move(self, state):
        return OVER if state[1] == self.max_moves else state[1] % 2

    def legal(self, state):
        return range(3)

    def play(self, state, action):
        return state[0] + action * (-1) ** state[1], state[1] + 1

    def outcome(self, state):
        sign = (state[0] > 0) - (state[0] < 0)
        return sign, -sign

    def observe(self, state):
        return state


class Pulls(azero.Agent):
    """Always pulls with `force`, but for its first `random_moves` moves."""

    def __init__(self, force, random_moves=0):
        self.force, self.random_moves = force, random_moves

    def choose(self, position, seed):
        is_random = position.ply // 2 < self.random_moves
        return random.Random(seed).randrange(3) if is_random else self.force


def compare(*agents, game=None, **options):
    return azero.compare(game or Tug(), agents, workers=1, **{"opening_moves": 0} | options)


def interval(pair):
    return pytest.approx((pair.score_low, pair.score_high), abs=1e-6)


@pytest.mark.parametrize("force", [1, 2])
def test_replays_of_one_round_say_as_much_as_that_round(force):
    (once,), (often,) = (compare(Pulls(force), Pulls(1), games=n).pairs for n in (2, 60))
    assert (often.score_low, often.score_high) == interval(once)
    assert often.effective_games == 2
    assert often.elo_low < 0 < often.elo_high


def test_a_few_openings_count_once_each():
    (once,), (often,) = (
        compare(Pulls(1), Pulls(1), games=games, opening_moves=1).pairs for games in (6, 60)
    )
    assert often.effective_games == pytest.approx(6)
    assert (often.score_low, often.score_high) == interval(once)


def test_openings_that_lead_to_one_position_count_once():
    """Four pulls can be made in 81 ways, but leave the rope in one of only 9 places."""
    (pair,) = compare(Pulls(1), Pulls(1), game=Tug(6), games=100, opening_moves=4).pairs
    assert pair.effective_games <= 2 * 9


def test_an_agent_with_one_random_move_has_three_games_to_show():
    (pair,) = compare(Pulls(1, random_moves=1), Pulls(1), games=100).pairs
    assert pair.distinct_games <= 6
    assert pair.effective_games <= 6
    assert pair.score_high - pair.score_low > 0.5


def test_games_that_random_play_repeats_by_accident_all_count():
    (pair,) = compare("random", "random", game=Tug(2), games=200).pairs
    assert (pair.distinct_games, pair.effective_games) == (9, 200)


def test_the_sequential_test_gives_no_verdict_on_replays_and_stops():
    result = compare(Pulls(2), Pulls(1), sprt=True)
    assert result.sprt.verdict == "undecided"
    assert result.games < 100


def test_ratings_from_replays_are_as_wide_as_from_one_round():
    once, often = (compare(Pulls(0), Pulls(1), Pulls(2), games=n).ratings for n in (2, 40))
    for few, many in zip(once[1:], often[1:], strict=True):
        assert (many.low, many.high) == pytest.approx((few.low, few.high), abs=1)


@pytest.mark.parametrize("random_moves", [1, 3])
def test_intervals_cover_the_truth_for_a_partly_random_agent(random_moves):
    """Its random pulls average 1, so by symmetry it scores one half."""
    agents, game = (Pulls(1, random_moves), Pulls(1)), Tug(10)
    pairs = [compare(*agents, game=game, games=20, seed=seed).pairs[0] for seed in range(60)]
    assert sum(pair.score_low <= 0.5 <= pair.score_high for pair in pairs) >= 55


def test_balance_varies_an_agent_that_would_replay_one_game():
    (level,) = azero.balance(Tug(), Pulls(1), games=60, workers=1).levels
    assert level.random_opening
    assert level.distinct_games > 50
    assert level.wins[0].low < level.wins[1].high  # the game is fair


def test_balance_varies_the_network_alone():
    (level,) = azero.balance("tictactoe", "az:sims=0", games=40).levels
    assert level.distinct_games > 20


def test_balance_counts_a_forced_game_once():
    forced = {"a": toys.choice(0, "b"), "b": toys.choice(1, "win"), "win": toys.WIN}
    (level,) = azero.balance(toys.PlainGraph(forced), "random", games=50, workers=1).levels
    assert level.effective_games == 1
    assert level.wins[0].low < 0.5


def test_the_command_says_how_many_games_count(cli):
    out = cli("compare", "tictactoe", "az:sims=0", "az:sims=0", "--opening-moves", 0).out
    assert "the intervals rest on 2 of the games" in out
    assert "do not tell the two apart" in out


@pytest.mark.parametrize(("forces", "words"), [((2, 0), "or more)"), ((0, 2), "or less)")])
def test_winning_every_game_sets_no_limit_on_the_lead(forces, words, capsys):
    azero.show(compare(*map(Pulls, forces), games=10, opening_moves=2))
    assert words in capsys.readouterr().out


def test_games_that_are_cut_off_are_counted_and_named(capsys):
    result = compare("random", "random", game=toys.PlainGraph(toys.LOOP, max_moves=4), games=6)
    azero.show(result)
    assert result.pairs[0].cut_off == 6
    assert "6 of the 6 games were cut off" in capsys.readouterr().out


def test_a_time_limit_stops_games_that_would_not_end():
    result = compare("random", "random", game=Tug(10**6), max_seconds=0.05)
    (pair,) = result.pairs
    assert result.games == pair.unfinished == 2
    assert (pair.score_low, pair.score_high, pair.difference_low) == (0, 1, None)


def test_a_time_limit_that_is_not_reached_changes_nothing():
    limited, free = (
        compare("random", Pulls(1), games=30, max_seconds=limit).pairs[0] for limit in (1e6, None)
    )
    assert (limited.wins, limited.draws, limited.unfinished) == (free.wins, free.draws, 0)
    assert math.isclose(limited.score_low, free.score_low)


def test_openings_leave_most_of_a_short_game_to_the_agents():
    game = toys.PlainGraph(toys.EXTRA_TURN, max_moves=1000)
    (pair,) = compare("alphabeta", "random", game=game, games=40, opening_moves=None).pairs
    assert pair.wins >= 20  # every game in which it moves first
    assert {each.ply for each in draw_openings(Tug(12), 500, None, 0)} == {3}
