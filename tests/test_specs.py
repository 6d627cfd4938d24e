import contextlib
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import azero
from azero.agent_registry import AGENTS
from azero.game.registry import built_in_games, game_class
from azero.specs import defaults_of, format_spec, parse_spec


@pytest.mark.parametrize(
    ("spec", "parsed"),
    [
        ("mcts", ("mcts", {})),
        (" mcts : Sims = 5 , solver=false, ", ("mcts", {"sims": "5", "solver": "false"})),
        (r"az:checkpoint=C:\runs\a,b", ("az", {"checkpoint": r"C:\runs\a,b"})),
        (r"C:\games\mine.py:size=3", (r"C:\games\mine.py", {"size": "3"})),
    ],
)
def test_specs_as_people_write_them(spec, parsed):
    assert parse_spec(spec) == parsed


@given(st.dictionaries(st.from_regex(r"[a-z_]+", fullmatch=True), st.integers().map(str)))
def test_formatting_then_parsing_changes_nothing(options):
    assert parse_spec(format_spec("name", options)) == ("name", options)


VALUES = st.sampled_from([*"0125", "-1", "0.5", "1e99", "9" * 30, "nan", "true", "", "~é"])


def specs(factories):
    def of(name):
        keys = sorted(defaults_of(factories[name]).keys() - {"cmd", "seconds", "device"})
        options = st.dictionaries(st.sampled_from(keys or ["x"]), VALUES, max_size=2)
        return options.map(lambda chosen: format_spec(name, chosen))

    return st.sampled_from(sorted(factories)).flatmap(of)


@settings(max_examples=300)
@given(specs({name: game_class(name) for name in built_in_games()}))
def test_any_parameters_give_a_game_that_ends_or_a_clear_error(spec):
    with contextlib.suppress(azero.AzeroError):
        position, rng = azero.Position(azero.load_game(spec)), random.Random(0)
        while not position.is_over:
            position = position.play(position.random_action(rng))
        assert all(-1 <= value <= 1 for value in position.outcome)


@settings(max_examples=200)
@given(specs({name: AGENTS[name] for name in ("az", "mcts", "every-visit", "td-search")}))
def test_any_options_give_a_legal_move_or_a_clear_error(tictactoe, spec):
    with contextlib.suppress(azero.AzeroError):
        assert azero.analyze(tictactoe, spec, moves="a1 b1 c1 a2 b2 c3").best in ("c2", "a3", "b3")


@given(st.text(st.sampled_from("simecondlvr=,:-.019e \n"), max_size=20))
def test_any_options_give_an_agent_or_a_clear_error(tictactoe, text):
    with contextlib.suppress(azero.AzeroError):
        assert isinstance(azero.load_agent(f"mcts:{text}", tictactoe), azero.Agent)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("mtcs", "did you mean mcts"),
        ("mcts:sim=3", "did you mean sims"),
        ("mcts:100", "key=value"),
        ("mcts:sims=1,sims=2", "twice"),
        ("mcts:sims=many", "integer"),
        ("mcts:sims=99999999999", "1000000000"),
        ("mcts:seconds=nan", "seconds"),
        ("mcts:sims=1,seconds=1", "not both"),
        ("mcts:select=best", "'puct', 'gumbel', 'ucb1', 'epsilon-greedy' or 'softmax'"),
        ("random:sims=1", "there are none"),
    ],
)
def test_bad_agents_are_refused_with_the_cause(tictactoe, spec, message):
    with pytest.raises(azero.AzeroError, match=message):
        azero.load_agent(spec, tictactoe)


def test_a_game_has_one_spec_however_it_is_written():
    assert azero.load_game("Connect4:height=6,width=7").spec == "connect4"
    assert azero.load_game("connect4:height=7, width=8").spec == "connect4:width=8,height=7"
