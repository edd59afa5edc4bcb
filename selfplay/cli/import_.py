"""`selfplay import`."""

from typing import Annotated

from typer import Argument, Option

from selfplay.cli.options import AsJson, GameName
from selfplay.cli.output import emit


def command(
    game: GameName,
    file: Annotated[str, Argument(metavar="FILE", help="JSON with mg_value, eg_value, mg_table and eg_table.")],
    out: Annotated[str, Option(metavar="MODEL", help="Where to write the model.")],
    as_json: AsJson = False,
) -> None:
    """Make a model of a chess engine's piece values and piece-square tables, in centipawns."""
    from selfplay.games.chess.piece_tables import read_piece_tables
    from selfplay.rules.loader import load_game
    from selfplay.storage.outputs import check_target

    check_target(out, inputs=[file])
    model = read_piece_tables(load_game(game), file)
    model.save(out)
    emit(as_json, {"model": out, "features": model.features}, f"Model: {out}")
