"""Reports on games with planted truths."""

import dataclasses
import functools
import itertools
import json
from html.parser import HTMLParser

import pytest
import toys

import azero
from azero.arena.statistics import Estimate
from azero.reports.fairness import FIRST_SEAT
from azero.reports.measures import subtract
from azero.reports.moves import names_and_parts
from azero.reports.page import render_page

CARDS = ("bell", "book", "candle", "key")


class Market(toys.CompiledGraph):
    """Each seat once takes one of three cards on offer, and gets its worth in lottery tickets.
    One ticket then wins. The first seat starts with `edge` tickets."""

    def __init__(self, worths=(2, 2, 2, 2), edge=0, seats=2, cards=CARDS):
        self.cards, nodes = cards, {}
        offers = list(itertools.combinations(range(4), 3))

        def add(tickets):
            seat = len(tickets)
            if seat == seats:
                nodes[tickets] = toys.roll(*((n / sum(tickets), s) for s, n in enumerate(tickets)))
                return
            nodes[tickets] = toys.roll(*((1 / 4, ("offer", tickets, each)) for each in offers))
            gets = [(*tickets, worth + edge * (seat == 0)) for worth in worths]
            for offer in offers:
                nodes["offer", tickets, offer] = toys.Node(seat, {n: gets[n] for n in offer})
            for following in dict.fromkeys(gets):
                add(following)

        add(())
        nodes |= {s: toys.end(*(2 * (t == s) - 1 for t in range(seats))) for s in range(seats)}
        super().__init__(nodes, actions=4)

    def action_name(self, state, action):
        return self.cards[action] if self.to_move(state) >= 0 else str(action)


def report(game, games=150, **options):
    return azero.report(game, **{"minutes": 0, "games": games, "sims": 32, "workers": 1} | options)


def study(game, **options):
    return report(game, **options).studies[0]


def verdicts(section, name):
    return {getattr(each, name): each.verdict for each in section.ratings if each.verdict}


def inside(estimate, truth):
    return estimate.low <= truth <= estimate.high


def test_a_seats_edge_is_found_in_a_game_of_luck():
    found = study(Market(edge=14, seats=3))  # 16 tickets of 20
    assert (found.fairness.favoured, found.fairness.handicapped) == ((0,), (1, 2))
    assert sum(inside(level.wins[0], 0.8) for level in found.fairness.levels) >= 3
    assert "Seat 1 (X) has an edge" in found.fairness.answer[0]
    assert found.skill.verdict == "luck"
    assert verdicts(found.moves, "name") == verdicts(found.openings, "move") == {}
    assert found.course.length.percentiles == (3, 3, 3)
    assert found.course.decided_at is None
    assert inside(found.course.stages[0].same_result, 0.8**2 + 2 * 0.1**2)


def test_a_dominant_card_is_found_and_the_equal_ones_are_not_called_useless():
    found = study(Market(worths=(2, 2, 8, 2)))
    assert verdicts(found.moves, "name") == {"candle": "dominant"}
    assert verdicts(found.openings, "move")["candle"] == "dominant"
    assert (found.skill.verdict, found.fairness.favoured) == ("skill", ())
    # Search holds the candle 3 times in 4, and a random player 1 time in 4. It wins 8 to 2.
    assert inside(found.skill.against_random.score, 0.5 - 0.3 * (3 / 4 - 1 / 4))


def test_a_useless_card_is_found():
    found = study(Market(worths=(5, 1, 5, 5)))
    assert verdicts(found.moves, "name") == {"book": "never worth taking"}
    assert verdicts(found.openings, "move") == {"book": "weak"}
    assert inside(found.moves.ratings[-1].trial, 2 * (1 / 6 - 1 / 2))


def test_a_move_is_not_credited_with_the_positions_in_which_it_is_legal():
    """`0` is legal only where the first seat is winning, and is the worse move there."""
    nodes = {
        "start": toys.roll((0.5, "ahead"), (0.5, "behind")),
        "ahead": toys.Node(0, {0: 0.6, 1: 0.8}),
        "behind": toys.Node(0, {1: 0.2, 2: 0.2}),
        **{p: toys.roll((p, "win"), (1 - p, "loss")) for p in (0.2, 0.6, 0.8)},
        "win": toys.WIN,
        "loss": toys.LOSS,
    }
    assert verdicts(study(toys.CompiledGraph(nodes)).moves, "name") == {"0": "never worth taking"}


def test_a_proven_win_is_found_though_every_game_is_the_same():
    found = study(toys.PlainGraph(toys.EXTRA_TURN), games=40)
    assert (found.fairness.favoured, found.course.decided_at) == ((0,), 0)
    assert verdicts(found.openings, "move") == {"1": "dominant", "0": "weak"}


def test_a_fair_game_of_luck_seldom_gets_a_claim():
    def makes_a_claim(seed):
        found = study(game, games=20, seed=seed)
        claimed = verdicts(found.moves, "name") | verdicts(found.openings, "move")
        return bool(claimed or found.fairness.favoured or found.skill.verdict == "skill")

    game = Market()
    assert sum(map(makes_a_claim, range(20))) <= 1


def test_a_network_that_is_always_wrong_about_a_card_is_not_believed(monkeypatch):
    """The cards are equal, but search is told that the last is worse."""
    evaluate = azero.reports.playtest.Playtest.evaluate

    def biased(test, agent, jobs):
        found = zip(jobs, evaluate(test, agent, jobs), strict=True)
        return [v._replace(values=[-0.5 * (p.action == 3)] * 2) for (p, _), v in found]

    monkeypatch.setattr(azero.reports.playtest.Playtest, "evaluate", biased)
    moves = study(Market(), games=80).moves
    assert (moves.ratings[-1].name, moves.ratings[-1].gain.mean) == ("key", -0.5)
    assert verdicts(moves, "name") == {}
    assert "did not confirm" in moves.answer[-1]


