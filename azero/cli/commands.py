"""The commands and their options. Each imports what it needs as it runs, so `--help` is quick."""

import importlib
from json import dumps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import azero

app = typer.Typer(
    help="AlphaZero on the computer you already have: train an agent, play it, and measure it.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

GameSpec = Annotated[
    str, Argument(metavar="GAME", help="Such as connect4, connect4:width=8 or my_game.py.")
]
AgentSpec = Annotated[
    str, Option("--agent", metavar="AGENT", help="Such as az:sims=100 or mcts; see azero list.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Workers = Annotated[int | None, Option(help="Cores to use; by default, all.")]
Number = Annotated[int, Option(min=1, help="Which game, of a file that holds several.")]
RecordFolder = Annotated[Path | None, Option(help="Save each game in this folder.")]
Device = Annotated[str, Option(help="Where networks run: auto, cpu, cuda or mps.")]


@app.command()
def train(
    game: GameSpec,
    agent: Annotated[
        Literal["az", "dyna2"] | None,
        Option(help="What to train: az's network (the default), or dyna2's memory."),
    ] = None,
    minutes: Annotated[
        float | None, Option(help="The run's total time; a larger total extends it.")
    ] = None,
    iterations: Annotated[
        int | None, Option(help="In place of --minutes, for a run that repeats exactly.")
    ] = None,
    out: Annotated[Path | None, Option(help="The run directory; by default runs/GAME.")] = None,
    seed: Annotated[int | None, Option(help="The random seed; by default 0.")] = None,
    workers: Workers = None,
    device: Device = "auto",
    config: Annotated[
        Path | None, Option(help="A TOML file of settings that override the defaults.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change one setting. May be repeated."),
    ] = None,
    network: Annotated[
        str | None, Option(metavar="FILE.py:CLASS", help="Train your own torch module.")
    ] = None,
    ray: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run self-play on this Ray cluster; local starts one."),
    ] = None,
) -> None:
    """Train an agent by self-play, or resume or extend a run."""
    importlib.import_module("azero.train.command").run(
        game,
        settings or [],
        agent=agent,
        minutes=minutes,
        iterations=iterations,
        out=out,
        seed=seed,
        workers=workers,
        device=device,
        config=config,
        network=network,
        ray=ray,
    )


@app.command()
def play(
    game: GameSpec,
    agent: Annotated[
        str | None, Option("--agent", metavar="AGENT", help="Your opponent, such as mcts:sims=500.")
    ] = None,
    level: Annotated[
        Literal["easy", "medium", "hard", "max"] | None,
        Option(help="The opponent's strength, in place of --agent; by default hard."),
    ] = None,
    seat: Annotated[int, Option(help="Your seat: 1 moves first. With 0, you watch.")] = 1,
    seed: Annotated[
        int | None, Option(help="The same seed gives the same dice and replies.")
    ] = None,
    record: Annotated[
        Path | None, Option(help="Save the game in this new file: .txt, .sgf or .pgn.")
    ] = None,
    resume: Annotated[Path | None, Option(help="Go on from the end of this saved game.")] = None,
    number: Number = 1,
    web: Annotated[bool, Option("--web", help="Play and study in the browser.")] = False,
    port: Annotated[int | None, Option(help="With --web: the port, or 0 for any free one.")] = None,
    browser: Annotated[bool, Option(help="With --web: open the page.")] = True,
) -> None:
    """Play against an agent, in the terminal or the browser."""
    if web:
        from azero.web.command import play_in_browser

        if record or resume:
            raise azero.AzeroError(
                "--record and --resume are for the terminal; the page has Save and Load buttons"
            )
        play_in_browser(game, agent, level, seat, seed, port, browser)
        return
    from azero.cli.play import play_in_terminal

    play_in_terminal(game, agent, level, seat, seed, record, resume, number)


@app.command()
def compare(
    game: GameSpec,
    agents: Annotated[
        list[str] | None,
        Argument(metavar="[AGENT AGENT ...]", help="By default az and mcts:sims=1000."),
    ] = None,
    games: Annotated[
        int | None, Option(help="Games for each pair of agents: 200, or with --sprt up to 4000.")
    ] = None,
    sprt: Annotated[
        bool, Option("--sprt", help="Stop once it is clear whether the first agent is stronger.")
    ] = False,
    sprt_elo: Annotated[
        tuple[float, float] | None,
        Option(metavar="LOW HIGH", help="The Elo leads to tell apart; by default 0 50."),
    ] = None,
    worth: Annotated[
        bool, Option("--worth", help="Find how many rollout simulations one agent is worth.")
    ] = False,
    most_sims: Annotated[
        int | None, Option(help="The most simulations that --worth tries; by default 100000.")
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Draw the result in this new file: .png, .svg or .pdf.")
    ] = None,
    opening_moves: Annotated[
        int | None,
        Option(help="Random moves at the start; by default, enough for games to differ."),
    ] = None,
    record: RecordFolder = None,
    seed: Seed = 0,
    workers: Workers = None,
    device: Device = "cpu",
    json: Json = False,
) -> None:
    """Play agents against each other, and rate them in Elo."""
    from azero import console
    from azero.arena.comparison import DEFAULT_AGENTS
    from azero.arena.worth import MOST_SIMULATIONS
    from azero.cli import results

    options: dict[str, Any] = {
        "games": games,
        "seed": seed,
        "opening_moves": opening_moves,
        "record": record,
        "plot": plot,
        "workers": workers,
        "device": device,
    }
    if worth or most_sims is not None:
        if sprt or sprt_elo or len(agents or ()) > 1:
            raise azero.AzeroError("--worth takes one agent, and no --sprt")
        most = MOST_SIMULATIONS if most_sims is None else most_sims
        with console.progress_bar("Playing") as options["on_progress"]:
            found = azero.worth(game, (agents or DEFAULT_AGENTS)[0], most_sims=most, **options)
        console.print_result(found, json, lambda: results.worth(found))
        return
    with console.progress_bar("Playing") as options["on_progress"]:
        result = azero.compare(game, agents or DEFAULT_AGENTS, sprt=sprt_elo or sprt, **options)
    console.print_result(result, json, lambda: results.comparison(result))


@app.command()
def balance(
    game: GameSpec,
    agent: Annotated[
        str | None,
        Option("--agent", metavar="AGENT", help="Without a budget, it plays at several."),
    ] = None,
    games: Annotated[int, Option(help="Games at each strength.")] = 400,
    record: RecordFolder = None,
    seed: Seed = 0,
    workers: Workers = None,
    device: Device = "cpu",
    json: Json = False,
) -> None:
    """Let equal agents play, and report each seat's wins or points."""
    from azero import console
    from azero.cli import results

    with console.progress_bar("Playing") as on_progress:
        result = azero.balance(
            game,
            agent,
            games=games,
            record=record,
            seed=seed,
            workers=workers,
            device=device,
            on_progress=on_progress,
        )
    console.print_result(result, json, lambda: results.balance(result))


@app.command()
def report(
    game: GameSpec,
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B,C", help="Compare these values of a parameter. May be repeated."),
    ] = None,
    minutes: Annotated[
        float, Option(help="Training time if the game has no agent; with 0, mcts plays.")
    ] = 2,
    out: Annotated[
        Path | None, Option(metavar="FILE.html", help="A new file; by default GAME-report.html.")
    ] = None,
    agent: Annotated[
        str | None, Option("--agent", metavar="AGENT", help="az or mcts, without a budget.")
    ] = None,
    games: Annotated[
        int | None, Option(help="Games at each strength; by default, as many as fit the time.")
    ] = None,
    sims: Annotated[
        int | None, Option(help="The strongest player's simulations; by default up to 128.")
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Write a page on a game's fairness, skill and dominant moves."""
    from azero import console
    from azero.cli import results
    from azero.reports import unused_name
    from azero.reports.variants import parse_vary

    loaded = azero.load_game(game)
    result = azero.report(
        loaded,
        vary=parse_vary(vary or ()),
        minutes=minutes,
        agent=agent,
        games=games,
        sims=sims,
        out=out or unused_name(loaded),
        seed=seed,
        workers=workers,
        on_step=console.make_console(stderr=True).print,
    )
    console.print_result(result, json, lambda: results.report(result))


@app.command()
def analyze(
    game: GameSpec,
    agent: AgentSpec = "az",
    moves: Annotated[str, Option(help='The moves so far, such as "4 4 3".')] = "",
    board: Annotated[
        str | None, Option(help="The cells from the top as X, O and -, then the side to move.")
    ] = None,
    record: Annotated[
        Path | None, Option(help="A saved game: a list of moves, SGF or PGN.")
    ] = None,
    number: Number = 1,
    at: Annotated[int | None, Option(help="Stop after so many of the record's moves.")] = None,
    tree: Annotated[
        int, Option(metavar="DEPTH", min=0, help="Also print the search tree, this deep.")
    ] = 0,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Show what an agent thinks of a position."""
    from azero import console
    from azero.agents.searching import SearchAgent
    from azero.arena.analysis import analyze_game, find_game
    from azero.cli import results

    found = find_game(game, moves, board, record, number, at, seed)
    player = azero.load_agent(agent, found.position.game).seated(1)
    if tree and not isinstance(player, SearchAgent):
        raise azero.AzeroError(f"{player} keeps no tree; use az or mcts")
    result = analyze_game(found, player, seed)
    console.print_result(result, json, lambda: results.analysis(found, result))
    if isinstance(player, SearchAgent) and tree and not json and result.outcome is None:
        searched = player.tree()
        print(f"\nThe tree has {searched.size:,} nodes.\n{searched.format(tree)}")


@app.command("eval")
def evaluate(
    game: GameSpec,
    positions: Annotated[Path, Option(help="A TSV or CSV file with the columns moves and good.")],
    agent: AgentSpec = "az",
    seed: Seed = 0,
    workers: Workers = None,
    device: Device = "cpu",
    json: Json = False,
) -> None:
    """Count an agent's mistakes on a file of solved positions."""
    from azero import console
    from azero.cli import results

    with console.progress_bar("Solving") as on_progress:
        result = azero.evaluate(
            game,
            positions,
            agent,
            seed=seed,
            workers=workers,
            device=device,
            on_progress=on_progress,
        )
    console.print_result(result, json, lambda: results.evaluation(result))


@app.command()
def check(
    game: GameSpec,
    perft: Annotated[
        int, Option(metavar="DEPTH", help="Also count move sequences up to this long.")
    ] = 0,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Test a game's rules against the game contract."""
    from azero import console
    from azero.cli import results

    result = azero.check(game, perft=perft, seed=seed)
    console.print_result(result, json, lambda: results.check(result))
    raise typer.Exit(0 if result.ok else 1)


@app.command()
def gtp(
    game: GameSpec,
    agent: Annotated[
        str | None,
        Option("--agent", metavar="AGENT", help="By default az, or mcts if no network fits."),
    ] = None,
    resign: Annotated[
        float, Option(help="Resign below this chance of winning; 0 never does.")
    ] = 0.02,
    seed: Annotated[int | None, Option(help="The same seed gives the same moves.")] = None,
) -> None:
    """Act as a Go Text Protocol engine, for Sabaki, GoGui or HexGui."""
    azero.serve_gtp(game, agent, resign=resign, seed=seed)


@app.command()
def export(
    checkpoint: Annotated[
        str, Argument(metavar="CHECKPOINT", help="A file, a run directory, or a game's name.")
    ],
    out: Annotated[Path, Option(metavar="FILE.onnx", help="The new file.")],
) -> None:
    """Write a trained network as one ONNX file."""
    print(f"Wrote {azero.export(checkpoint, out)}")


@app.command()
def experiment(
    name: Annotated[
        str, Argument(metavar="NAME", help="Such as dyna-maze:alpha=0.5; see azero list.")
    ],
    out: Annotated[Path, Option(help="The folder for the figure and its data.")] = Path(
        "runs/experiments"
    ),
    seed: Seed = 0,
    runs: Annotated[int | None, Option(help="Runs to average, or games in each match.")] = None,
    json: Json = False,
) -> None:
    """Run a textbook experiment, and write its figure and data."""
    from azero import console
    from azero.cli import results

    result = azero.experiment(name, out=out, seed=seed, runs=runs)
    console.print_result(result, json, lambda: results.experiment(result))


@app.command()
def new(
    file: Annotated[Path, Argument(metavar="FILE.py", help="The new file.")],
    like: Annotated[
        str, Option(help="four, pieces, dice or score; or plain, for a subclass of Game.")
    ] = "four",
    json: Json = False,
) -> None:
    """Write a short game, to change into your own."""
    from azero.console import command_line

    path = str(azero.new_game(file, like))
    if json:
        print(dumps({"file": path}))
        return
    print(f"Wrote {path}. Change its rules into yours, then:\n")
    for command in ("check", "play", "train"):
        print(f"  {command_line('azero', command, path)}")


@app.command("list")
def list_all() -> None:
    """List the games, agents and experiments, with their options."""
    from azero import console
    from azero.cli import catalogue

    console.make_console().print(catalogue.catalogue())
