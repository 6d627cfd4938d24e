"""Learning from episodes: Blackjack, and the two-state example of learning a model."""

from collections.abc import Callable

from azero.experiments.findings import Count, Findings, log_spaced, mean_cells, seeds
from azero.plots import Curve, Plot
from azero.tabular import (
    ActionValues,
    EpsilonGreedy,
    Simulation,
    Step,
    TableModel,
    monte_carlo_control,
    monte_carlo_prediction,
    play_episodes,
    value_iteration,
)
from azero.tabular.blackjack import CARDS, HIT, STICK, blackjack_model

Hand = tuple[int, int, int]
WATCHED = (13, 2, 1)
AB_EPISODES = [
    [Step("A", 0, 0, "B", False), Step("B", 0, 0, "end", True)],
    *[[Step("B", 0, 1, "end", True)]] * 6,
    [Step("B", 0, 0, "end", True)],
]


def stick_on_20(hand: Hand) -> int:
    return STICK if hand[0] >= 20 else HIT


def lowest_sums_to_stick(q: ActionValues, usable: int) -> list[int]:
    """The lowest sum at which `q` sticks, for each card that the dealer shows, ace first."""
    return [
        1 + max((s for s in range(12, 21) if q.best((s, card, usable)) == HIT), default=11)
        for card in CARDS
    ]


def blackjack(seed: int, runs: int | None, /, *, episodes: Count = 100_000) -> Findings:
    """Monte Carlo prediction and control beside the exact answers (Figures 5.1 and 5.2)."""
    model, runs = blackjack_model(), runs or 5
    exact = value_iteration(model, policy=stick_on_20)[WATCHED, HIT]
    optimal = value_iteration(model)
    counts = log_spaced(episodes, 6)[1:] or [1]
    one_hand, any_hand = Simulation(model, [WATCHED]), Simulation(model, list(model.results))

    def predict(count: int, seed: int) -> float:
        return monte_carlo_prediction(play_episodes(one_hand, stick_on_20, count, seed=seed))[
            WATCHED
        ]

    def control(count: int, seed: int) -> ActionValues:
        return monte_carlo_control(
            any_hand, count, select=EpsilonGreedy(0), exploring_starts=True, seed=seed
        ).q

    def worth(policy: Callable[[Hand], int]) -> float:
        values = value_iteration(model, policy=policy)
        return sum(values[hand, policy(hand)] for hand in model.results) / len(model.results)

    estimates = [[predict(n, each) for n in counts] for each in seeds(seed, runs)]
    tables = [[control(n, each) for n in counts] for each in seeds(seed, runs)]
    worths = [[worth(q.best) for q in row] for row in tables]
    rows: list[list[str | float]] = [
        ["value of soft 13 against a 2", exact, *mean_cells([row[-1] for row in estimates])],
        ["mean value of the policy", worth(optimal.best), *mean_cells([row[-1] for row in worths])],
    ]
    for usable, name in ((1, "with"), (0, "without")):
        sums = (
            " ".join(map(str, lowest_sums_to_stick(q, usable))) for q in (optimal, tables[0][-1])
        )
        rows.append([f"lowest sum to stick, {name} a usable ace", *sums, ""])
    prediction = [
        Curve.of_runs("Monte Carlo", counts, estimates),
        Curve.of_runs("exact", [], [[exact]]),
    ]
    learning = [
        Curve.of_runs("exploring starts", counts, worths),
        Curve.of_runs("optimal", [], [[worth(optimal.best)]]),
    ]
    return Findings(
        "Blackjack",
        ("", "exact", "Monte Carlo", "+-"),
        rows,
        (
            Plot(
                "Prediction: stick on 20",
                "episodes",
                "value of soft 13 against a 2",
                prediction,
                log_x=True,
            ),
            Plot(
                "Control",
                "episodes",
                "value of the greedy policy, over all hands",
                learning,
                log_x=True,
            ),
        ),
        (f"{runs} runs of {episodes:,} episodes. Sums are against A, 2 ... 10, in one run.",),
    )


def ab(seed: int, runs: int | None, /, *, episodes: Count = 3000) -> Findings:
    """Monte Carlo on eight episodes, and on samples from a model fitted to them (Example 6.4)."""
    real = monte_carlo_prediction(AB_EPISODES)
    model, counts = TableModel.learned_from(AB_EPISODES), log_spaced(episodes, 8)
    exact = value_iteration(model)
    values = [
        [
            monte_carlo_prediction(play_episodes(Simulation(model, ["A"]), None, n, seed=each))
            for n in counts
        ]
        for each in seeds(seed, runs or 30)
    ]
    rows: list[list[str | float]] = [
        [state, real[state], exact.value(state), *mean_cells([row[-1][state] for row in values])]
        for state in "AB"
    ]
    curves = [
        Curve.of_runs("episodes from the model", counts, [[v["A"] for v in row] for row in values]),
        Curve.of_runs("the model, exactly", [], [[exact.value("A")]]),
        Curve.of_runs("the real episodes", [], [[real["A"]]]),
    ]
    return Findings(
        "A model says more than the episodes that it came from",
        ("state", "real episodes", "model, exactly", "model, sampled", "+-"),
        rows,
        (Plot("", "sampled episodes", "Monte Carlo estimate of V(A)", curves, log_x=True),),
    )
