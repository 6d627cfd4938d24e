"""Search finds the planted values, with either kind of rules and either kind of evaluator."""

import random

import minimax
import numpy as np
import pytest
import toys
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero import AlphaZero, Position
from azero.agents.base import Turn

SEARCHES = ["mcts", "mcts:select=puct", "puct", "gumbel", "ucb1"]


def agent(name, game, **options):
    if name.startswith("mcts"):
        text = ",".join(f"{key}={value}" for key, value in options.items())
        return azero.load_agent(f"{name}{',' if ':' in name else ':'}{text}", game)
    return AlphaZero(game, toys.even(game), select=name, **options)


@pytest.mark.parametrize("solver", [True, False])
@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize("nodes", [toys.EXTRA_TURN, toys.FORCED_PASS, toys.THREE_SEATS])
def test_values_belong_to_seats_and_not_to_depths(graph, nodes, name, solver):
    game = graph(nodes)
    analysis = azero.analyze(game, agent(name, game, sims=2000, solver=solver))
    assert analysis.best == "1"
    assert analysis.value == (1 if solver else pytest.approx(1, abs=0.1))


@pytest.mark.parametrize("name", SEARCHES)
def test_few_legal_actions_among_many(graph, name):
    game = graph(toys.SPARSE, actions=100)
    analysis = azero.analyze(game, agent(name, game, sims=50))
    assert [move.move for move in analysis.moves] == ["3", "97"]
    assert analysis.line == ("97", "97")


@given(toys.graphs(), st.sampled_from(SEARCHES))
def test_a_proven_root_equals_brute_force(graph, nodes, name):
    game = graph(nodes)
    analysis = azero.analyze(game, agent(name, game, sims=100_000, exploration=100))
    seat = nodes[0].seat
    assert analysis.proven
    assert analysis.value == pytest.approx(toys.exact_values(nodes, 0)[seat], abs=1e-6)
    chosen = nodes[0].moves[int(analysis.best)]
    assert toys.exact_values(nodes, chosen)[seat] == pytest.approx(analysis.value, abs=1e-6)


@pytest.mark.parametrize("solver", [True, False])
def test_with_exact_values_every_position_is_played_perfectly(tictactoe, solver):
    boards = minimax.open_boards()
    assert len(boards) == 4520
    player = AlphaZero(tictactoe, minimax.evaluator, sims=30, solver=solver).seated(len(boards))
    positions = [Position.from_board(tictactoe, f"{b} {minimax.mover(b)}") for b in boards]
    actions = player.choose_all([Turn(n, position, n) for n, position in enumerate(positions)])
    assert all(a in minimax.good_moves(b) for a, b in zip(actions, boards, strict=True))


def test_rollout_search_proves_tic_tac_toe_an_exact_draw():
    analysis = azero.analyze("tictactoe", "mcts:sims=1000000,exploration=100", moves="b2")
    assert (analysis.proven, analysis.value) == (True, 0)
    assert {m.move: m.value for m in analysis.moves} == {
        **dict.fromkeys(["a1", "a3", "c1", "c3"], 0),
        **dict.fromkeys(["b1", "b3", "a2", "c2"], -1),
    }


@pytest.mark.parametrize("name", SEARCHES)
def test_a_gamble_is_worth_its_expectation(graph, name):
    game = graph(toys.GAMBLE)
    for solver in (True, False):
        player = agent(name, game, sims=200, solver=solver)
        assert {azero.analyze(game, player, seed=seed).best for seed in range(30)} == {"1"}
    forced = graph(toys.GAMBLE | {"start": toys.choice(0, "gamble")})
    assert azero.analyze(forced, agent(name, forced, sims=1000)).value == -0.5
    sampled = azero.analyze(forced, agent(name, forced, sims=1000, solver=False))
    assert sampled.value == pytest.approx(-0.5, abs=0.01)


def test_one_draw_of_chance_is_fair(graph):
    game = graph(toys.GAMBLE | {"start": toys.choice(0, "gamble")})
    player = agent("mcts", game, sims=1)
    values = [azero.analyze(game, player, seed=seed).value for seed in range(400)]
    assert np.mean(values) == pytest.approx(-0.5, abs=0.13)


