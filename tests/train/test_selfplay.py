import functools
import itertools
import math

import minimax
import numpy as np
import pytest
import toys
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero.evaluators.device import CPU
from azero.game.contract import Sizes
from azero.networks.checkpoint import Architecture
from azero.networks.modules import build_module
from azero.train.learning.learner import Learner
from azero.train.learning.replay import ReplayWindow
from azero.train.learning.samples import ILLEGAL, value_targets
from azero.train.recipes.schema import Learning, Replay, SelfPlay
from azero.train.selfplay.worker import Task, Worker
from azero.train.stored_games import replays_alike
from azero.train.trajectories import END, POLICY_SCALE, TRUNCATED, Trajectories

PUCT = {"select": "puct", "simulations": 64, "exploration": 2, "softness": 1}


def self_play(game, evaluator, positions, seed=0, unfinished=None, boards=8, **recipe):
    worker = Worker(game, SelfPlay(**(PUCT | {"opening_moves": 0} | recipe)), boards)
    unfinished = Trajectories.blank(0, 0, game.seats) if unfinished is None else unfinished
    return worker.play(evaluator, Task(positions, math.inf, seed, unfinished))


def samples(game, moves, count=2000, **recipe):
    window = ReplayWindow(game, Replay(**recipe))
    window.add(1, moves)
    return zip(*window.sample(count, np.random.default_rng(0))[:3], strict=True)


def games_in(moves):
    return [tuple(moves.action[moves.game == game]) for game in np.unique(moves.game)]


def name_of(game, observation):
    return game.names[int(observation @ 2 ** np.arange(toys.BITS))]


@pytest.mark.parametrize("select", ["puct", "gumbel"])
@pytest.mark.parametrize(
    "nodes", [toys.EXTRA_TURN, toys.FORCED_PASS, toys.THREE_SEATS, toys.SPARSE]
)
def test_targets_are_from_the_view_of_each_mover(graph, nodes, select):
    game, seen = graph(nodes), set()
    moves = self_play(game, toys.even(game), 100, select=select).games
    for observation, policy, values in samples(game, moves, 200):
        seen.add(name := name_of(game, observation))
        node = nodes[name]
        assert values == pytest.approx(np.roll(toys.exact_values(nodes, name), -node.seat))
        assert policy[max(node.moves)] == 1
        assert set(np.flatnonzero(policy != ILLEGAL)) == set(node.moves)
    assert {"start", "again"} <= seen


def test_a_target_is_the_expectation_and_a_draw_is_exactly_zero(graph):
    for nodes, expected in (
        (toys.GAMBLE, 0),
        (toys.GAMBLE | {"start": toys.choice(0, "gamble")}, -0.5),
    ):
        game = graph(nodes)
        moves = self_play(game, toys.even(game), 2000).games
        targets = [values[0] for _, _, values in samples(game, moves)]
        assert np.mean(targets) == (pytest.approx(expected, abs=0.06) if expected else 0)


def test_the_luck_of_a_roll_is_taken_out_of_the_targets(graph):
    game = graph(toys.GAMBLE | {"start": toys.choice(0, "gamble")})
    moves = self_play(game, toys.even(game), 200).games
    assert set(moves.value[moves.action == END, 0]) == {1, -1}
    targets = [values[0] for _, _, values in samples(game, moves, 200, outcome_weight=1)]
    assert targets == pytest.approx([-0.5] * 200)


def test_with_exact_values_the_targets_are_the_minimax_values_under_every_symmetry(tictactoe):
    result = self_play(tictactoe, minimax.evaluator, 1500, simulations=8, noise=0, opening_moves=6)
    for observation, policy, values in samples(tictactoe, result.games):
        board = minimax.board_seen(observation)
        assert values == pytest.approx([minimax.value(board), -minimax.value(board)], abs=1e-6)
        assert np.flatnonzero(policy != ILLEGAL).tolist() == minimax.moves(board)
        assert set(np.flatnonzero(policy > 0)) <= set(minimax.good_moves(board))
        assert policy.clip(0).sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("sharpness", [0.1, 0.2])
