"""Expected values are from Sutton and Barto, from Gymnasium's environments, or worked out."""

import random

import gymnasium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from azero import AzeroError
from azero import tabular as t
from azero.experiments.episodes import lowest_sums_to_stick, stick_on_20
from azero.tabular.blackjack import HIT, blackjack_model

CLIFF, CLIFF_START = "CliffWalking-v1", 36


def greedy_return(env, q):
    (episode,) = t.play_episodes(env, q.best, 1, max_steps=200)
    return sum(step.reward for step in episode)


def test_importing_loads_no_heavy_library(python):
    code = "import sys, azero.tabular; print({'torch', 'onnxruntime', 'numba'} & set(sys.modules))"
    assert python("-c", code).stdout.strip() == "set()"


def test_blackjack_has_the_exact_value_and_the_optimal_policy_of_the_book():
    model = blackjack_model()
    assert t.value_iteration(model, policy=stick_on_20)[(13, 2, 1), HIT] == pytest.approx(
        -0.27720, abs=5e-6
    )
    optimal = t.value_iteration(model)
    assert lowest_sums_to_stick(optimal, 1) == [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]
    assert lowest_sums_to_stick(optimal, 0) == [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]


def test_prediction_on_gymnasiums_blackjack_agrees_with_the_exact_model():
    values = t.monte_carlo_prediction(t.play_episodes("Blackjack-v1", stick_on_20, 20_000))
    exact = t.value_iteration(blackjack_model(), policy=stick_on_20)
    for hand in ((20, 10, 0), (13, 10, 0), (16, 10, 0)):
        assert values[hand] == pytest.approx(exact[hand, stick_on_20(hand)], abs=0.08)


def test_first_visit_every_visit_and_discounting_by_hand():
    episode = [
        t.Step("s", 0, 1, "s", False),
        t.Step("s", 0, 2, "s", False),
        t.Step("s", 0, 4, "e", True),
    ]
    assert t.monte_carlo_prediction([episode]) == {"s": 7}
    assert t.monte_carlo_prediction([episode], first_visit=False)["s"] == pytest.approx(
        (7 + 6 + 4) / 3
    )
    assert t.monte_carlo_prediction([episode], gamma=0.5) == {"s": 3}


class Treadmill(gymnasium.Env):
    """A reward of 1 for ever, so that with gamma 0.5 the value is 2."""

    observation_space, action_space = (
        gymnasium.spaces.MultiDiscrete([2]),
        gymnasium.spaces.Discrete(1, start=5),
    )

    def reset(self, *, seed=None, options=None):
        return self.observation_space.start, {}

    def step(self, action):
        assert action == 5
        return self.observation_space.start, 1, False, True, {}


@pytest.mark.parametrize(
    "method", [t.monte_carlo_control, t.sarsa, t.q_learning, t.dyna_q, t.prioritized_sweeping]
)
def test_truncation_is_not_termination(method):
    assert method(Treadmill(), 3000, gamma=0.5).q[(0,), 5] == pytest.approx(2, abs=0.03)


def test_nor_is_it_in_prediction():
    values = t.monte_carlo_prediction(t.play_episodes(Treadmill(), None, 3000), gamma=0.5)
    assert values[0,] == pytest.approx(2, abs=0.03)


def test_on_the_cliff_q_learning_finds_the_edge_and_sarsa_earns_more_while_exploring():
    assert t.value_iteration(gymnasium.make(CLIFF)).value(CLIFF_START) == -13
    bold, careful = (method(CLIFF, 600, alpha=0.5) for method in (t.q_learning, t.sarsa))
    assert greedy_return(CLIFF, bold.q) == -13
    assert sum(careful.returns[200:]) > sum(bold.returns[200:])


def test_frozen_lake_has_its_known_value_and_a_learned_model_comes_close():
    assert t.value_iteration(gymnasium.make("FrozenLake-v1")).value(0) == pytest.approx(14 / 17)
    exact = t.value_iteration(gymnasium.make("FrozenLake-v1"), gamma=0.9).value(14)
    model = t.TableModel.learned_from(t.play_episodes("FrozenLake-v1", None, 10_000))
    assert t.value_iteration(model, gamma=0.9).value(14) == pytest.approx(exact, abs=0.08)
    assert t.q_planning(model, 100_000, gamma=0.9, alpha=0.02).value(14) == pytest.approx(
        exact, abs=0.12
    )


