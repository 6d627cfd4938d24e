"""Budgets, priors, noise, virtual loss, the cache, reuse and pruning."""

from types import SimpleNamespace

import minimax
import numpy as np
import pytest
import scipy.special
import scipy.stats
import toys
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero import AlphaZero, Position
from azero.errors import NetworkError, RulesError
from azero.jit import kernel
from azero.search import Search, Settings, batch, driver
from azero.search.result import apply_temperature
from azero.search.settings import SCORES
from azero.search.tree import NONE


def constant(logits, value=0.0):
    return lambda rows: (np.tile(logits, (len(rows), 1)), np.full((len(rows), 2), value))


def searched(game, evaluator, settings, simulations, moves="", **options):
    search = Search(game, evaluator, settings, simulations=simulations, **options)
    search.start(0, Position(game).after(moves), simulations, 1)
    search.run()
    return search


def visits(search, tree=0):
    return [branch.visits for branch in search.arrays(tree).branches()]


def live_nodes(search):
    return search.forest.nodes[0, : search.forest.heads[0]["nodes"]]


def textbook_puct(position, evaluator, simulations, c):
    """PUCT on dictionaries, written from the definition."""

    def simulate(node):
        at = node["position"]
        if at.is_over:
            values = np.array(at.outcome)
        elif "priors" not in node:
            logits, own = (output[0] for output in evaluator(at.game.observe(at.state)[None]))
            weights = np.exp(logits[list(at.legal)])
            node["priors"] = dict(zip(at.legal, weights / weights.sum(), strict=True))
            values = np.roll(own, at.seat)
        else:
            tried = node["children"]
            untried = node["sum"][at.seat] / node["n"]
            untried -= 0.25 * sum(node["priors"][action] for action in tried) ** 0.5

            def score(action):
                n = tried[action]["n"] if action in tried else 0
                q = tried[action]["sum"][at.seat] / n if n else untried
                return q + c * node["priors"][action] * node["n"] ** 0.5 / (1 + n)

            action = max(at.legal, key=score)
            values = simulate(tried.setdefault(action, fresh(at.play(action))))
        node["n"], node["sum"] = node["n"] + 1, node["sum"] + values
        return values

    def fresh(at):
        return {"position": at, "n": 0, "sum": np.zeros(2), "children": {}}

    root = fresh(position)
    for _ in range(simulations + 1):
        simulate(root)
    return [root["children"].get(action, {"n": 0})["n"] for action in position.legal]


@pytest.mark.parametrize("moves", ["", "4453", "121212"])
def test_puct_equals_its_definition(connect4, moves):
    evaluator = toys.scrambled(connect4)
    search = searched(connect4, evaluator, Settings.of(exploration=1.7, solver=False), 300, moves)
    assert visits(search) == textbook_puct(Position(connect4).after(moves), evaluator, 300, 1.7)


@pytest.mark.parametrize(
    ("select", "network", "signature"),
    [
        ("puct", True, [95, 145, 144, 90, 325, 123, 78]),
        ("gumbel", True, [47, 47, 327, 47, 47, 158, 327]),
        ("ucb1", False, [98, 36, 234, 277, 220, 102, 33]),
    ],
)
def test_the_search_has_not_changed(connect4, select, network, signature):
    """A refactoring keeps these visits. A change that moves them should quote a match."""
    five_planes = toys.scrambled(SimpleNamespace(observation_shape=(5, 6, 7), actions=7, seats=2))
    evaluator = (lambda observations: five_planes(observations[:, :5])) if network else None
    assert visits(searched(connect4, evaluator, Settings.of(select), 1000, "4453")) == signature


@pytest.mark.parametrize("select", ["puct", "gumbel", "ucb1", "softmax"])
def test_with_scores_the_search_is_blind_to_their_scale(select):
    game = toys.PlainGraph({n: toys.choice(n % 2, *range(n + 1, n + 4)) for n in range(900)})
    settings, scrambled = (
        Settings.of(select, leaves=8)._replace(values=SCORES),
        toys.scrambled(game),
    )

    def search(scale):
        evaluator = lambda rows: (scrambled(rows)[0], scale * scrambled(rows)[1])  # noqa: E731
        return visits(searched(game, evaluator, settings, 100))

    assert search(2.0**-10) == search(1) == search(2.0**20)
    assert len(set(search(1))) > 1


