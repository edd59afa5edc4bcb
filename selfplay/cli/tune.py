"""`selfplay tune`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from selfplay.cli import options
from selfplay.cli.output import columns, emit, progress_bar

if TYPE_CHECKING:
    from selfplay.api.tuning import Tuning

_VERDICTS = {
    "better": "The tuned constants are better at this limit.",
    "worse": "The tuned constants are worse: keep the model as it was, or tune for longer.",
    "open": "The match cannot tell them apart. A gain of 20 Elo takes some 10,000 games to find and to show.",
}


def command(
    model: options.ModelName,
    out: Annotated[str, Option(metavar="MODEL", help="Where to write the tuned model.")],
    minutes: Annotated[float | None, Option(help="Time for tuning and the match. By default 10.")] = None,
    games: Annotated[int | None, Option(help="Games for both. Unlike --minutes, it is reproducible.")] = None,
    constants: Annotated[str, Option(metavar="A,B", help="Only these. By default all that the search reads.")] = "",
    nodes: options.Nodes = None,
    movetime: options.Movetime = None,
    tc: options.TimeControl = None,
    book: options.BookFile = None,
    seed: options.Seed = 0,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    trust: options.Trust = None,
    as_json: options.AsJson = False,
) -> None:
    """Tune the search's constants for a model by self-play (SPSA), and measure the gain in a fresh match.

    The constants are stored in the new model, whose weights are the same.
    """
    given = options.arguments(locals())
    from selfplay.api.tuning import tune

    with progress_bar() as show:
        tuning = tune(**given, progress=show)
    emit(as_json, tuning.to_json(), _text(tuning))


def _text(tuning: "Tuning") -> str:
    rows = [["Constant", "Before", "After"]]
    rows += [[name, str(before), str(after)] for name, (before, after) in tuning.constants.items()]
    return (
        f"{columns(rows)}\n\nTuned in {tuning.games:,} games, and written to {tuning.path}.\n\n"
        f"{tuning.match}\n{_VERDICTS[tuning.match.verdict]}"
    )
