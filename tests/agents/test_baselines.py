from collections import Counter

import numpy as np
import pytest
import toys

import azero
from azero import Position


@pytest.mark.parametrize(
    "nodes", [toys.EXTRA_TURN, toys.FORCED_PASS, toys.THREE_SEATS, toys.SPARSE]
)
def test_every_visit_control_learns_the_best_play(graph, nodes):
    analysis = azero.analyze(graph(nodes), "every-visit:sims=2000")
    assert analysis.best == str(max(nodes["start"].moves))
    assert analysis.value == pytest.approx(1, abs=0.05)


def test_flat_rollouts_average_over_random_play(graph):
    analysis = azero.analyze(graph(toys.EXTRA_TURN), "rollout:sims=4000")
    assert [move.visits for move in analysis.moves] == [2000, 2000]
    assert [move.value for move in analysis.moves] == pytest.approx([0, 0], abs=0.08)


@pytest.mark.parametrize("name", ["rollout", "every-visit"])
def test_a_gamble_loses_to_a_sure_draw(graph, name):
    game = graph(toys.GAMBLE)
    assert {azero.analyze(game, name, seed=seed).best for seed in range(20)} == {"1"}


def test_every_visit_counts_each_pass_round_a_cycle(graph):
    # The first episode adds the other state and stops there; the second passes the start 5 times.
    analysis = azero.analyze(graph(toys.LOOP, max_moves=10), "every-visit:sims=2")
    assert analysis.moves[0].visits == 1 + 5


def test_the_table_and_the_tree_agree_where_no_state_is_reached_twice(graph):
    rng = np.random.default_rng(0)
    nodes = {n: toys.choice(n % 2, *range(3 * n + 1, 3 * n + 4)) for n in range(40)}
    nodes |= {n: toys.end(*rng.uniform(-1, 1, 2).round(3)) for n in range(40, 121)}
    game = graph(nodes)
    # The tree draws a rollout for its root, so the two streams differ; the means must not.
    table, tree = (
        np.mean(
            [[m.visits for m in azero.analyze(game, spec, seed=s).moves] for s in range(40)], axis=0
        )
        for spec in ("every-visit:sims=300", "mcts:sims=300,solver=false")
    )
    assert table == pytest.approx(tree, abs=15)


def test_random_play_is_uniform(connect4):
    agent, start = azero.load_agent("random", connect4), Position(connect4)
    counts = Counter(agent.choose(start, seed) for seed in range(7000))
    assert [counts[action] for action in range(7)] == pytest.approx([1000] * 7, abs=120)


def test_the_fast_playout_plays_like_random_moves(connect4):
    general = azero.load_game("connect4")
    general.rules = general.rules._replace(playout=None)
    fast, plain = (
        azero.analyze(g, "rollout:sims=70000", moves="44444") for g in (connect4, general)
    )
    assert [m.value for m in fast.moves] == pytest.approx([m.value for m in plain.moves], abs=0.05)