def test_a_good_move_is_learned_as_if_every_move_were_tried(sharpness):
    """Only 16 of the 64 moves get a visit. The first is worth 0.1, and the others 0."""
    names = [f"after {n}" for n in range(64)]
    nodes = {"start": toys.choice(0, *names), **{name: toys.choice(1, "end") for name in names}}
    game = toys.PlainGraph(nodes | {"end": toys.end(0, 0)})

    def evaluator(observations):
        is_good = observations @ 2 ** np.arange(toys.BITS) == game.numbers["after 0"]
        return np.zeros((len(observations), 64)), np.outer(is_good, [-0.1, 0.1])

    options = {"select": "gumbel", "simulations": 16, "solver": False, "sharpness": sharpness}
    moves = self_play(game, evaluator, 4000, boards=64, **options).games
    shares = moves.policy.reshape(-1, 64 + 1)[:, 0] / POLICY_SCALE
    odds = math.exp(sharpness * 51 * 0.1)  # the paper's target, with one visit each
    assert shares.mean() == pytest.approx(odds / (63 + odds), rel=0.1)


def test_returns_mix_search_values_and_stop_at_an_exploratory_move():
    moves = Trajectories.blank(5, 0, 1)
    moves.action[4], moves.explored[1] = END, True
    moves.width[:] = 2, 2, 2, 0, 0
    moves.value[:, 0], moves.luck[3] = (0.4, -0.8, 0.2, 0, 1), 0.9
    value_targets(moves, 0.75, returns := moves.value.copy())
    assert returns[:, 0] == pytest.approx([0.1 - 0.6, -0.8, 0.05 + 0.075, 1 - 0.9, 1])


def test_recorded_games_are_legal_and_scored_by_the_rules_across_tasks(connect4):
    evaluator = toys.scrambled(connect4)
    first = self_play(connect4, evaluator, 50, simulations=8, opening_moves=3)
    second = self_play(connect4, evaluator, 1000, 1, first.unfinished, simulations=8)
    games = games_in(second.games)
    assert all(
        any(game[: len(begun)] == begun for game in games) for begun in games_in(first.unfinished)
    )
    for game, outcome in zip(games, second.games.value[second.games.action == END], strict=True):
        assert azero.Position(connect4).after(
            "".join(str(a + 1) for a in game[:-1])
        ).outcome == tuple(outcome)
    kept = first.games.positions + second.games.positions + second.unfinished.positions
    assert kept == first.totals["positions"] + second.totals["positions"]


def test_seeds_give_distinct_games_and_one_seed_repeats(connect4):
    def play(seed):
        return games_in(self_play(connect4, toys.even(connect4), 500, seed, simulations=16).games)

    games = play(0) + play(1)
    assert len(set(games)) == len(games) > 20
    assert play(0) == play(0)


def test_nothing_of_the_old_weights_outlives_a_task(connect4):
    task = Task(300, math.inf, 0, Trajectories.blank(0, 0, 2))
    used, fresh = (Worker(connect4, SelfPlay(), 8) for _ in range(2))
    used.play(toys.even(connect4), task)
    again, first = (worker.play(toys.scrambled(connect4), task) for worker in (used, fresh))
    assert again.totals["simulations"] == first.totals["simulations"]
    assert np.array_equal(again.unfinished.policy, first.unfinished.policy)
    assert games_in(again.games) == games_in(first.games)


def test_cycles_and_long_games_end(graph):
    loop = graph(toys.LOOP, max_moves=9)
    assert set(games_in(self_play(loop, toys.even(loop), 200).games)) == {(0,) * 9 + (END,)}
    corridor = graph(toys.CORRIDOR, max_moves=6000)
    moves = self_play(corridor, toys.even(corridor), 5001, boards=1, simulations=1).games
    assert (moves.positions, moves.value[-1].tolist()) == (5000, [1, -1])


@pytest.mark.parametrize("kind", [toys.PlainGraphWithoutRepeats, toys.CompiledGraphWithoutRepeats])
def test_self_play_obeys_history(kind):
    game = kind(toys.KO)
    assert set(games_in(self_play(game, toys.even(game), 100, opening_moves=2).games)) == {
        (0, 1, END)
    }


def test_the_window_grows_with_the_run_up_to_its_limit(connect4):
    moves = self_play(connect4, toys.even(connect4), 200, simulations=2).games
    window, sizes = ReplayWindow(connect4, Replay(window=5 * moves.positions, fraction=0.5)), []
    for iteration in range(1, 15):
        window.add(iteration, moves)
        window.trim(iteration * moves.positions)
        sizes.append(len(window) // moves.positions)
    assert sizes == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 5, 5, 5, 5]
    assert list(window.shards) == [10, 11, 12, 13, 14]