def test_sequential_halving_follows_the_schedule_of_the_paper(connect4):
    # 7 actions take 3 rounds of 21 simulations: 3 visits each, 7 for the best 3, the rest for 2.
    search = searched(connect4, constant(np.arange(7.0)), Settings.of("gumbel"), 63)
    assert visits(search) == [3, 3, 3, 3, 10, 20, 21]
    assert search.conclude(0)[0] == 6


def gumbel_target(priors, estimate, counts, values, noise, sharpness):
    """Section 4 and appendix D of the Gumbel paper, in NumPy. With `noise`, an action's gain over
    the untried ones is divided by the chance that its noisy logit is above all of theirs."""
    tried, total = counts > 0, counts.sum()
    mixed = (estimate + total * np.average(values[tried], weights=priors[tried])) / (1 + total)
    advantages = np.where(tried, values, mixed) - mixed
    factors = np.exp(sharpness * (50 + counts.max()) * advantages)
    if not tried.all():
        threshold = (np.log(priors) + noise)[~tried].max()
        chances = scipy.stats.gumbel_r.sf(threshold, loc=np.log(priors))
        factors = np.where(factors > 1, 1 + (factors - 1) / chances, factors)
    return priors * factors / (priors * factors).sum()


@pytest.mark.parametrize(("first", "second", "all_tried"), [(200, 30, True), (8, 2, False)])
@pytest.mark.parametrize("moves", ["4", "445", "1726"])
def test_gumbels_target_on_a_reused_tree_with_uneven_priors(
    connect4, moves, first, second, all_tried
):
    evaluator = toys.scrambled(connect4)
    settings = Settings.of("gumbel", solver=False, noise=1, sharpness=0.05)
    search = searched(connect4, evaluator, settings, first, moves)
    position = search.root(0).play(int(np.argmax(visits(search))))
    search.start(0, position, second, 2)
    earlier = sum(visits(search))
    search.run()
    counts = np.array(visits(search))
    assert counts.sum() - second == earlier > 0
    assert counts.all() == all_tried
    logits, (estimate, _) = (row[0] for row in evaluator(connect4.observe(position.state)[None]))
    priors = scipy.special.softmax(logits)
    assert priors.max() > 2 * priors.min()
    values = np.array([branch.value or 0 for branch in search.arrays(0).branches()])
    noise = search.forest.root_edges["noise"][0]
    expected = gumbel_target(priors, estimate, counts, values, noise, 0.05)
    assert list(search.policy(0).values()) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("select", ["puct", "gumbel"])
def test_small_budgets_follow_the_prior(connect4, select):
    evaluator = constant([0, 1, 0, 0, 0, 2, 0])
    for sims in (0, 1, 2):
        analysis = azero.analyze(connect4, AlphaZero(connect4, evaluator, sims=sims, select=select))
        assert analysis.best == "6"
        assert analysis.simulations == sum(move.visits for move in analysis.moves) == sims
        assert (analysis.moves[5].visits > 0) == (sims > 0)


@pytest.mark.parametrize("name", ["mcts", "rollout", "every-visit"])
@pytest.mark.parametrize("sims", [0, 1, 2])
def test_small_budgets_give_a_legal_move(name, sims):
    analysis = azero.analyze("connect4", f"{name}:sims={sims}", moves="111111")
    assert analysis.best in list("234567")
    assert analysis.simulations == sims


@pytest.mark.parametrize("spec", ["mcts:", "mcts:select=gumbel,", "rollout:", "every-visit:"])
def test_a_budget_in_seconds_searches_and_ends(spec):
    analysis = azero.analyze("connect4", f"{spec}seconds=0.05")
    assert analysis.simulations == sum(move.visits for move in analysis.moves) > 0


