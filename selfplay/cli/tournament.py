"""`selfplay tournament`."""

from typing import Annotated

from typer import Argument, Option

from selfplay.cli import options
from selfplay.cli.match import OpeningPlies, PgnFile, RandomMoves, RecordsFile
from selfplay.cli.output import emit, progress_bar
from selfplay.cli.stopping import advise_resuming
from selfplay.storage.errors import SelfplayError, quoted

_OWN = "The Nth player's own limit or option, such as 2:depth=3. Repeatable."


def command(
    players: Annotated[
        list[str], Argument(metavar="PLAYER...", help="Each a MODEL, random, uci:COMMAND or gtp:COMMAND.")
    ],
    games: Annotated[int, Option(help="For each pair of players.")] = 100,
    depth: options.Depth = None,
    nodes: options.Nodes = None,
    movetime: options.Movetime = None,
    tc: options.TimeControl = None,
    plain: options.Plain = False,
    own: Annotated[list[str] | None, Option(metavar="N:NAME=VALUE", help=_OWN)] = None,
    game: Annotated[str | None, Option(help="The game, if no player implies it.")] = None,
    book: options.BookFile = None,
    opening_plies: OpeningPlies = None,
    random_moves: RandomMoves = 0.0,
    plot: Annotated[
        str | None,
        Option("--plot", "--out", metavar="FILE", help="Draw the ratings and cross table: .png, .svg or .pdf."),
    ] = None,
    pgn: PgnFile = None,
    records: RecordsFile = None,
    seed: options.Seed = 0,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    trust: options.Trust = None,
    as_json: options.AsJson = False,
) -> None:
    """Play every player against every other, and rate them all together, with the first at 0 Elo.

    The same command again resumes a stopped tournament.
    """
    given = options.arguments(locals())
    given["own"] = _own_settings(own or [], len(players))
    advise_resuming()
    from selfplay.api.matches import tournament

    with progress_bar() as show:
        result = tournament(given.pop("players"), **given, progress=show)
    emit(as_json, result.to_json(), str(result))


def _own_settings(texts: list[str], count: int) -> list[dict[str, str]]:
    settings: dict[str, list[str]] = {str(number): [] for number in range(1, count + 1)}
    for text in texts:
        number, _, setting = text.partition(":")
        if number.strip() not in settings:
            raise SelfplayError(f"--own needs a player's number from 1 to {count}, as in 2:depth=3, not {quoted(text)}")
        settings[number.strip()].append(setting)
    return [options.settings_from(each) for each in settings.values()]