@pytest.mark.parametrize("name", SEARCHES)
def test_cycles_and_long_games_end(graph, name):
    loop, corridor = graph(toys.LOOP), graph(toys.CORRIDOR, max_moves=6000)
    analysis = azero.analyze(loop, agent(name, loop, sims=100))
    assert (analysis.value, analysis.proven) == (0, True)
    assert azero.analyze(corridor, agent(name, corridor, sims=5)).value == name.startswith("mcts")


def test_a_proof_climbs_five_thousand_moves():
    game = toys.CompiledGraph(toys.CORRIDOR, max_moves=6000)
    analysis = azero.analyze(game, agent("puct", game, sims=6000))
    assert (analysis.value, analysis.proven, analysis.simulations) == (1, True, 5000)


@pytest.mark.parametrize("name", ["mcts", "puct", "rollout", "every-visit"])
@pytest.mark.parametrize("kind", [toys.PlainGraphWithoutRepeats, toys.CompiledGraphWithoutRepeats])
def test_history_on_the_path_and_in_the_real_game_forbids_moves(kind, name):
    game = kind(toys.KO)
    player = agent(name, game, sims=20) if name in SEARCHES else name
    assert azero.analyze(game, player).value == 1
    assert [move.move for move in azero.analyze(game, player, moves="0").moves] == ["1"]


def test_a_loss_is_put_off_for_as_long_as_possible(graph):
    nodes = {"start": toys.choice(0, "loss", 3, 1), "loss": toys.LOSS, 0: toys.LOSS}
    nodes |= {n: toys.choice(1, n - 1) for n in (1, 2, 3)}
    assert azero.analyze(graph(nodes), "mcts").best == "1"


def test_a_win_is_taken_by_the_shortest_known_way(graph):
    nodes = {"start": toys.choice(0, 3, 1, 2), 0: toys.end(0.5, -0.5)}
    nodes |= {n: toys.choice(1, n - 1) for n in (1, 2, 3)}
    assert azero.analyze(graph(nodes), "mcts").best == "1"


def tempted(batch):
    return np.tile([9, 0], (len(batch), 1)), np.zeros((len(batch), 2))


@pytest.mark.parametrize("kind", [toys.PlainGraph, toys.CompiledGraph, toys.SampledGraph])
@pytest.mark.parametrize("options", [{}, {"select": "gumbel"}, {"temperature": 1}])
def test_an_untried_action_is_preferred_to_a_proven_loss(kind, options):
    game = kind({"start": toys.choice(0, "loss", "win"), "loss": toys.LOSS, "win": toys.WIN})
    analysis = azero.analyze(game, AlphaZero(game, tempted, sims=1, **options))
    assert (analysis.best, analysis.proven) == ("1", False)


@pytest.mark.parametrize("select", ["ucb1", "gumbel"])
def test_of_a_sample_that_is_all_proven_the_best_is_played(select):
    nodes = {"start": toys.choice(0, "draw", "edge"), "draw": toys.DRAW}
    game = toys.SampledGraph(nodes | {"edge": toys.end(0.1, -0.1)})
    analysis = azero.analyze(game, AlphaZero(game, tempted, sims=4, select=select, softness=2))
    assert (analysis.best, analysis.proven) == ("1", False)


class Sampled(azero.Game):
    """One seat picks two numbers below 100,000, but is only ever shown a few."""

    seats, actions, max_moves, observation_shape = 1, 100_000, 2, (1,)

    def initial(self):
        return ()

    def to_move(self, state):
        return 0

    def legal(self, state):
        return random.Random(sum(state)).sample(range(self.actions), 3 + 500 * len(state))

    def is_sampled(self, state):
        return True

    def play(self, state, action):
        return (*state, action)

    def outcome(self, state):
        return [-sum(state) / 200_000]

    def observe(self, state):
        return [sum(state)]


def test_sampled_children_prove_nothing_and_may_be_more_than_expected():
    game = Sampled()
    analysis = azero.analyze(game, "mcts:sims=3000")
    assert not analysis.proven
    assert int(analysis.best) == min(game.legal(()))
