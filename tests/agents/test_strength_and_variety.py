"""Budgets, levels, seeds, and agents that vary their play."""

import itertools
import logging
import shutil
import time
from collections import Counter

import numpy as np
import pytest
import toys

import azero
from azero import AlphaZero, AzeroError, Position
from azero.agents.levels import LEVELS, opponent_for
from azero.errors import warn_once
from azero.networks.finding import LATEST, shipped_checkpoint
from azero.search import Budget

SEARCHERS = ["az", "mcts", "mcts:select=gumbel", "rollout", "every-visit", "td-search", "alphabeta"]


class Leftmost(azero.Agent):
    def choose(self, position, seed):
        return position.legal[0]


def distinct_games(agent, game, count=20):
    games = set()
    for number in range(count):
        player, position = agent.seated(1), Position(game)
        while not position.is_over:
            position = position.play(player.choose(position, 100 * number + position.ply))
        games.add(tuple(position.moves))
    return len(games)


@pytest.mark.parametrize("spec", SEARCHERS)
def test_a_budget_of_seconds_alone_searches_for_that_long(connect4, spec):
    agent = azero.load_agent(spec, connect4).seated(1)
    analysis = agent.with_budget(Budget(seconds=0.06)).analyze(Position(connect4))
    assert analysis.simulations > 0
    assert analysis.seconds > 0.03 or "gumbel" in spec  # it stops once another round will not fit
    assert agent.with_budget(Budget(seconds=0)).choose(Position(connect4)) in range(7)


@pytest.mark.parametrize("spec", [*SEARCHERS, "random"])
def test_any_whole_number_or_none_is_a_seed(connect4, spec):
    agent = azero.load_agent(spec, connect4).with_budget(Budget(10))
    for seed in (None, -1, 2**70, np.int8(3), 1e1):
        assert agent.choose(Position(connect4), seed) in range(7)
        assert agent.analyze(Position(connect4), seed).best in "1234567"
    with pytest.raises(AzeroError, match="seed must be a whole number"):
        agent.choose(Position(connect4), "x")


@pytest.mark.parametrize(
    "spec",
    [
        "az:sims=0",
        "az:sims=1",
        "az:sims=20",
        "az:sims=0,select=gumbel",
        "mcts:sims=0",
        "rollout:sims=0",
        "dyna2:sims=0",
        "alphabeta:depth=1,leaves=network",
        Leftmost(),
    ],
)
def test_every_agent_that_repeats_itself_can_be_varied(connect4, spec):
    agent = azero.load_agent(spec, connect4)
    assert agent.is_deterministic is (True if isinstance(spec, str) else None)
    varied = agent.varied()
    assert (varied.is_deterministic, str(varied)) == (False, str(agent))
    assert distinct_games(varied, connect4) >= 12


@pytest.mark.parametrize("spec", ["random", "mcts:sims=9", "az:sims=0,temperature=1", "alphabeta"])
def test_an_agent_that_varies_by_itself_is_left_alone(connect4, spec):
    agent = azero.load_agent(spec, connect4)
    assert agent.varied() is agent
    assert distinct_games(agent, connect4, 4) > 1


@pytest.mark.parametrize(("temperature", "odds"), [(1, [1, 2, 4]), (0.5, [1, 4, 16])])
def test_a_temperature_draws_moves_from_the_policy(temperature, odds):
    game = toys.CompiledGraph({"start": toys.choice(0, *["end"] * 3), "end": toys.DRAW})
    evaluator = lambda rows: (np.log([[1, 2, 4]] * len(rows)), np.zeros((len(rows), 2)))  # noqa: E731
    agent, start = AlphaZero(game, evaluator, sims=0, temperature=temperature), Position(game)
    counts = Counter(agent.choose(start, seed) for seed in range(2000))
    shares = [counts[action] / 2000 for action in range(3)]
    assert shares == pytest.approx(np.divide(odds, sum(odds)), abs=0.03)
    assert all(agent.analyze(start, n).best == str(agent.choose(start, n)) for n in range(20))


@pytest.mark.parametrize("network", ["trained", "even", "scrambled"])
def test_levels_are_in_order_whatever_the_network(connect4, network):
    evaluator = None if network == "trained" else getattr(toys, network)(connect4)
    agents = [AlphaZero(connect4, evaluator, level=level) for level in ("easy", "medium", "hard")]
    for weaker, stronger in itertools.pairwise(agents):
        assert azero.compare(connect4, [stronger, weaker], games=40).pairs[0].score > 0.6


@pytest.mark.parametrize("name", ["az", "mcts", "rollout"])
def test_higher_levels_search_more_however_slow_the_rules(connect4, name, monkeypatch):
    agents = [azero.load_agent(f"{name}:level={level}", connect4).seated(1) for level in LEVELS]
    monkeypatch.setattr(time, "perf_counter", itertools.count(step=10).__next__)
    counts = [agent.analyze(Position(connect4)).simulations for agent in agents]
    assert all(more >= 2 * fewer > 0 for fewer, more in itertools.pairwise(counts))


def test_a_level_is_an_agent():
    assert opponent_for(azero.load_game("connect4"), "easy") == "az:level=easy"
    assert opponent_for(azero.load_game("connect4:width=8"), "max") == "mcts:level=max"
    with pytest.raises(AzeroError, match="without sims or seconds"):
        azero.load_agent("az:level=easy,sims=5", "connect4")


def test_even_the_easy_level_takes_a_win(connect4):
    agent, position = (
        azero.load_agent("az:level=easy", connect4),
        Position(connect4).after("121212"),
    )
    assert {agent.choose(position, seed) for seed in range(30)} == {0}


@pytest.mark.parametrize("name", ["az", "dyna2"])
def test_the_shipped_agent_says_so_when_the_user_has_trained_one(
    name, tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("azero"), "propagate", True)
    warn_once.cache_clear()
    azero.load_agent(name, "connect4")
    assert "ships" not in caplog.text
    run = tmp_path / "runs" / ("connect4" if name == "az" else "connect4-dyna2")
    run.mkdir(parents=True)
    shutil.copy(shipped_checkpoint("connect4", name), run / LATEST)
    own = f"{name}:checkpoint={run.relative_to(tmp_path)}"
    azero.load_agent(own, "connect4")
    assert "ships" not in caplog.text
    azero.load_agent(name, "connect4")
    assert "ships for connect4" in caplog.text
    assert own in caplog.text


@pytest.mark.parametrize("spec", ["mcts:sims=30", "az", "rollout:sims=30", "alphabeta"])
@pytest.mark.parametrize("rule", ["play", "legal", "to_move"])
def test_an_agent_that_is_interrupted_anywhere_is_as_good_as_a_new_one(spec, rule):
    nodes = {n: toys.Node(n % 2, {2 * n: n + 1, 2 * n + 1: n + 1}) for n in range(12)}
    game = toys.PlainGraph(nodes | {12: toys.DRAW})
    countdown, original = [0], getattr(game, rule)

    def interrupting(*arguments):
        countdown[0] -= 1
        if countdown[0] == 0:
            raise KeyboardInterrupt
        return original(*arguments)

    def load():
        return azero.load_agent(toys.even(game) if spec == "az" else spec, game).with_budget(
            Budget(30)
        )

    setattr(game, rule, interrupting)
    start = Position(game)
    later = start.play(1).play(3).play(5).play(7).play(9).play(11)
    expected = load().analyze(later).moves
    for calls in range(1, 12):
        agent = load()
        agent.choose(start)
        countdown[0] = calls
        with pytest.raises(KeyboardInterrupt):
            agent.choose(later)
        assert agent.analyze(later).moves == expected
