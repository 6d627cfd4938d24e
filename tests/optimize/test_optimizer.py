import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import azero
from azero.optimize import OptimizeError, Optimizer, greedy_descent, minimize, sigmoid, tanh

# A tree is its own loss and a tuple of subtrees.
LOSSES = st.floats(-50, 50) | st.integers(-3, 3)
TREES = st.recursive(
    st.tuples(LOSSES, st.just(())),
    lambda trees: st.tuples(LOSSES, st.lists(trees, min_size=1, max_size=4).map(tuple)),
    max_leaves=25,
)
TRANSFORMS = {
    None: None,
    "sigmoid": lambda loss: 1 / (1 + math.exp(loss)),
    "tanh": lambda loss: (1 - math.tanh(loss)) / 2,
    "negation": lambda loss: -loss,
    "own": lambda loss: 7 - loss**3,
}
OPTIONS = st.fixed_dictionaries(
    {
        "exploration": st.sampled_from([0, 0.1, 1.41, 50]),
        "step_by": st.sampled_from(["visits", "value", "loss"]),
        "reuse": st.booleans(),
        "leaves_only": st.booleans(),
        "seed": st.integers(0, 99),
    }
)


def subtrees(tree):
    return tree[1]


def own_loss(tree):
    return tree[0]


def every(tree):
    return [tree, *(each for child in tree[1] for each in every(child))]


def brute_force(tree, leaves_only=False):
    return min(loss for loss, children in every(tree) if not (leaves_only and children))


@settings(max_examples=200)
@given(TREES, OPTIONS, st.sampled_from(list(TRANSFORMS)))
def test_a_solved_root_equals_brute_force_and_wastes_no_simulation(tree, options, name):
    transform, size = TRANSFORMS[name] if name == "own" else name, len(every(tree))
    optimizer = Optimizer(
        tree, subtrees, own_loss, simulations=max(size - 1, 1), transform=transform, **options
    )
    state, has_converged = optimizer.step()
    result, found = optimizer.result, optimizer.tree()
    least = brute_force(tree, options["leaves_only"])
    assert (has_converged, result.proven, found.root.proven) == (True, True, True)
    assert state[0] == result.loss == found.best.loss == least
    assert result.evaluations == found.size == size
    value = TRANSFORMS[name](least) if name else tree[0] - least
    assert found.root.value == pytest.approx(value)


@given(TREES, OPTIONS, st.integers(1, 6), st.sampled_from([None, 1, 2]))
def test_the_result_is_true_to_what_was_evaluated(tree, options, simulations, cap):
    seen = []

    def loss(state):
        seen.append(state)
        return state[0]

    result = minimize(tree, subtrees, loss, simulations=simulations, max_children=cap, **options)
    assert result.evaluations == len(seen)
    assert result.loss == min(s[0] for s in seen if not (options["leaves_only"] and s[1]))
    assert (result.path[0], result.path[-1]) == (tree, result.state)
    assert all(b in a[1] for a, b in zip(result.path, result.path[1:], strict=False))
    assert not result.proven or len(seen) == len(every(tree))


def test_a_sample_of_children_proves_nothing_but_ends_the_search():
    wide = (5, tuple((loss, ()) for loss in range(10, 20)))
    optimizer = Optimizer((9, (wide, (7, ()))), subtrees, own_loss, max_children=3)
    assert optimizer.step() == (wide, True)
    root = optimizer.tree().root
    assert (optimizer.result.proven, optimizer.result.evaluations, root.proven) == (False, 6, False)
    assert {child.loss: child.proven for child in root.children} == {5: False, 7: True}


def test_a_huge_sequence_is_sampled_without_being_listed():
    def children(n):
        return range(1, 10**15) if n == 0 else ()

    assert minimize(0, children, lambda n: -n, max_children=20).evaluations == 21
    with pytest.raises(OptimizeError, match="over 1,000,000"):
        minimize(0, children, abs)


def bits(prefix):
    return [(*prefix, bit) for bit in (0, 1)] if len(prefix) < 24 else []


def misleading(prefix):
    """Each pair of bits is worth 3 if it is 1, 1; but a 1 alone looks worse than a 0."""
    worth = {(0,): 1, (1,): 0, (0, 0): 1, (0, 1): 1, (1, 0): 0, (1, 1): 3}
    return -sum(worth[prefix[i : i + 2]] for i in range(0, len(prefix), 2))


@pytest.mark.parametrize("step_by", ["visits", "value", "loss"])
def test_search_sees_past_what_misleads_greedy_descent(step_by):
    assert greedy_descent((), bits, misleading).loss == -12
    assert minimize((), bits, misleading, step_by=step_by).loss <= -32


@pytest.mark.parametrize(("scale", "shift"), [(2.0**-200, 0), (2.0**200, 0), (1, 2**40)])
def test_the_default_is_blind_to_the_scale_of_the_loss(scale, shift):
    plain = minimize((), bits, misleading)
    scaled = minimize((), bits, lambda prefix: scale * misleading(prefix) + shift)
    assert (scaled.path, scaled.evaluations) == (plain.path, plain.evaluations)