def test_prioritized_sweeping_solves_taxi():
    taxi = next(name for name in gymnasium.registry if name.startswith("Taxi"))
    learned = t.prioritized_sweeping(taxi, 150, gamma=0.95, select=t.EpsilonGreedy(0))
    assert greedy_return(taxi, learned.q) == greedy_return(
        taxi, t.value_iteration(gymnasium.make(taxi), gamma=0.95)
    )


@pytest.mark.parametrize("select", [t.EpsilonGreedy(0.2), t.Softmax(0.1), t.UCB(0.3)])
def test_monte_carlo_control_finds_the_shortest_path(select):
    maze = t.Maze("S.#G\n....")
    q = t.monte_carlo_control(maze, 2000, select=select, gamma=0.8, max_steps=50).q
    assert len(next(t.play_episodes(maze, q.best, 1))) == maze.shortest_path() == 5


def test_exploring_starts_reach_states_that_the_start_cannot():
    maze = t.Maze("S#..G")
    q = t.monte_carlo_control(
        maze, 500, select=t.EpsilonGreedy(0), exploring_starts=True, gamma=0.9, max_steps=10
    ).q
    assert (maze.shortest_path(), q[3, 1], q.best(2)) == (None, 1, 1)


class Orchard(t.Model):
    """Pick now for 1, or wait twice for a harvest of 8 that comes half of the time."""

    def actions(self, state):
        return ["pick", "wait"]

    def sample(self, state, action, rng):
        if action == "pick":
            return t.Step(state, action, 1 if state < 2 else 8 * (rng.random() < 0.5), state, True)
        return t.Step(state, action, -0.1, state + 1, state == 2)


@pytest.mark.parametrize(("gamma", "best"), [(1, "wait"), (0.3, "pick")])
@pytest.mark.parametrize("search", [t.flat_rollouts, t.every_visit_search, t.td_search])
def test_search_plans_with_rewards_and_discount_on_a_model_that_can_only_be_sampled(
    search, gamma, best
):
    options = {
        t.td_search: {"select": t.EpsilonGreedy(0.5)},
        t.every_visit_search: {"select": t.UCB(8)},
    }.get(search, {})
    learned = t.TableModel.learned_from(t.play_episodes(t.Simulation(Orchard(), [0]), None, 4000))
    for model in (Orchard(), learned):
        assert search(model, 0, 4000, gamma=gamma, **options).best(0) == best


def test_flat_rollouts_value_random_play():
    assert t.flat_rollouts(Orchard(), 0, 20_000)[0, "wait"] == pytest.approx(
        -0.1 + (1 - 0.1 + (4 - 0.1) / 2) / 2, abs=0.07
    )


def test_a_model_with_a_short_memory_follows_a_change():
    model = t.TableModel(memory=1)
    for reward in (0, 0, 1):
        model.learn(t.Step("s", 0, reward, "e", True))
    assert {model.sample("s", 0, random.Random(seed)).reward for seed in range(20)} == {1}


def test_mazes_are_gymnasium_environments_however_they_are_typed():
    from gymnasium.utils.env_checker import check_env

    check_env(t.Maze("S.#\n..G"), skip_render_check=True)
    assert t.Maze("\r\n  s . #\r\n\r\n\t. . g \r\n").P == t.Maze("S.#\n..G").P


@given(st.text("SG#. \nx", max_size=12))
def test_any_drawing_gives_a_maze_whose_values_fit_its_shortest_path_or_a_clear_error(layout):
    try:
        maze = t.Maze(layout)
    except AzeroError:
        return
    steps = maze.shortest_path()
    assert t.value_iteration(maze, gamma=0.5).value(maze.start) == (
        0.5 ** (steps - 1) if steps else 0
    )


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: t.sarsa("CartPole-v1"), "discrete"),
        (lambda: t.sarsa("Nowhere-v0"), "Nowhere"),
        (lambda: t.sarsa(CLIFF, gamma=2), "gamma"),
        (lambda: t.value_iteration(gymnasium.make("Blackjack-v1")), "no table"),
        (
            lambda: t.value_iteration(t.TableModel.learned_from([[t.Step(0, 0, 1, 0, False)]])),
            "lower gamma",
        ),
    ],
)
def test_mistakes_are_named(job, cause):
    with pytest.raises(AzeroError, match=cause):
        job()
