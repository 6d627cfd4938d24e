import random
from collections import Counter

import minimax
import numpy as np
import pytest
import toys
from hypothesis import given, settings
from hypothesis import strategies as st

import azero
from azero import Position
from azero.baselines.guided import GuidedRollouts
from azero.baselines.reference import GameModel, Stream
from azero.experiments.equivalence import RULES as PLAIN_RULES
from azero.experiments.equivalence import TreeAndTable
from azero.game.registry import built_in_games
from azero.search import Budget
from azero.tabular import MonteCarloSearch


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


RULES = st.sampled_from(["ucb1", "epsilon-greedy", "softmax"])


@settings(max_examples=12)
@given(
    st.sampled_from(["tictactoe", "connect4", "kalah:pits=3,seeds=2"]), RULES, st.integers(0, 999)
)
def test_the_table_keyed_by_path_is_the_tree_after_every_simulation(spec, select, seed):
    both = TreeAndTable(azero.load_game(spec), select, "path", seed)
    for _ in range(80):
        both.simulate()
        assert both.differences() == 0
    assert sum(branch.visits for branch in both.tree.arrays(0).branches()) == 80


@given(
    st.sampled_from(["tictactoe", "pig:players=3,target=9", "go:size=5"]),
    RULES,
    st.sampled_from(["state", "path"]),
    st.integers(0, 999),
)
@settings(max_examples=20)
def test_the_compiled_table_equals_the_plain_one(spec, select, key, seed):
    start = Position(game := azero.load_game(spec))
    agent = azero.load_agent(
        f"every-visit:sims=150,select={select},exploration=0.5,key={key}", game
    )
    plain = MonteCarloSearch(
        GameModel(game), start, Stream(seed), select=PLAIN_RULES[select](0.5), key=key
    )
    for _ in range(150):
        plain.simulate()
    agent.choose(start, seed)
    pairs = agent.table.pairs[: agent.table.used["pairs"]].tolist()
    assert pairs == [
        p for r in plain.q.rows.values() for p in zip(r.values, r.actions, r.visits, strict=True)
    ]


def test_a_table_that_is_kept_learns_from_game_to_game(tictactoe):
    def score(keep):
        agents = [azero.load_agent(f"every-visit:sims=5,keep={keep}", tictactoe), "mcts"]
        azero.compare(tictactoe, agents, games=600, opening_moves=0)
        return azero.compare(tictactoe, agents, games=100, seed=1, opening_moves=0).pairs[0].score

    assert score(keep=False) < 0.3 < 0.45 < score(keep=True)  # perfect play draws


@given(toys.graphs())
def test_alphabeta_finds_the_exact_value_of_a_zero_sum_game_with_chance(graph, nodes):
    for node in nodes.values():
        node.seat = node.seat % 2 if node.seat >= 0 else node.seat
        node.values = node.values and (node.values[0], -node.values[0])
    analysis = azero.analyze(graph(nodes), "alphabeta:depth=9")
    assert analysis.proven
    assert analysis.value == pytest.approx(toys.exact_values(nodes, 0)[nodes[0].seat], abs=1e-5)


@settings(max_examples=150)
@given(toys.graphs(), st.integers(1, 9), st.integers(0, 9), st.booleans())
def test_what_alphabeta_proves_is_true_whatever_the_seats_want(nodes, depth, seed, with_wins):
    if with_wins:  # each seat can win in one place, so that none is ever indifferent
        ends = [node for node in nodes.values() if node.values]
        for seat, node in enumerate(ends[: len(ends[0].values)]):
            node.values = tuple(1 if s == seat else v for s, v in enumerate(node.values))
    game = toys.PlainGraph(nodes)
    analysis = azero.analyze(game, f"alphabeta:depth={depth}", seed=seed)
    assert analysis.proven or depth < 7 or game.seats > 2
    if analysis.proven:
        seat = nodes[0].seat
        assert analysis.value == pytest.approx(toys.exact_values(nodes, 0)[seat], abs=1e-5)


@pytest.mark.parametrize("spec", ["alphabeta", "mcts", "every-visit", "td-search"])
@pytest.mark.parametrize("selfish", [(-1, -1), (-0.5, 0.5)])
def test_a_partner_is_trusted_to_take_the_shared_win(graph, spec, selfish):
    nodes = {"start": toys.choice(0, "draw", "partner"), "partner": toys.choice(1, "bad", "good")}
    game = graph(nodes | {"draw": toys.DRAW, "bad": toys.end(*selfish), "good": toys.end(1, 1)})
    for seed in range(4):
        analysis = azero.analyze(game, spec, seed=seed)
        assert analysis.best == "1"
        assert analysis.value > 0.5  # against an opponent it would be 0 at most


@pytest.mark.parametrize("spec", ["alphabeta", "mcts", "mcts:select=puct", "mcts:select=gumbel"])
@pytest.mark.parametrize(
    ("seat", "ends", "teams"),
    [
        (2, [(1, -1, -1), (-1, 1, -1)], ()),  # a loser chooses the winner
        (3, [(1, -1, -1, -1), (-1, 1, 1, -1)], (0, 1, 1, 2)),
        (1, [(0, 1, -1), (-1, 1, 0)], (0, 1, 2)),  # the winner chooses who comes second
        (1, [(0.5, 0.25), (-0.5, 0.25)], ()),  # points that cost the giver nothing
    ],
)
def test_nothing_is_proven_that_rests_on_an_indifferent_seat(spec, seat, ends, teams):
    for good, bad in (ends, ends[::-1]):
        nodes = {"start": toys.choice(0, "theirs"), "theirs": toys.choice(seat, "a", "b")}
        game = toys.PlainGraph(nodes | {"a": toys.end(*good), "b": toys.end(*bad)})
        game.seat_teams = teams
        assert not any(azero.analyze(game, spec, seed=seed).proven for seed in range(3))
        assert azero.analyze(game, "mcts", moves="0").proven, "its own value is certain"


