import math
import threading

import numpy as np
import pytest
import toys

import azero
from azero.arena.statistics import Sample, elo, score_interval


class Always(azero.Agent):
    def __init__(self, action):
        self.action = action

    def choose(self, position, seed):
        return self.action


def picking(outcomes):
    """Each seat in turn picks 0 or 1. `outcomes` gives the values for the picks, such as "01"."""
    seats = len(next(iter(outcomes)))
    prefixes = sorted({picks[:n] for picks in outcomes for n in range(seats)}, key=len)
    nodes = {p: toys.choice(len(p), p + "0", p + "1") for p in prefixes}
    return nodes | {picks: toys.end(*values) for picks, values in outcomes.items()}


HIGHER_WINS = picking({"00": (0, 0), "11": (0, 0), "10": (1, -1), "01": (-1, 1)})
HIGHER_LOSES = picking({"00": (0, 0), "11": (0, 0), "10": (-1, 1), "01": (1, -1)})


def interval(rounds):
    return score_interval(Sample.independent(rounds))


def match(game, a, b, games, **options):
    return azero.compare(game, [a, b], games=games, **({"opening_moves": 0} | options)).pairs[0]


@pytest.mark.parametrize(("nodes", "winner"), [(HIGHER_WINS, 1), (HIGHER_LOSES, 0)])
def test_a_scripted_winner_wins_from_either_seat_and_in_either_order(graph, nodes, winner):
    game, best, worst = graph(nodes), Always(winner), Always(1 - winner)
    ahead, behind = match(game, best, worst, 9), match(game, worst, best, 9)
    assert (ahead.wins, ahead.draws, ahead.losses, ahead.score) == (9, 0, 0, 1)
    assert (behind.wins, behind.draws, behind.losses, behind.score) == (0, 0, 9, 0)
    assert -math.inf < ahead.elo_low < 0 < ahead.elo < ahead.elo_high < math.inf  # one opening
    assert (behind.elo_low, behind.elo_high) == pytest.approx((-ahead.elo_high, -ahead.elo_low))


def test_draws_are_half_a_point_and_have_a_finite_interval(graph):
    class WinsOnce(Always):
        def choose(self, position, seed):
            action, self.action = self.action, 0
            return action

    game = graph(HIGHER_WINS)
    drawn = match(game, Always(0), Always(0), 40)
    assert (drawn.draws, drawn.score, drawn.elo, drawn.outcome_a) == (40, 0.5, 0, 0)
    assert -math.inf < drawn.elo_low < 0 < drawn.elo_high < math.inf
    assert match(game, WinsOnce(1), Always(0), 40).score == 0.5125


def test_with_three_seats_one_agent_meets_copies_of_the_other(graph):
    picks = [f"{n:03b}" for n in range(8)]
    game = graph(picking({p: [1 if c == "1" else -1 for c in p] for p in picks}))
    result = azero.compare(game, [Always(1), Always(0), Always(0)], games=9, opening_moves=0)
    assert result.par == 1 / 3
    assert [(p.wins, p.draws, p.score) for p in result.pairs] == [
        (9, 0, 1),
        (9, 0, 1),
        (0, 9, pytest.approx(1 / 3)),
    ]
    assert result.pairs[2].elo == pytest.approx(0)


def test_with_one_seat_outcomes_are_compared(graph):
    pair = match(graph(picking({"0": (0.2,), "1": (0.7,)})), Always(1), Always(0), 5)
    assert (pair.wins, pair.outcome_a, pair.outcome_b) == pytest.approx((5, 0.7, 0.2))


def test_paired_games_share_their_dice(graph):
    coin = {"start": toys.roll((0.5, "win"), (0.5, "loss")), "win": toys.WIN, "loss": toys.LOSS}
    pair = match(graph(coin), "random", "random", 100)
    assert (pair.wins, pair.losses, pair.distinct_games) == (50, 50, 2)