def test_each_rule_steps_where_it_says():
    # The first child is good on the whole, the second hides the best state among bad ones.
    def loss(path):
        if len(path) < 2:
            return {(): 5, (0,): 1, (1,): 2}[path]
        return -9 if path == (1, 0) else 1 + 30 * path[0]

    def first_step(step_by):
        options = {"simulations": 30, "exploration": 5, "step_by": step_by}
        return Optimizer((), bits, loss, **options).step()

    assert (first_step("visits"), first_step("loss")) == (((0,), False), ((1,), False))
    assert first_step("value") == ((0,), False)  # the best state's mean is spoilt by its children


def test_a_kept_subtree_is_not_evaluated_again():
    for reuse in (True, False):
        seen = []
        minimize((), bits, lambda p, seen=seen: seen.append(p) or misleading(p), reuse=reuse)
        assert (len(set(seen)) == len(seen)) == reuse


def test_an_infinite_loss_is_merely_bad():
    def loss(prefix):
        return math.inf if not prefix or prefix.count(0) > 3 else 1000 + misleading(prefix)

    assert minimize((), bits, loss).loss <= 1000 - 32


def test_exact_losses_are_compared_exactly():
    close = tuple((1 + Fraction(n, 10**40), ()) for n in (3, 1, 2))
    assert minimize((10**400, close), subtrees, own_loss).loss == 1 + Fraction(1, 10**40)


@pytest.mark.parametrize("method", [minimize, greedy_descent])
@pytest.mark.parametrize("width", [1, 2])
def test_depth_10_000(method, width):
    def children(state):
        return [(state[0] + 1, bit) for bit in range(width) if state[0] < 10_000]

    options = {"simulations": 3} if method is minimize and width > 1 else {}
    result = method((0, 0), children, lambda state: -state[0], **options)
    assert (result.loss, len(result.path)) == (-10_000, 10_001)


@pytest.mark.parametrize("method", [minimize, greedy_descent])
def test_a_tree_without_end_stops_at_its_evaluations(method):
    result = method(1, lambda n: (2 * n + bit for bit in (0, 1)), lambda n: n % 7, evaluations=250)
    assert (result.evaluations, result.proven) == (250, False)


@pytest.mark.parametrize("method", [minimize, greedy_descent])
@pytest.mark.parametrize(
    ("children", "loss", "message"),
    [
        (lambda n: [n + 1], lambda n: math.nan if n == 5 else -n, "the loss of 5 .*NaN"),
        (lambda n: [n + 1], lambda n: -n + 0 / (n - 5), "the loss of 5 .*ZeroDivisionError"),
        (lambda n: [n + 1], lambda n: None if n == 5 else -n, "the loss of 5 .*TypeError"),
        (lambda n: None if n == 4 else [n + 1], lambda n: -n, "the children of 4 .*TypeError"),
    ],
)
def test_a_failure_is_named_and_keeps_the_best(method, children, loss, message):
    with pytest.raises(OptimizeError, match=message) as caught:
        method(0, children, loss)
    assert (caught.value.result.loss, caught.value.result.path) == (-4, (0, 1, 2, 3, 4))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transform": "sigmod"}, "did you mean sigmoid"),
        ({"transform": lambda loss: math.nan}, "transformed loss"),
        ({"step_by": "mean"}, "unknown step_by"),
        ({"simulations": 0}, "simulations must be"),
        ({"max_children": 0}, "max_children must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(azero.AzeroError, match=message):
        minimize((), bits, misleading, **options)


def test_transforms_take_a_scale_and_a_centre_and_never_overflow():
    assert sigmoid(2, 3)(3 + math.log(3) / 2) == pytest.approx(0.25)
    assert tanh(0.5, 1)(2) == pytest.approx((1 - math.tanh(0.5)) / 2)
    assert (sigmoid()(1e200), sigmoid()(-1e200)) == (pytest.approx(0), 1)


def test_the_printed_tree():
    losses = {"": 4, "a": 1, "b": 2, "aa": 0}
    optimizer = Optimizer("", lambda s: [t for t in losses if t and t[:-1] == s], losses.get)
    optimizer.run()
    assert optimizer.tree().format(depth=1, width=1).splitlines() == [
        "'': visits 4, loss 4, proven",
        "  'a': visits 2, loss 1, proven",
        "  and 1 more",
    ]


def test_a_games_tree_is_a_copy_whose_best_node_ends_the_principal_variation(tictactoe):
    agent, position = azero.load_agent("mcts:sims=5000", tictactoe), azero.Position(tictactoe)
    analysis = agent.analyze(position := position.after("a1 b1"), seed=0)
    tree = agent.tree()
    printed = tree.format(3)
    agent.analyze(position.after("c3"), seed=0)
    assert (tree.root.proven, tree.root.value, tree.best.position.outcome) == (True, 1, (1, -1))
    assert tree.best.position.moves == ["a1", "b1", *analysis.line]
    assert tree.format(3) == printed
    assert len(tree.format(9, 9).splitlines()) == tree.size