def test_alphabeta_counts_on_its_team():
    nodes = {"start": toys.choice(0, "draw", "partner"), "partner": toys.choice(2, "lost", "won")}
    ends = {"draw": toys.end(0, 0, 0), "lost": toys.end(-1, 1, -1), "won": toys.end(1, -1, 1)}
    game = toys.PlainGraph(nodes | ends)
    game.seat_teams = (0, 1, 0)
    analysis = azero.analyze(game, "alphabeta")
    assert (analysis.best, analysis.value, analysis.proven) == ("1", 1, True)


@pytest.mark.parametrize("last", [toys.WIN, toys.DRAW, toys.LOSS])
def test_alphabeta_proves_nothing_from_a_sample_of_the_actions(last):
    nodes = {"start": toys.choice(0, "theirs"), "theirs": toys.choice(1, "again")}
    nodes |= {"again": toys.choice(0, "end"), "end": last}
    assert not azero.analyze(toys.SampledGraph(nodes), "alphabeta").proven


@pytest.mark.parametrize("name", built_in_games())
def test_built_in_games_for_two_are_zero_sum_as_alphabeta_assumes(name):
    position, rng = Position(name), random.Random(0)
    while not position.is_over:
        position = position.play(position.random_action(rng))
    assert position.game.seats != 2 or sum(position.outcome) == pytest.approx(0)


def test_alphabeta_plays_tic_tac_toe_perfectly_and_prunes(tictactoe):
    agent = azero.load_agent("alphabeta:depth=9", tictactoe)
    for board in minimax.open_boards()[::9]:
        position = Position.from_board(tictactoe, f"{board} {minimax.mover(board)}")
        assert agent.choose(position, 0) in minimax.good_moves(board)
    assert azero.analyze(tictactoe, agent).simulations < 549_945 / 10  # the whole tree


def test_alphabeta_sees_as_far_as_its_depth_or_its_budget():
    values = [
        azero.analyze("connect4", f"alphabeta:{limit}", moves="4455").value
        for limit in ("depth=2", "depth=3", "sims=5", "seconds=0.2")
    ]
    assert values == [0, 1, 0, 1]
    assert azero.analyze("connect4", "alphabeta:sims=5000").simulations == 5000


def test_alphabeta_takes_the_networks_values_from_the_right_side(connect4):
    evaluator, start = azero.load_agent("az", connect4).evaluator, Position(connect4)
    values = [evaluator(connect4.observe(start.play(a).state)[None])[1][0, 1] for a in start.legal]
    assert azero.analyze(connect4, "alphabeta:depth=1,leaves=network").value == pytest.approx(
        max(values), abs=1e-5
    )


@pytest.mark.parametrize(
    "spec",
    [
        "td-search",
        "dyna2:sims=100",
        "mcts:select=softmax",
        "every-visit:select=epsilon-greedy",
        "alphabeta",
    ],
)
@pytest.mark.parametrize(
    ("nodes", "best"),
    [(toys.EXTRA_TURN, "1"), (toys.THREE_SEATS, "1"), (toys.SPARSE, "97"), (toys.GAMBLE, "1")],
)
def test_each_planner_finds_the_planted_move(graph, nodes, best, spec, monkeypatch):
    monkeypatch.setattr("azero.baselines.dyna2.BRIEF_TRAINING", 10**5)
    assert azero.analyze(graph(nodes), spec).best == best


def test_rollouts_follow_the_policy_that_they_are_given(graph):
    game = graph(toys.EXTRA_TURN)  # action 1 is three times as likely as action 0, for either seat
    agent = GuidedRollouts(
        game, Budget(8001), lambda rows: (np.tile(np.log([1, 3]), (len(rows), 1)), None)
    )
    moves = azero.analyze(game, agent).moves
    assert [move.visits for move in moves] == [4001, 4000]
    assert [move.value for move in moves] == pytest.approx([0.5, 0.5], abs=0.05)


def test_the_short_term_memory_lasts_for_one_game(connect4):
    agent, start = azero.load_agent("td-search:sims=50", connect4), Position(connect4)
    first, later = agent.analyze(start, 0).moves, agent.analyze(start.after("44"), 0).moves
    assert agent.analyze(start, 0).moves == first
    assert agent.seated(1).analyze(start.after("44"), 0).moves != later


def test_dyna2_is_trained_resumed_and_saved_like_any_agent(tmp_path):
    def train(out, iterations, **options):
        settings = {"dyna2.games": 3000, "strength.tests": 1, "strength.games": 2}
        return azero.train.train(
            "connect4",
            agent="dyna2",
            iterations=iterations,
            out=tmp_path / out,
            settings=settings,
            **options,
        )

    def stop(report):
        if report.spent.iterations == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("parts", 4, on_report=stop)
    parts, whole = (f"{train(out, 4).agent},sims=0" for out in ("parts", "whole"))
    assert azero.analyze("connect4", parts).moves == azero.analyze("connect4", whole).moves
    assert azero.compare("connect4", [whole, "td-search:sims=0"]).pairs[0].score > 0.9
    with pytest.raises(azero.AzeroError, match="trained for the agent dyna2"):
        azero.load_agent(f"az:checkpoint={tmp_path / 'whole'}", "connect4")


def test_no_rollout_goes_on_after_a_move_that_ends_the_game():
    board = "XXXX- OOOO- ----- ----- ----- X"
    assert azero.analyze("gomoku:size=5", "rollout:sims=5000", board=board).moves[0].value == 1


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
