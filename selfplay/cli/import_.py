"""`selfplay import`."""

from collections.abc import Callable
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
    """Make a model of an engine's piece values and piece-square tables, in centipawns."""
    from selfplay.evaluation.model import Model
    from selfplay.rules.contract import Game
    from selfplay.rules.loader import load_game
    from selfplay.storage.errors import SelfplayError
    from selfplay.storage.outputs import check_target

    check_target(out, inputs=[file])
    played = load_game(game)
    read: Callable[[Game, str], Model] | None = played.part("piece_tables.read_piece_tables", None)
    if read is None:
        raise SelfplayError(f"piece-square tables cannot be imported for {played.name}")
    model = read(played, file)
    model.save(out)
    emit(as_json, {"model": out, "features": model.features}, f"Model: {out}")