class Text(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(page.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_and_the_page_loads_nothing():
    cards = "<script>alert(1)</script>", "<img/src=x>", "&copy", "龍"
    page = render_page(report(Market(cards=cards), games=20))
    parsed = Text(page)
    assert all(card in parsed.text for card in cards)
    assert not parsed.tags & {"script", "img"}
    assert b"http" not in page


THROW = '''
from azero.game import State

class Throw(State):
    """Each seat throws a small or a large die. The first seat adds `bonus`."""
    compiled = False

    def __init__(self, players: int = 2, bonus: int = 0):
        self.seats, self.points = players, [bonus] + [0] * (players - 1)

    def moves(self):
        return [("throw", "small"), ("throw", "large")]

    def play(self, move):
        self.points[self.turn] += self.roll(2) * (3 if move[1] == "large" else 1)
        if self.turn == self.seats - 1:
            self.end()
        self.next_turn()
'''


@pytest.fixture
def throw(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "throw.py").write_text(THROW, encoding="utf-8")
    return path


def test_variants_are_compared_and_written_as_a_page_and_json(cli, throw, tmp_path):
    (tmp_path / "throw-report.html").write_bytes(b"mine")
    options = "--minutes", 0, "--games", 40, "--sims", 32, "--workers", 1, "--json"
    result = json.loads(cli("report", throw, "--vary", "bonus=0, 9", *options).out)
    assert (tmp_path / "throw-report.html").read_bytes() == b"mine"
    assert json.loads((tmp_path / "throw-report-2.json").read_bytes()) == result
    contrasts = {c["measure"]: c["values"][1] for c in result["variants"]["contrasts"]}
    edge, points = contrasts[FIRST_SEAT], contrasts["A seat's points"]
    assert edge["is_clear"]
    assert inside(Estimate(**edge["difference"]), 0.5)
    assert points["difference"]["low"] > 0
    assert not contrasts["Moves in a game"]["is_clear"]
    text = Text((tmp_path / "throw-report-2.html").read_bytes()).text
    assert all(sentence in text for sentence in result["variants"]["answer"])


def test_one_seat_gets_the_spread_of_its_points(throw):
    found = study(f"{throw}:players=1", games=60)
    assert inside(found.fairness.levels[0].means[0], 3)
    assert inside(found.course.points.mean, 4.5)
    assert found.course.points.percentiles[::2] == (3, 6)
    large = found.moves.ratings[0]
    assert found.moves.unit == "points"
    assert inside(large.trial, 4.5 - 1.5)
    assert large.gain.mean == pytest.approx(4.5 - 1.5, abs=0.5)
    assert verdicts(found.moves, "name") == {
        "throw-large": "dominant",
        "throw-small": "never worth taking",
    }


def test_a_game_is_trained_once_and_again_in_another_run_after_an_edit(
    throw, tiny, tmp_path, monkeypatch
):
    def train(game, minutes, **options):
        runs.append(options["out"])
        if len(runs) > 1:
            raise KeyboardInterrupt
        return really_train(game, iterations=1, settings=tiny, **options)

    runs, really_train = [], azero.train.train
    monkeypatch.setattr("azero.train.train", train)
    run = functools.partial(study, throw, minutes=1, games=2)
    assert run().agent == run().agent == f"az:checkpoint={runs[0]}"
    throw.write_text(THROW.replace("roll(2)", "roll(3)"), encoding="utf-8")
    with pytest.raises(KeyboardInterrupt):
        run()
    assert len(set(runs)) == len(runs) == 2


@pytest.mark.parametrize(
    ("seconds_a_game", "chosen"), [(0.001, (1000, 128)), (0.012, (200, 32)), (2, (20, 32))]
)
def test_games_and_search_are_fitted_to_the_time(seconds_a_game, chosen, monkeypatch):
    monkeypatch.setattr("azero.reports._time_a_game", lambda *_: seconds_a_game)
    games, sims, seconds = azero.reports._fit_to_time([(None, "mcts")], 60, None, None, 1)
    assert (games, sims) == chosen
    assert (seconds > 60) == (games == 20)


def test_a_seed_repeats_a_report_on_any_number_of_workers():
    game = Market(worths=(1, 2, 3, 4))
    first, second = (dataclasses.asdict(report(game, 20, workers=n)) for n in (1, 3))
    assert first == second


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--vary bonus", "KEY=A,B,C"),
        ("--vary bonus=", "from 1 to 24 variants"),
        ("--vary bonsu=1,2", "did you mean bonus"),
        ("--vary bonus=1,x", "bonus=x"),
        ("--out page.txt", ".html"),
        ("--out old.html", "old.json already exists"),
        ("--agent mcts:sims=5", "az or mcts"),
        ("--minutes -1", "minutes must be"),
    ],
)
def test_a_mistake_is_refused_before_any_training(cli, throw, tmp_path, words, cause):
    (tmp_path / "old.json").touch()
    done = cli("report", throw, *words.split())
    assert (done.status, cause in done.err) == (2, True)
    assert not (tmp_path / "runs").exists()


def test_a_card_is_judged_across_the_moves_that_play_it():
    assert names_and_parts("play-ace-2") == {"play", "play-ace", "play-ace-2", "ace"}
    assert names_and_parts("-1") == {"-1"}


def test_errors_of_a_difference_add_as_standard_errors_do():
    assert subtract(Estimate(10, 7, 13), Estimate(4, 0, 8)) == Estimate(6, 1, 11)
    assert subtract(Estimate(10, None, None), Estimate(4, 0, 8)) == Estimate(6, None, None)
