"""`selfplay train`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from selfplay.cli.options import AsJson, BookFile, Cluster, Features, GameName, Seed, Trust, WorkerCount, arguments
from selfplay.cli.output import emit, progress_bar, tell
from selfplay.cli.stopping import advise_resuming

if TYPE_CHECKING:
    from selfplay.api.runs import Run
    from selfplay.training.loop import Progress


def _recipe(help: str, *names: str) -> Any:
    return Option(*names, help=help, rich_help_panel="The recipe (by default, what suits the game)")


def command(
    game: GameName,
    out: Annotated[str | None, Option(metavar="DIR", help="The run's folder. By default one under runs/.")] = None,
    features: Features = None,
    minutes: Annotated[float | None, Option(help="Time for self-play and fitting. By default 1.")] = None,
    generations: Annotated[
        int | None, Option(help="Generations to train. Unlike --minutes, it is reproducible.")
    ] = None,
    games: Annotated[int | None, Option(help="Games in each generation. By default they grow.")] = None,
    seed: Seed = 0,
    workers: WorkerCount = None,
    cluster: Cluster = None,
    init: Annotated[
        str | None, Option(metavar="MODEL", help="Continue from this model; --features adds to it.")
    ] = None,
    freeze: Annotated[str, Option(metavar="A,B", help="Groups, terms or entries that keep their weights.")] = "",
    book: BookFile = None,
    target: Annotated[str | None, _recipe("What to fit: lambda, outcome, rootstrap, treestrap or regret.")] = None,
    estimator: Annotated[str | None, _recipe("scikit-learn's logistic, ridge or lasso, instead of ours.")] = None,
    depth: Annotated[int | None, _recipe("Plies to search for each move.")] = None,
    nodes: Annotated[int | None, _recipe("Nodes for each move; the last iteration finishes.")] = None,
    lambda_: Annotated[float | None, _recipe("From 0, the search's score, to 1, the outcome.", "--lambda")] = None,
    penalty: Annotated[float | None, _recipe("The L2 penalty.")] = None,
    smoothing: Annotated[float | None, _recipe("The penalty on differences between neighbouring weights.")] = None,
    window: Annotated[int | None, _recipe("Generations that each fit sees.")] = None,
    opening_plies: Annotated[int | None, _recipe("Random moves that start each game.")] = None,
    random_moves: Annotated[float | None, _recipe("The share of later moves that are random.")] = None,
    discover: Annotated[bool, Option("--discover", help="Invent more features between generations.")] = False,
    trust: Trust = None,
    as_json: AsJson = False,
) -> None:
    """Learn a model by self-play, from zero weights.

    Writes DIR/model.json and DIR/curve.png. The same command again resumes the run, and a larger budget extends it.
    """
    given = arguments(locals())
    advise_resuming()
    from selfplay.api.runs import train

    with progress_bar() as show:
        run = train(**given, progress=_reporter(show))
    document = {"model": str(run.path / "model.json"), "curve": str(run.path / "curve.png")}
    totals = {name: getattr(run, name) for name in ("generations", "games", "positions", "seconds")}
    totals |= {"elo": run.curve[-1].elo, "elo_error": run.curve[-1].elo_error, **_scale(run)}
    emit(as_json, document | totals | {"piece_values": run.curve[-1].piece_values}, _summary(run))


def _reporter(show: Callable[[float, str], None]) -> Callable[["Progress"], None]:
    def report(progress: "Progress") -> None:
        totals = f"{progress.games:,} games in {progress.seconds:.0f} s"
        if done := progress.finished:
            loss = "" if done.validation_loss is None else f", validation loss {done.validation_loss:.4f}"
            elo = f", Elo {done.elo:+z.0f} ± {done.elo_error:.0f}" if done.match_games else ""
            loss += "" if done.exploitability is None else f", exploitability {done.exploitability:.4f}"
            tell(f"Generation {done.number}: {totals}{loss}{elo}")
        else:
            show(progress.fraction, f"generation {progress.generation}, {totals}")

    return report


def _scale(run: "Run") -> dict[str, str]:
    """What the run's Elo is measured from, and at what limit."""
    from selfplay.training.curve import baseline_name, rating_limit
    from selfplay.training.run import RunFolder

    folder = RunFolder.open(run.path)
    return {"baseline": baseline_name(folder), "limit": str(rating_limit(folder))}


def _summary(run: "Run") -> str:
    from selfplay.cli.show import piece_table

    generations = f"{run.generations} generation{'s' * (run.generations != 1)}"
    totals = f"{generations}, {run.games:,} games and {run.positions:,} positions in {run.seconds:.0f} s"
    last = run.curve[-1]
    elo = "Elo above {baseline} at {limit}: ".format_map(_scale(run)) + f"{last.elo:+z.0f} ± {last.elo_error:.0f} (95%)"
    places = f"Model: {run.path / 'model.json'}\nLearning curve: {run.path / 'curve.png'}"
    return "\n\n".join(
        filter(None, [f"Trained {totals}.\n{elo}", piece_table(run.model, run.curve[-1].piece_values), places])
    )
