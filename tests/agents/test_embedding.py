"""Agents inside other programs."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import toys

import azero
from azero import AzeroError, Position

AGENTS = ["az:sims=200", "mcts:sims=2000", "every-visit", "td-search:sims=30", "alphabeta:depth=4"]


@pytest.mark.parametrize("spec", AGENTS)
def test_threads_may_share_an_agent(connect4, spec):
    agent = azero.load_agent(spec, connect4)
    positions = [Position(connect4).after(f"{n % 7 + 1}{n // 7 + 1}") for n in range(28)]

    def think(position):
        return agent.analyze(position, 0).moves

    alone = list(map(think, positions))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(think, positions)) == alone


def test_agents_that_have_played_can_be_sent_to_another_process(connect4, python, tmp_path):
    start, agents = Position(connect4), [azero.load_agent(spec, connect4) for spec in AGENTS]
    choices = [agent.choose(start, 0) for agent in agents]
    (tmp_path / "sent").write_bytes(pickle.dumps((start, agents)))
    code = "import pickle; p, a = pickle.load(open('sent', 'rb'))\n"
    code += "print([agent.choose(p, 0) for agent in a])"
    assert python("-c", code).stdout.strip() == str(choices)
    assert [copy.deepcopy(agent).choose(start, 0) for agent in agents] == choices


def test_pondering_is_not_mixed_up_with_another_search(connect4):
    agent, start = azero.load_agent("mcts:sims=1000000", connect4), Position(connect4)
    thoughts = agent.ponder(start, 0, interval=0)
    next(thoughts)
    next(agent.ponder(start.after("4"), 0, interval=0))
    with pytest.raises(AzeroError, match="another position"):
        next(thoughts)


@pytest.mark.parametrize("spec", ["mcts:sims=10", "every-visit:sims=10"])
def test_an_agent_refuses_what_it_cannot_play(spec, graph):
    agent = azero.load_agent(spec, "connect4")
    assert agent.choose(Position("connect4").after([4, 4])) in range(7)
    for other in ("connect4:width=8", "go"):
        with pytest.raises(AzeroError, match=f"cannot play {other}: it was loaded for connect4"):
            azero.analyze(other, agent)
    with pytest.raises(AzeroError, match="the game is over"):
        agent.choose(Position("connect4").after("1212121"))
    agent = azero.load_agent(spec, graph(toys.GAMBLE))
    assert agent.choose(Position(graph(toys.GAMBLE))) in (0, 1)
    with pytest.raises(AzeroError, match="other rules"):
        agent.choose(Position(graph(toys.EXTRA_TURN)))


def test_results_are_shown_as_the_commands_print_them(cli, capsys):
    printed = cli("balance", "tictactoe", "--agent", "random", "--games", 20).out
    azero.show(azero.balance("tictactoe", "random", games=20))
    assert capsys.readouterr().out == printed
    position = Position("tictactoe").after("a1 a2 b1 b2")
    azero.show(position, azero.analyze("tictactoe", "mcts", moves=position.moves))
    assert capsys.readouterr().out.split()[:14] == [*"1XX.2OO.3...ab"]


@pytest.mark.parametrize("option", [{"sims": -1}, {"leaves": 0}, {"softness": 0}, {"simz": 5}])
def test_arguments_are_checked_as_the_options_of_a_spec_are(connect4, option):
    with pytest.raises(AzeroError, match=next(iter(option))):
        azero.AlphaZero(connect4, toys.even(connect4), **option)