def test_search_cannot_see_the_real_dice(graph):
    guess = {"start": toys.choice(0, "heads", "tails"), "win": toys.end(1), "loss": toys.end(-1)}
    guess |= {
        "heads": toys.roll((0.5, "win"), (0.5, "loss")),
        "tails": toys.roll((0.5, "loss"), (0.5, "win")),
    }
    assert match(graph(guess), "mcts:sims=2", "random", 400).outcome_a == pytest.approx(0, abs=0.16)


def test_deterministic_agents_play_varied_games_and_tie_with_themselves(connect4):
    agent = azero.AlphaZero(connect4, toys.scrambled(connect4), sims=20)
    pair = match(connect4, agent, agent, 40, opening_moves=None)
    assert pair.distinct_games == 20  # each opening, played the same from both sides
    assert pair.score_low < pair.score == 0.5 < pair.score_high
    other = azero.AlphaZero(connect4, toys.even(connect4), sims=20)
    assert match(connect4, agent, other, 40, opening_moves=None).distinct_games >= 36


def test_cycles_and_long_games_end(graph):
    assert match(graph(toys.LOOP), "mcts:sims=5", "every-visit:sims=5", 2).draws == 2
    assert match(graph(toys.CORRIDOR, max_moves=6000), "random", "random", 2).wins == 1


def test_a_seed_repeats_a_match_on_any_number_of_workers(tmp_path):
    def play(seed, workers):
        folder, agents = tmp_path / f"{seed} {workers}", ["mcts:sims=30", "rollout:sims=30"]
        azero.compare("connect4", agents, games=61, seed=seed, workers=workers, record=folder)
        return [path.read_bytes() for path in sorted(folder.iterdir())]

    assert play(1, 1) == play(1, 3) != play(2, 1)


def test_processes_help_with_plain_rules_and_change_no_game(tmp_path, monkeypatch):
    game, helped = str(azero.new_game(tmp_path / "mine.py", "plain")), threading.Event()

    def play(workers, **options):
        folder, agents = tmp_path / str(workers), ["mcts:sims=20", "every-visit:sims=20"]
        azero.compare(game, agents, games=33, workers=workers, record=folder, **options)
        return [path.read_bytes() for path in sorted(folder.iterdir())]

    def wait_for_help(done, total, threads=set()):  # noqa: B006
        threads.add(threading.get_ident())
        if len(threads) > 1:
            helped.set()
        assert helped.wait(120)

    monkeypatch.setattr("azero.parallel.processes.START_DELAY", 0)
    assert play(1) == play(2, on_progress=wait_for_help)


def test_an_illegal_move_is_blamed_on_its_agent(connect4):
    with pytest.raises(azero.AzeroError, match="Always chose the action 9"):
        match(connect4, Always(9), "random", 2)


def test_elo_follows_the_logistic_scale():
    assert elo(10 / 11, 1000) == pytest.approx(400)


def test_single_games_get_the_binomial_likelihood_interval():
    def deviance(p):
        return 2 * (30 * math.log(0.75 / p) + 10 * math.log(0.25 / (1 - p)))

    assert list(map(deviance, interval([[1]] * 30 + [[0]] * 10))) == pytest.approx(
        [3.8415 * 1.12] * 2,  # chi-squared, with the correction for 40 observations
        abs=1e-3,
    )


def test_openings_that_decide_the_game_narrow_the_interval():
    split, swept = interval([[1, 0]] * 50), interval([[1, 1], [0, 0]] * 25)
    assert swept[0] < split[0] - 0.1 < split[1] + 0.1 < swept[1]


@pytest.mark.parametrize("score", [0.1, 0.5, 0.8])
def test_intervals_cover_the_truth_when_pairs_are_correlated(score):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(300):
        first = rng.random(60) < score
        second = np.where(rng.random(60) < 0.6, first, rng.random(60) < score)
        low, high = interval(np.stack([first, second], axis=1).astype(float).tolist())
        covered += low <= score <= high
    assert 0.92 <= covered / 300 <= 0.985
