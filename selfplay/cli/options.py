"""Arguments and options that several commands share."""

from typing import Annotated, Any

from typer import Argument, Option

from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.sources import named_source

_LIMIT = "Limit of a search"


def _name_files(paths: list[str] | None) -> list[str] | None:
    for path in paths or ():
        named_source(path)
    return paths


GameName = Annotated[str, Argument(metavar="GAME", help="A built-in game, such as chess, or your own .py file.")]
ModelName = Annotated[
    str, Argument(metavar="MODEL", help="A model file, a run's folder, or GAME/learned, GAME/textbook or GAME/zero.")
]
PositionText = Annotated[str | None, Option("--position", help="The position, as FEN in chess. By default the start.")]
Features = Annotated[
    str | None, Option("--features", metavar="A,B", help="Feature groups: built-in names or .py files.")
]
BookFile = Annotated[
    str | None, Option("--book", metavar="FILE", help="Opening positions: EPD or PGN in chess, PBN in bridge.")
]
Depth = Annotated[int | None, Option("--depth", help="Plies to search.", rich_help_panel=_LIMIT)]
Nodes = Annotated[int | None, Option("--nodes", help="The most nodes for a move.", rich_help_panel=_LIMIT)]
Movetime = Annotated[float | None, Option("--movetime", help="Milliseconds for a move.", rich_help_panel=_LIMIT)]
TimeControl = Annotated[str | None, Option("--tc", help="A clock in seconds, such as 10+0.1.", rich_help_panel=_LIMIT)]
Plain = Annotated[bool, Option("--plain", help="The textbook search: exactly minimax's value.", rich_help_panel=_LIMIT)]
Results = Annotated[
    str,
    Option("--results", metavar="white|mover", help="Whose result a labelled position has: White's or the mover's."),
]
Seed = Annotated[int, Option("--seed", help="The same seed gives the same games.")]
WorkerCount = Annotated[int | None, Option("--workers", help="Cores to use. By default all.")]
Cluster = Annotated[
    str | None, Option("--cluster", metavar="ADDRESS", help="Play the games on this Dask scheduler's workers.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Trust = Annotated[
    list[str] | None,
    Option(
        "--trust", metavar="FILE.py", help="Let a model run this file of its own. Repeatable.", callback=_name_files
    ),
]


def arguments(given: dict[str, Any]) -> dict[str, Any]:
    """For a command's Python twin, which has the same parameters: its `locals()` on entry, less the shared flags."""
    return {name: value for name, value in given.items() if name not in ("trust", "as_json")}


def settings_from(pairs: list[str] | None) -> dict[str, str]:
    """From repeated NAME=VALUE options."""
    for pair in pairs or ():
        if "=" not in pair:
            raise SelfplayError(f"a setting must be NAME=VALUE, such as depth=3, not {quoted(pair)}")
    return {name.strip(): value.strip() for name, _, value in (pair.partition("=") for pair in pairs or ())}
