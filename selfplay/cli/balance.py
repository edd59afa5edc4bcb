"""`selfplay balance`."""

from typing import Annotated

from typer import Argument, Option

from selfplay.cli import options
from selfplay.cli.output import columns, emit, progress_bar
from selfplay.cli.stopping import advise_resuming


def command(
    games: Annotated[list[str], Argument(metavar="GAME...", help="Such as atomic, variants.ini:NAME or go:size=7.")],
    minutes: Annotated[float, Option(help="The budget, for all the games together.")] = 10.0,
    out: Annotated[str | None, Option(metavar="DIR", help="The folder. By default one under balance/.")] = None,
    nodes: Annotated[
        int | None, Option(help="Nodes a move at the strongest level. By default, as time allows.")
    ] = None,
    seed: options.Seed = 0,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    trust: options.Trust = None,
    as_json: options.AsJson = False,
) -> None:
    """Find what a game's pieces are worth, and whether it is fair.

    Learns each game, plays it at three strengths, and writes a page. Given several, it says which differences are real.
    """
    given = options.arguments(locals())
    from selfplay.api.balances import balance
    from selfplay.reports import balance_tables as tables

    advise_resuming()
    with progress_bar() as show:
        result = balance(*given.pop("games"), **given, progress=show)
    names = [game.name for game in result.games]
    parts = [columns(tables.levels_table(names, [game.strongest for game in result.games]))]
    for game in result.games:
        if game.piece_values:
            title = f"Piece values of {game.name}, in {tables.unit_text(game)}, at {game.valued.limit}:"
            parts.append(f"{title}\n{columns(tables.pieces_table(game))}")
        parts += [f"{game.name}: {flag}" for flag in game.flags]
    parts += [columns(tables.differences_table(result.differences))] * bool(result.differences)
    emit(as_json, result.to_json(), "\n\n".join([*parts, f"Brackets hold 95% intervals. Page: {result.page}"]))