def test_the_final_move_goes_by_visits_or_by_value(graph):
    game = graph(
        {"start": toys.choice(0, "draw", "edge"), "draw": toys.DRAW, "edge": toys.end(0.1, -0.1)}
    )
    for final, best in (("visits", "0"), ("value", "1")):
        agent = AlphaZero(game, constant([2, 0]), sims=30, solver=False, final=final)
        assert azero.analyze(game, agent).best == best


def test_huge_logits_on_an_illegal_move_change_nothing(connect4):
    agent = AlphaZero(connect4, constant([1e4] + [-1e4] * 6), sims=20)
    analysis = azero.analyze(connect4, agent, moves="111111")
    assert analysis.best != "1"
    assert [move.prior for move in analysis.moves] == pytest.approx([1 / 6] * 6)


@pytest.mark.parametrize(
    "evaluator",
    [
        constant([0, 0, np.nan, 0, 0, 0, 0]),
        constant([np.inf] * 7),
        constant([0] * 7, np.nan),
        constant([0] * 7, 3),
        constant([0] * 6),
    ],
)
def test_unusable_network_output_is_a_named_error(connect4, evaluator):
    with pytest.raises(NetworkError, match="the network gave"):
        azero.analyze(connect4, evaluator)


def test_an_agent_recovers_from_a_failed_evaluation(connect4):
    calls, good = [], toys.scrambled(connect4)

    def flaky(rows):
        calls.append(len(rows))
        if len(calls) == 60:
            raise KeyboardInterrupt
        return good(rows)

    agent, start = AlphaZero(connect4, flaky, sims=500), Position(connect4)
    with pytest.raises(KeyboardInterrupt):
        agent.choose(start, 0)
    assert (
        agent.analyze(start, 0).moves == AlphaZero(connect4, good, sims=500).analyze(start, 0).moves
    )


def test_an_exception_in_plain_rules_reaches_the_caller():
    game = toys.PlainGraph(toys.EXTRA_TURN | {"again": toys.choice(0, "nowhere")})
    with pytest.raises(KeyError, match="nowhere"):
        searched(game, None, Settings.of("ucb1"), 100)


def test_a_dead_end_is_a_named_error(graph):
    with pytest.raises(RulesError, match="no legal action"):
        azero.analyze(graph(toys.EXTRA_TURN | {"again": toys.choice(0)}), "mcts")


@kernel
def cool(weights, temperature):
    apply_temperature(weights, temperature)


@pytest.mark.parametrize(
    ("temperature", "expected"),
    [(0, [1, 0, 0]), (1e-6, [1, 0, 0]), (1, [2 / 3, 1 / 3, 0]), (100, [0.50173, 0.49827, 0])],
)
def test_temperature_stays_finite(temperature, expected):
    counts = np.array([1e6, 5e5, 0])
    cool(counts, float(temperature))
    assert counts == pytest.approx(expected, abs=1e-5)


def test_root_noise_is_fresh_for_each_move_and_leaves_the_priors_alone(graph):
    game = graph({"again": toys.Node(0, dict.fromkeys([0, 2, 4], "again"))})
    search = Search(game, constant([0] * 5), Settings.of(noise=0.75, exploration=20))
    position, noises = Position(game), []
    for seed, simulations in enumerate([200, 2000, 20_000]):
        search.start(0, position, simulations, seed)
        assert (sum(visits(search)) > 0) == (seed > 0), "the root is reused"
        search.run()
        noises.append(noise := search.forest.root_edges["noise"][0, :3].copy())
        # Where all values are equal, visits go by the noisy priors.
        shares = np.divide(visits(search), sum(visits(search)))
        assert shares == pytest.approx(0.25 / 3 + 0.75 * noise, abs=0.02)
        assert [branch.prior for branch in search.arrays(0).branches()] == pytest.approx(
            [1 / 3] * 3
        )
        position = position.play(0)
    assert len(np.unique(noises, axis=0)) == 3


@pytest.mark.parametrize("select", ["puct", "gumbel"])
def test_agents_have_no_noise(connect4, select):
    agent = AlphaZero(connect4, toys.scrambled(connect4), sims=100, select=select)
    assert len({azero.analyze(connect4, agent, seed=seed).moves for seed in range(4)}) == 1


