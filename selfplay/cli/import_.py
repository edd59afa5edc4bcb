"""`selfplay import`."""

from typing import Annotated

from typer import Argument, Option

from selfplay.cli.options import AsJson, Features, GameName, Trust, arguments
from selfplay.cli.output import emit


def command(
    game: GameName,
    file: Annotated[
        str, Argument(metavar="FILE", help="CSV of names and weights, a table like the board, or piece tables in JSON.")
    ],
    out: Annotated[str, Option(metavar="MODEL", help="Where to write the model.")],
    term: Annotated[str | None, Option(help="The term that a table fills, such as squares.knight@endgame.")] = None,
    features: Features = None,
    init: Annotated[str | None, Option(metavar="MODEL", help="Take all other weights from this model.")] = None,
    scale: Annotated[float | None, Option(help="The Eval at which the expected score is 73%.")] = None,
    trust: Trust = None,
    as_json: AsJson = False,
) -> None:
    """Make a model of weights from a spreadsheet, a book or another engine."""
    given = arguments(locals())
    from selfplay.api.imports import import_weights
    from selfplay.storage.outputs import check_target

    check_target(given.pop("out"), inputs=[game, file, features, trust])
    model = import_weights(**given)
    model.save(out)
    emit(as_json, {"model": out, "features": model.features}, f"Model: {out}, with {', '.join(model.features)}")
