"""`selfplay discover`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from selfplay.cli import options
from selfplay.cli.output import emit, progress_bar
from selfplay.cli.stopping import advise_resuming

if TYPE_CHECKING:
    from selfplay.api.discovery import Discovery

_MOST_SHOWN = 10


def command(
    game: options.GameName,
    base: Annotated[str, Option(metavar="MODEL", help="The model to improve on.")],
    out: Annotated[str | None, Option(metavar="DIR", help="The folder. By default one under runs/.")] = None,
    minutes: Annotated[float | None, Option(help="The budget, with the last match. By default 10.")] = None,
    rounds: Annotated[int | None, Option(help="Rounds of search. Unlike --minutes, it is reproducible.")] = None,
    games: Annotated[int | None, Option(help="Games in each round. By default they grow.")] = None,
    terms: Annotated[int, Option(help="The most features to keep.")] = 60,
    movetime: Annotated[float, Option(help="Milliseconds for each move of the last match.")] = 2.0,
    depth: Annotated[int | None, Option(help="Plies to search for each move of self-play.")] = None,
    nodes: Annotated[int | None, Option(help="Nodes for each move of self-play.")] = None,
    book: options.BookFile = None,
    seed: options.Seed = 0,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    trust: options.Trust = None,
    as_json: options.AsJson = False,
) -> None:
    """Invent features that a model lacks, and write them as a feature file.

    Writes DIR/found.py, DIR/model.json and DIR/report.html. The same command again resumes it.
    """
    given = options.arguments(locals())
    advise_resuming()
    from selfplay.api.discovery import discover

    with progress_bar() as show:
        result = discover(**given, progress=show)
    places = f"Features: {result.file}\nModel: {result.path / 'model.json'}\nReport: {result.path / 'report.html'}"
    emit(as_json, result.to_json(), "\n\n".join(filter(None, [_best(result), repr(result), places])))


def _best(result: "Discovery") -> str:
    lines = [f"{one.gain:6.2%}  {one.sentence}" for one in result.found[:_MOST_SHOWN]]
    more = [f"        and {result.features - _MOST_SHOWN} more"] * (result.features > _MOST_SHOWN)
    return "\n".join(["  Gain  (the share of the squared error removed)", *lines, *more]) * bool(lines)
