"""Counting an agent's mistakes on positions whose good moves are known."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from azero.agent_registry import AgentLike, load_agent
from azero.agents.base import Agent, Turn, resolve_seed
from azero.arena.arguments import OnProgress, convert_keywords
from azero.arena.positions import Problem, read_problems
from azero.arena.runner import require_legal, split_work
from azero.files import user_path
from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game
from azero.game.registry import load_game
from azero.jit.random import derive_seed
from azero.parallel.threads import count_workers, run_in_threads, stop_if_abandoned
from azero.specs import convert_text


@dataclass(frozen=True)
class Tally:
    positions: int
    mistakes: int
    rate: float

    @staticmethod
    def count(wrong: Sequence[bool]) -> tuple[int, int, float]:
        return len(wrong), sum(wrong), sum(wrong) / len(wrong)


@dataclass(frozen=True)
class Evaluation(Tally):
    groups: dict[str, Tally]


@convert_keywords
def evaluate(
    game: str | Game[Any],
    positions: str | Path,
    agent: AgentLike = "az",
    *,
    seed: int | None = 0,
    workers: int | None = None,
    device: str = "cpu",
    on_progress: OnProgress = None,
) -> Evaluation:
    """How often `agent` picks a move that the positions file does not list as good.

    `on_progress` is given the positions done so far and their total, from any thread.
    """
    game, seed = load_game(game), resolve_seed(seed)
    loaded = load_agent(agent, game, device)
    problems = read_problems(game, user_path(convert_text("positions", str | Path, positions)))
    cores = count_workers(workers)
    threads = cores if isinstance(game, CompiledGame) else 1  # other rules hold the GIL
    threads, boards = split_work([loaded], len(problems), threads)
    wrong: dict[int, bool] = {}

    def solve(solver: Agent, numbers: range) -> None:
        for first in range(0, len(numbers), boards):
            stop_if_abandoned()
            batch = numbers[first : first + boards]
            wrong.update(zip(batch, _judge(solver, problems, batch, seed), strict=True))
            if on_progress:
                on_progress(len(wrong), len(problems))

    shares = [range(thread, len(problems), threads) for thread in range(threads)]
    run_in_threads([partial(solve, loaded.seated(boards), share) for share in shares])
    groups, first_spellings = defaultdict(list), dict[str, str]()
    for number, problem in enumerate(problems):
        if problem.group:
            key = unicodedata.normalize("NFKC", problem.group).casefold()
            groups[first_spellings.setdefault(key, problem.group)].append(wrong[number])
    tallies = {name: Tally(*Tally.count(group)) for name, group in groups.items()}
    return Evaluation(*Tally.count(list(wrong.values())), tallies)


def _judge(agent: Agent, problems: Sequence[Problem], numbers: range, seed: int) -> list[bool]:
    """For each numbered problem, whether the agent gets it wrong."""
    turns = [Turn(b, problems[n].position, derive_seed(seed, n)) for b, n in enumerate(numbers)]
    actions = agent.choose_all(turns)
    for turn, action in zip(turns, actions, strict=True):
        require_legal(agent, turn.position, action)
    return [action not in problems[n].good for n, action in zip(numbers, actions, strict=True)]
