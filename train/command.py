"""`azero train`: the training function with a display, and what to do next."""

import errno
import sys
from typing import Any

from azero.console import command_line, duration
from azero.errors import AzeroError

from .api import train
from .monitoring.display import Display
from .monitoring.report import Result
from .recipes.schema import parse_setting


def run(game: str, settings: list[str], **options: Any) -> None:
    parsed = dict(map(parse_setting, settings))
    try:
        with Display() as display:
            result = train(game, settings=parsed, on_report=display.show, **options)
    except KeyboardInterrupt:
        print("Stopped. The same command resumes from the last save.", file=sys.stderr)
        raise
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise AzeroError("the disk is full; make room, and the same command resumes") from error
    print(_summary(result))
    agent = result.agent + (f",network={options['network']}" if options["network"] else "")
    print(f"\nPlay it:     {command_line('azero', 'play', game, '--agent', agent)}")
    print(f"Compare it:  {command_line('azero', 'compare', game, agent, 'mcts:sims=1000')}")
    print(f"See curves:  {command_line('tensorboard', '--logdir', str(result.directory))}")


def _summary(result: Result) -> str:
    spent = result.spent
    work = f"{duration(spent.seconds)}, {spent.iterations:,} iterations, {spent.games:,} games"
    if result.trained:
        return f"Trained: {work}. The agent is {result.checkpoint}"
    return (
        f"The run in {result.directory} has used its budget ({work}), and is left as it is.\n"
        "To extend it, give a larger total with --minutes or --iterations; "
        "to start afresh, give another --out."
    )