def test_ownership_targets_are_the_end_of_the_game_as_the_mover_sees_it():
    game = azero.load_game("go:size=5")
    moves = self_play(game, lambda x: (np.zeros((len(x), 26)), np.zeros((len(x), 2))), 500).games
    expected = set()
    for actions in games_in(moves):
        positions = [azero.Position(game)]
        for action in actions[:-1]:
            positions.append(positions[-1].play(int(action)))
        end = game.ownership(positions[-1].state)
        for position in positions[:-1]:
            planes = np.array([*game.observe(position.state), end[position.seat]]) + 0
            for image, turns in itertools.product((planes, planes[:, ::-1]), range(4)):
                expected.add(np.rot90(image, turns, (1, 2)).tobytes())
    window = ReplayWindow(game, Replay())
    window.add(1, moves)
    drawn = window.sample(500, np.random.default_rng(0))
    for observation, held in zip(drawn.observations, drawn.ownership, strict=True):
        assert (np.append(observation, held) + 0).tobytes() in expected


def test_an_outcome_is_blended_with_the_share_of_the_board():
    game = azero.load_game("go:size=5,komi=0.5")
    moves = self_play(game, lambda x: (np.zeros((len(x), 26)), np.zeros((len(x), 2))), 500).games
    window = ReplayWindow(game, Replay(outcome_weight=1))
    window.add(1, moves._replace(explored=moves.explored & False), margin_weight=0.25)
    expected = []
    for actions in games_in(moves):
        end = functools.reduce(azero.Position.play, actions[:-1], azero.Position(game))
        first = 0.75 * end.outcome[0] + 0.25 * (game.lead(end.state) + 0.5) / 25
        expected += [first * (-1) ** ply for ply in range(end.ply)]
    assert window.shards[1].positions.targets[:, 0] == pytest.approx(expected, abs=1e-6)


def test_a_truncated_game_learns_from_searchs_value_and_no_position_is_used_twice():
    games = Trajectories.blank(5, 6, 1)
    games.game[:], games.action[:], games.width[:] = (
        (0, 0, 0, 0, 1),
        (4, 5, 6, 7, 8),
        (1, 2, 2, 0, 1),
    )
    games.value[:, 0], games.legal[:] = (0.8, 0.4, -0.4, 0, 0.5), range(6)
    copies, going_on = games.truncate()
    assert (copies.action.tolist(), copies.legal.tolist()) == ([4, 5, TRUNCATED], [0, 1, 2])
    value_targets(copies, 0.5, targets := copies.value.copy())
    assert targets[:2, 0] == pytest.approx([0.4, 0])
    assert going_on.action.tolist() == [4, 5, 6, 7, 8]
    assert (going_on.width.tolist(), going_on.legal.tolist()) == ([0, 0, 2, 0, 1], [3, 4, 5])


@given(st.integers(0, 2**32), st.lists(st.integers(1, 60), min_size=1, max_size=8))
def test_every_searched_position_reaches_the_learner_once_in_a_legal_game(connect4, seed, sizes):
    worker = Worker(connect4, SelfPlay(simulations=2), 4)
    unfinished, searched, learned = Trajectories.blank(0, 0, 2), 0, 0
    for number, size in enumerate(sizes):
        task = Task(size, math.inf, seed + number, unfinished, starts_the_run=number == 0)
        result = worker.play(toys.even(connect4), task)
        searched, learned = searched + result.totals["positions"], learned + result.games.positions
        unfinished = result.unfinished
        assert learned + unfinished.positions == searched
        assert unfinished.positions <= max(4, 2 * result.totals["positions"])
        assert replays_alike(connect4, result.games)


def test_a_truncated_game_teaches_no_ownership():
    game = azero.load_game("go:size=5")
    even = lambda x: (np.zeros((len(x), 26)), np.zeros((len(x), 2)))  # noqa: E731
    window = ReplayWindow(game, Replay())
    window.add(1, self_play(game, even, 32).unfinished.truncate()[0])
    network = build_module(Sizes.of(game), Architecture(width=8))
    learner = Learner(network, Learning(), CPU, ownership=True)
    learner.step(window.sample(16, np.random.default_rng(0)), 1)
    losses = learner.losses()
    assert losses["ownership"] == 0 < losses["policy"]
