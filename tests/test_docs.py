"""The manual's examples run, with training and matches cut short."""

import re
import shlex
from pathlib import Path

import pytest

import azero
from azero.game.probe import Probe
from azero.train.recipes.defaults import recipe_for_hardware
from azero.train.recipes.schema import Recipe, flatten, parse_setting

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
RECIPE_TRIAL = 'range(5), {"minutes": 1}, 1000'
SHORT_TRIAL = "range(2), dict(iterations=1, settings={}), 2"


def text_of(page):
    return page.read_text(encoding="utf-8")


def shortened(words, settings):
    if words[0] == "train":
        words = re.sub(r"\0--minutes\0[^\0]*", "\0--iterations\0003", "\0".join(words)).split("\0")
        budget = [] if "--iterations" in words else ["--iterations", 2]
        return [*words[:2], *(f"--set={k}={v}" for k, v in settings.items()), *words[2:], *budget]
    if words[0] in ("compare", "balance", "report"):
        return [*words, "--games", 2]
    return words


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if "```python" in text_of(p) or "```sh" in text_of(p)],
    ids=lambda p: p.name,
)
def test_the_examples_run(page, cli, tiny, tmp_path, monkeypatch):
    """Blocks with a title are files; `python` and `sh` blocks are run; `console` ones are not."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("azero.game.check.GAMES", 3)
    scope = {"__name__": "example"}
    for language, title, code in BLOCK.findall(text_of(page)):
        if title:
            with Path(title).open("a", encoding="utf-8") as file:
                file.write(code)
        elif language == "python":
            exec(code.replace(RECIPE_TRIAL, SHORT_TRIAL.format(tiny)), scope)
        elif language == "sh":
            for line in code.splitlines():
                program, *words = shlex.split(line, comments=True)
                assert program == "azero"
                done = cli(*shortened(words, tiny), typed="quit\n")
                assert done.status == 0, f"{line}: {done.err}"
                if page.stem == "tutorial" and "--perft" in words:
                    assert done.out.split()[-7::2] == ["81", "720", "6,336", "55,080"]


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text_of(page)):
        path = page.parent / target if target else page
        assert path.exists()
        if heading:
            headings = re.findall(r"^#+ (.*)", text_of(path), re.MULTILINE)
            assert heading in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]


def test_the_table_of_settings_shows_the_defaults_that_a_game_gets():
    page = text_of(ROOT / "docs" / "training.md").partition("### Settings")[2]
    shown = dict(re.findall(r"^\| `(\w+\.\w+)` \| `?(.+?)`? \|", page, re.MULTILINE))
    shown = {k: parse_setting("=" + re.sub(r",(?=\d)", "", text))[1] for k, text in shown.items()}
    game = azero.load_game("othello")
    game.name = "my_game"  # so that no file of recipes applies
    recipe = recipe_for_hardware(Probe(game), has_gpu=False, cores=2, chosen={}).settings()
    assert len(shown) > 25
    assert shown == {key: recipe[key] for key in shown}


def test_every_recipe_setting_is_explained():
    page = text_of(ROOT / "docs" / "training.md")
    assert [key for key, _ in flatten(Recipe().model_dump()) if f"`{key}`" not in page] == []
