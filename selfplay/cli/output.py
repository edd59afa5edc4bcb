"""What the commands print. Results go to standard output; progress and errors go to standard error."""

import json
import logging
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

_SECONDS_BETWEEN_LINES = 5.0  # of progress, when it goes to a file or a pipe
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")  # and those that reorder text


def escaped(text: str) -> str:
    """With control characters spelled out, since a terminal would obey those in a user's label or file name."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def tell(text: str) -> None:
    """A line of progress."""
    print(escaped(text), file=sys.stderr, flush=True)


def emit(as_json: bool, document: Mapping[str, Any], text: str) -> None:
    """A command's result, for a program or for a person."""
    print(json.dumps(document, allow_nan=False) if as_json else escaped(text))


def columns(rows: Sequence[Sequence[str]]) -> str:
    """A table, with the first column set left and the others right."""
    rows = [[escaped(cell).replace("\n", r"\n") for cell in row] for row in rows]
    widths = [max(len(cell) for cell in column) for column in zip(*rows)]
    lines = ("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows)
    return "\n".join(line.rstrip() for line in lines)


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def show_library_messages() -> None:
    """Such as that something is being compiled."""
    log = logging.getLogger("selfplay")
    log.handlers = [_Teller()]
    log.propagate = False
    log.setLevel(logging.INFO)


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """Gives a function of the fraction done and a description: a live bar on a terminal, else a line now and then."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def now_and_then(fraction: float, text: str) -> None:
            nonlocal last
            if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
                last = time.monotonic()
                tell(f"{fraction:4.0%}  {text}")

        yield now_and_then
        return

    from rich import progress
    from rich.console import Console

    parts = (
        progress.BarColumn(24),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(*parts, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=1)
        yield lambda fraction, text: bar.update(task, completed=fraction, description=escaped(text))
