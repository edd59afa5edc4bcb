"""`selfplay uci`."""

import sys
from collections.abc import Iterator

from selfplay.cli.options import ModelName, Trust
from selfplay.storage.limits import MAX_LINE_CHARACTERS


def command(model: ModelName = "chess/learned", trust: Trust = None) -> None:
    """Be a chess engine for any GUI. For one that takes only a path, use `selfplay-uci`."""
    import importlib

    from selfplay.protocols.uci import UciServer, load_uci_model

    load_uci_model(model)  # A bad one is an error at once, with an exit code.
    version = importlib.import_module("selfplay").__version__
    UciServer(model, version, lambda line: print(line, flush=True)).serve(input_lines())


def input_lines() -> Iterator[str]:
    """Standard input. A line that is over the limit is cut short just past it, for the server to refuse."""
    is_rest = False
    while line := sys.stdin.readline(MAX_LINE_CHARACTERS + 1):
        if not is_rest:
            yield line.lstrip("\ufeff")
        is_rest = not line.endswith("\n")