@pytest.mark.parametrize("moves", ["", "4"])
def test_virtual_loss_spreads_a_batch_for_every_seat_and_is_taken_back(connect4, moves):
    search = searched(connect4, constant([0] * 7), Settings.of(leaves=7), 140, moves, cache=False)
    search.start(0, search._roots[0], 7, 0)
    arguments = search.forest, search.states, search.settings, search._batch, search._cache
    assert batch.collect_batch(*arguments) == 7
    assert (
        max(live_nodes(search)[branch.node]["pending"] for branch in search.arrays(0).branches())
        <= 2
    )
    batch.finish_batch(*arguments, np.zeros((7, 7), "f4"), np.zeros((7, 2), "f4"))
    assert not live_nodes(search)["pending"].any()


@given(
    st.sampled_from(["puct", "gumbel", "ucb1"]),
    st.sampled_from([1, 4, 32]),
    st.integers(0, 700),
    st.sampled_from(["", "44", "443322", "12344321"]),
)
def test_counts_add_up_and_the_cache_changes_no_visit(connect4, select, leaves, sims, moves):
    settings = Settings.of(select, leaves=leaves)
    on, off = (
        searched(connect4, toys.scrambled(connect4), settings, sims, moves, cache=cache)
        for cache in (True, False)
    )
    nodes = live_nodes(on)
    assert len(nodes) == len(live_nodes(off))
    assert (nodes["visits"] == live_nodes(off)["visits"]).all()
    assert on.evaluations <= off.evaluations <= sims + 1
    assert not nodes["pending"].any()
    assert sum(visits(on)) == on.simulations(0) == nodes[0]["visits"] - 1
    assert nodes[0]["proven"] or on.simulations(0) == sims


def test_the_cache_saves_evaluations(connect4):
    assert searched(connect4, constant([0] * 7), Settings.of(), 1000).evaluations < 800


def test_the_cache_tells_movers_and_legal_actions_apart():
    class Blind(toys.PlainGraph):
        def observe(self, state):
            return [0] * toys.BITS

    game = Blind(
        {"start": toys.choice(0, "mine", "theirs", "other"), "draw": toys.DRAW}
        | {"mine": toys.choice(0, "draw", "draw"), "theirs": toys.choice(1, "draw", "draw")}
        | {"other": toys.Node(0, {0: "draw", 2: "draw"})}
    )
    evaluator = lambda rows: (np.tile([0, 0, 1], (len(rows), 1)), [[0.5, -0.5]] * len(rows))  # noqa: E731
    search = searched(game, evaluator, Settings.of("ucb1"), 3)
    assert [branch.value for branch in search.arrays(0).branches()] == [0.5, -0.5, 0.5]
    priors = [
        search.arrays(0).branches(branch.node)[0].prior for branch in search.arrays(0).branches()
    ]
    assert priors == pytest.approx([0.5, 0.5, 1 / (1 + np.e)])


def test_trees_in_a_batch_search_as_they_would_alone_even_in_a_used_slot(connect4):
    evaluator, openings = toys.scrambled(connect4), ["", "44", "123", "7766"]
    search = Search(connect4, evaluator, Settings.of(), trees=4, simulations=10)
    for shift in (0, 1):
        for tree in range(4):
            search.start(tree, Position(connect4).after(openings[tree - shift]), 200, 1)
        search.run()
        for tree in range(4):
            alone = searched(connect4, evaluator, Settings.of(), 200, openings[tree - shift])
            assert visits(search, tree) == visits(alone)


def subtree(search, node=0):
    return [
        (branch.action, branch.visits, branch.value, subtree(search, branch.node))
        for branch in search.arrays(0).branches(node)
        if branch.node != NONE
    ]


def test_reuse_keeps_exactly_the_subtree_of_the_moves_played(connect4):
    search = searched(connect4, None, Settings.of("ucb1"), 3000)
    expected = subtree(search)[3][3][2][3]
    search.start(0, search._roots[0].after("43"), 0, 0)
    assert subtree(search) == expected != []


