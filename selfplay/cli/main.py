"""The `selfplay` command. Each subcommand is the `command` of a module here, which imports what it needs when run."""

import importlib
import io
import keyword
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from selfplay.cli.output import show_library_messages, tell
from selfplay.cli.stopping import stopping_on_signals
from selfplay.storage.errors import SelfplayError

BAD_INPUT = 2

# By the heading under which --help lists them. A name that Python reserves has a module with an underscore after it.
COMMANDS = {
    "Learn": ("train", "fit", "discover", "tune"),
    "Bring your own": ("check", "ablate", "try", "import", "export"),
    "Play and measure": (
        "play",
        "match",
        "tournament",
        "balance",
        "exploit",
        "analyse",
        "perft",
        "bench",
        "uci",
        "gtp",
    ),
    "Look": ("report", "show", "plot", "tree"),
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"selfplay {importlib.import_module('selfplay').__version__}")
        raise typer.Exit


def _top(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Learn a game's evaluation function by self-play. Start with: selfplay train chess --out runs/first"""


def application() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown"
    )
    app.callback()(_top)
    for heading, names in COMMANDS.items():
        for name in names:
            module = importlib.import_module(f"selfplay.cli.{name}{'_' * keyword.iskeyword(name)}")
            app.command(name, rich_help_panel=heading)(module.command)
    return app


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            with suppress(io.UnsupportedOperation):
                stream.reconfigure(errors="replace")
    show_library_messages()
    try:
        with stopping_on_signals():
            application()(arguments, prog_name="selfplay")
    except SelfplayError as error:
        tell(f"Error: {error}")
    except MemoryError:
        tell("Error: there is not enough memory; try a smaller hash, window or number of workers")
    except OSError as error:
        tell(f"Error: {error}")
    sys.exit(BAD_INPUT)


def uci_launcher() -> NoReturn:
    """`selfplay-uci`, for a GUI that takes only a path. SELFPLAY_MODEL, or the Model option, chooses the model."""
    main(["uci", os.environ.get("SELFPLAY_MODEL", "chess/learned")])
