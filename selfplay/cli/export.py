"""`selfplay export`."""

from typing import Annotated

from typer import Argument, Option

from selfplay.cli.options import AsJson, Trust
from selfplay.cli.output import emit


def command(
    source: Annotated[str, Argument(metavar="MODEL", help="A model or, for games, a run's folder.")],
    out: Annotated[
        str, Option(metavar="FILE", help="Weights: .h, .rs, .csv, .npz. Games: .pgn, .pbn, .book, .epd, .txt.")
    ],
    format: Annotated[
        str | None,
        Option(help="c, rust, csv, numpy, pgn, pbn, book, epd or bullet. By default, as the file's name says."),
    ] = None,
    centipawns: Annotated[bool, Option("--centipawns", help="Whole weights, with a pawn worth 100.")] = False,
    packed: Annotated[bool, Option("--packed", help="C or Rust: centipawns as S(middlegame, endgame).")] = False,
    trust: Trust = None,
    as_json: AsJson = False,
) -> None:
    """Write a model's weights for your own engine, or a run's games for another tuner."""
    from selfplay.api.exports import export

    export(source, out, format=format, centipawns=centipawns, packed=packed)
    emit(as_json, {"file": out}, f"Wrote {out}")