@given(st.randoms(), st.sampled_from([16, 64, None]), st.booleans())
def test_the_root_matches_the_board_after_any_moves_and_undos(tictactoe, rng, nodes, reuse):
    agent = azero.load_agent(
        f"mcts:sims=40,reuse={reuse}" + f",nodes={nodes}" * bool(nodes), tictactoe
    )
    position = Position(tictactoe)
    for _ in range(12):
        analysis = agent.analyze(position, rng.getrandbits(32))
        assert [position.parse(move.move) for move in analysis.moves] == list(position.legal)
        if analysis.proven:
            board = minimax.board_of(position)
            assert analysis.value == minimax.value(board)
            assert position.parse(analysis.best) in minimax.good_moves(board)
        following = position.play(position.random_action(rng))
        undo = following.is_over or rng.random() < 0.25
        position = (position.previous or position) if undo else following


@pytest.mark.parametrize("network", [True, False])
def test_a_full_tree_still_answers(connect4, network):
    evaluator, settings = (
        (toys.even(connect4), Settings.of(leaves=8)) if network else (None, Settings.of("ucb1"))
    )
    search = searched(connect4, evaluator, settings, 1000, "12121", nodes=16)
    assert search.simulations(0) == sum(visits(search)) == 1000
    assert search.forest.nodes.shape[1] == 16
    assert search.conclude(0)[0] == 0, "it blocks"
    assert all(branch.node < 16 for branch in search.arrays(0).branches())


class Wide(azero.Game):
    """Each seat names a number, twice. The first wins if it began with 123, and else it draws."""

    actions, max_moves, observation_shape = 400, 4, (1,)

    def __init__(self, first_actions=400):
        self.first_actions = first_actions

    def initial(self):
        return ()

    def to_move(self, state):
        return len(state) % 2

    def legal(self, state):
        return range(self.actions) if state or self.first_actions == 400 else (122, 123)

    def play(self, state, action):
        return (*state, action)

    def outcome(self, state):
        return (1, -1) if state[0] == 123 else (0, 0)

    def observe(self, state):
        return [0 if state[:1] != (123,) else (-1) ** len(state)]


@pytest.mark.parametrize("first_actions", [400, 2])
@pytest.mark.parametrize("network", [True, False])
def test_a_wide_tree_keeps_to_its_memory_and_remembers_every_first_move(
    network, first_actions, monkeypatch
):
    monkeypatch.setattr(driver, "MAX_BYTES", limit := 1_200_000)  # a node's edges take 4,800 bytes
    game = Wide(first_actions)
    evaluator = (lambda rows: (np.zeros((len(rows), 400)), rows * [1, -1])) if network else None
    search = searched(game, evaluator, Settings.of("ucb1", 0.3, leaves=4), 1500)
    assert search.forest.edges.nbytes + search.forest.nodes.nbytes <= limit
    assert search.conclude(0) == (123, 1)
    assert min(visits(search)) >= 1
    assert sum(visits(search)) == 1500
    for action in game.legal(())[:2]:  # the moves after it are all still there
        following = searched(game, evaluator, search.settings, 1500)
        following.start(0, following.root(0).play(action), 10, 0)
        following.run()
        assert len(visits(following)) == 400


def test_counts_and_values_hold_at_two_million_visits():
    game = toys.CompiledGraph({"start": toys.choice(0, "end"), "end": toys.end(0.001, -0.001)})
    analysis = azero.analyze(game, "mcts:sims=2000000,solver=false")
    assert (analysis.moves[0].visits, analysis.value) == (2_000_000, pytest.approx(0.001))


def test_softness_is_the_temperature_of_the_priors(connect4):
    def doubling(observations):
        rows = len(observations)
        return np.tile(np.log(4.0) * np.arange(7), (rows, 1)), np.zeros((rows, 2))

    analysis = azero.analyze(connect4, azero.AlphaZero(connect4, doubling, sims=1, softness=2))
    priors = [move.prior for move in sorted(analysis.moves, key=lambda move: move.move)]
    assert priors == pytest.approx(2.0 ** np.arange(7) / 127, rel=1e-4)
