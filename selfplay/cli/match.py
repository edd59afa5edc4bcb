"""`selfplay match`."""

from typing import Annotated

from typer import Argument, Option

from selfplay.cli import options
from selfplay.cli.output import emit, progress_bar
from selfplay.cli.stopping import advise_resuming

_GAMES = "By default 200; up to 1,000 if it takes that for ±100 Elo; or up to 20,000 with --sprt."
_OWN = "own limit or option, such as depth=2, without=null_move or Hash=64. Repeatable."

OpeningPlies = Annotated[int | None, Option(help="Random moves that start each game. None with a book.")]
RandomMoves = Annotated[float, Option(metavar="SHARE", help="The share of all moves made at random.")]
PgnFile = Annotated[str | None, Option("--pgn", "--pbn", metavar="FILE", help="Write the games here: PGN or PBN.")]
RecordsFile = Annotated[str | None, Option(metavar="FILE", help="Write any game's records here, as JSON lines.")]


def command(
    player: Annotated[str, Argument(help="A MODEL, random, uci:COMMAND or gtp:COMMAND.")],
    opponent: Annotated[str, Argument(help="The same.")],
    games: Annotated[int | None, Option(help=_GAMES)] = None,
    depth: options.Depth = None,
    nodes: options.Nodes = None,
    movetime: options.Movetime = None,
    tc: options.TimeControl = None,
    plain: options.Plain = False,
    first: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help=f"The first player's {_OWN}")] = None,
    second: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help=f"The second player's {_OWN}")] = None,
    game: Annotated[str | None, Option(help="The game, if neither player implies it.")] = None,
    book: options.BookFile = None,
    opening_plies: OpeningPlies = None,
    random_moves: RandomMoves = 0.0,
    sprt: Annotated[
        tuple[float, float] | None, Option(metavar="ELO0 ELO1", help="Stop once it is clear which of these Elo holds.")
    ] = None,
    pgn: PgnFile = None,
    records: RecordsFile = None,
    seed: options.Seed = 0,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    trust: options.Trust = None,
    as_json: options.AsJson = False,
) -> None:
    """Play two players against each other, and give the first one's Elo with its 95% interval.

    Each opening is played with the first player in every seat. The same command again resumes a stopped match.
    """
    given = options.arguments(locals())
    given |= {"first": options.settings_from(first), "second": options.settings_from(second)}
    advise_resuming()
    from selfplay.api.matches import match

    with progress_bar() as show:
        result = match(**given, progress=show)
    emit(as_json, result.to_json(), str(result))
