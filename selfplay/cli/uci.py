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
    """Standard input, less any line that is over the limit."""
    is_overlong = False
    while line := sys.stdin.readline(MAX_LINE_CHARACTERS):
        was_overlong = is_overlong
        is_overlong = len(line) == MAX_LINE_CHARACTERS and not line.endswith("\n")
        if not (was_overlong or is_overlong):
            yield line.lstrip("\ufeff")
