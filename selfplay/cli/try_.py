"""`selfplay try`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from selfplay.cli import options
from selfplay.cli.output import columns, emit, progress_bar
from selfplay.cli.stopping import advise_resuming

if TYPE_CHECKING:
    from selfplay.api.trials import TrialResult

_MOST_WEIGHTS_SHOWN = 24


def command(
    base: Annotated[str, Option(metavar="MODEL", help="The model to improve on.")],
    files: Annotated[list[str] | None, Argument(metavar="FILE.py", help="Feature files, or built-in groups.")] = None,
    drop: Annotated[str, Option(metavar="A,B", help="Groups or terms for the candidate to do without.")] = "",
    out: Annotated[str | None, Option(metavar="DIR", help="The folder. By default a new one under trials/.")] = None,
    minutes: Annotated[float, Option(help="The budget. The trial ends sooner if it can.")] = 4.0,
    games: Annotated[
        int | None, Option(help="Games of self-play to learn from. By default, as suits the game.")
    ] = None,
    movetime: Annotated[float | None, Option(help="Milliseconds for each move of the match. By default 1.")] = None,
    nodes: Annotated[int | None, Option(help="Nodes for each move instead, which suits a busy machine.")] = None,
    resolution: Annotated[float, Option(metavar="ELO", help="The smallest difference worth finding.")] = 10.0,
    book: options.BookFile = None,
    seed: options.Seed = 0,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    trust: options.Trust = None,
    as_json: options.AsJson = False,
) -> None:
    """Find what a feature is worth in Elo, once it has paid for its time.

    Fits a control and a candidate to the same games, then plays them at equal time until the answer is clear.
    """
    given = options.arguments(locals())
    from selfplay.api.trials import trial

    advise_resuming()
    with progress_bar() as show:
        result = trial(given.pop("files") or (), **given, progress=show)
    places = f"Model: {result.path / 'model.json'}\nPlot: {result.path / 'trial.png'}"
    emit(as_json, result.to_json(), f"{_weight_table(result)}\n\n{result}\n\n{places}")


def _weight_table(result: "TrialResult") -> str:
    """New terms first. Of many weights, the surest."""
    if not result.weights:
        return "No weight was learned: the features counted nothing in these games."
    surest = sorted(result.weights, key=lambda weight: weight.rank)[:_MOST_WEIGHTS_SHOWN]
    rows = [
        [one.name, f"{one.value:+z.3f}", f"{one.error:.3f}", "new" * one.is_new]
        for one in result.weights
        if one in surest
    ]
    more = len(result.weights) - len(rows)
    return columns([["Weight", "Value", "Standard error", ""], *rows]) + f"\nand {more:,} more in trial.json" * (
        more > 0
    )
