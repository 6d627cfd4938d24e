import contextlib
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero.game.probe import Probe
from azero.train.recipes.defaults import command_for, default_recipe
from azero.train.recipes.schema import (
    Recipe,
    chosen_settings,
    flatten,
    parse_setting,
)


def resolve_recipe(game, config, settings):
    return default_recipe(Probe(game)).with_settings(chosen_settings(config, settings))


def test_layers_override_in_order(connect4, tmp_path):
    config = tmp_path / "mine.toml"
    config.write_bytes(b"\xef\xbb\xbfiterations = 9\r\n[network]\r\nwidth = 8\r\nblocks = 5\r\n")
    settings = dict(
        map(
            parse_setting,
            ["network.width = 24", "selfplay.select=gumbel", "strength.opponents=[5]"],
        )
    )
    recipe = resolve_recipe(connect4, config, settings)
    assert (recipe.network.width, recipe.network.blocks, recipe.selfplay.select) == (
        24,
        5,
        "gumbel",
    )
    assert (recipe.minutes, recipe.iterations, recipe.strength.opponents) == (None, 9, (5,))
    assert resolve_recipe(connect4, config, {"minutes": 2}).iterations is None
    assert default_recipe(Probe(connect4)).minutes == 5


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("selfplay.simulation=3", "did you mean selfplay.simulations"),
        ("width=3", "did you mean network.width"),
        ("network=3", "unknown setting"),
        ("network.width=wide", "network.width=wide: input should be a valid integer"),
        ("network.width=1000000", "4096"),
        ("minutes=nan", "minutes"),
        ("learner.learning_rate=inf", "finite"),
        ("selfplay.simulations", "KEY=VALUE"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(connect4, setting, message):
    with pytest.raises(azero.AzeroError, match=message):
        resolve_recipe(connect4, None, dict([parse_setting(setting)]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[netwrok]\nwidth = 3", "network.width"),
        ("seed = ", "not valid TOML"),
        pytest.param("seed = " + "[" * 5000, "not valid TOML", id="brackets"),
        pytest.param("seed = " + "9" * 5000, "not valid TOML", id="digits"),
        pytest.param("#" * 2**21, "limit of 1 MB", id="size"),
        ("minutes = 1\niterations = 1", "not both"),
    ],
)
def test_bad_files_are_refused_with_the_cause(connect4, tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text, encoding="utf-8")
    with pytest.raises(azero.AzeroError, match=message):
        resolve_recipe(connect4, tmp_path / "bad.toml", {})


@given(
    st.sampled_from([key for key, _ in flatten(Recipe().model_dump())]),
    st.text(st.sampled_from("019.-e_,[]{}=\"' \nnaiftruz"), max_size=8),
)
def test_any_value_gives_a_recipe_or_a_clear_error(key, text):
    with contextlib.suppress(azero.AzeroError):
        recipe = Recipe().with_settings(dict([parse_setting(f"{key}={text}")]))
        assert Recipe.model_validate_json(recipe.model_dump_json()) == recipe


def test_the_recorded_command_gives_the_recipe_again(connect4):
    settings = {"selfplay.select": "puct", "selfplay.cache": False, "strength.opponents": [5, 6]}
    recipe = resolve_recipe(connect4, None, settings | {"iterations": 3})
    words = shlex.split(command_for(Probe(connect4), recipe))
    assert " ".join(words[:7]) == "azero train connect4 --iterations 3 --seed 0"
    assert dict(map(parse_setting, words[8::2])) == settings
