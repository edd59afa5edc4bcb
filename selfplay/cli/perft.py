"""`selfplay perft`."""

import time
from typing import Annotated

from typer import Option

from selfplay.cli.options import AsJson, GameName, PositionText
from selfplay.cli.output import emit


def command(
    game: GameName,
    depth: Annotated[int, Option(help="The length of the sequences, in plies.")],
    position: PositionText = None,
    as_json: AsJson = False,
) -> None:
    """Count the legal move sequences of some length, to check rules against published counts.

    A game that ends sooner counts for nothing, a forced pass is a ply, and draws by rule are ignored.
    """
    from selfplay.rules.loader import load_game
    from selfplay.rules.perft import perft

    place = load_game(game).position(position)
    perft(place, 1)  # Any compiling is left out of the time.
    started = time.perf_counter()
    nodes = perft(place, depth)
    seconds = time.perf_counter() - started
    emit(as_json, {"nodes": nodes, "seconds": seconds}, f"{nodes:,} sequences in {seconds:.3f} s")
