"""What the commands print. Results go to standard output; progress and errors go to standard error."""

import json
import logging
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from selfplay.storage.progress import COMPILE_LOG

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


class _CompileTeller(logging.Handler):
    """Shows what is being compiled in the progress bar or, in a file or a pipe, says once that something is."""

    def __init__(self) -> None:
        super().__init__()
        self._has_told = False
        self._open_bars: list[ExitStack] = []

    def emit(self, record: logging.LogRecord) -> None:
        if not sys.stderr.isatty():
            if not self._has_told:
                tell("Compiling (once; the result is cached)")
            self._has_told = True
        elif record.levelno == logging.INFO:
            self._open_bars.append(ExitStack())
            self._open_bars[-1].enter_context(_BAR.opened())(None, record.getMessage())
        else:
            self._open_bars.pop().close()


def show_library_messages() -> None:
    """Such as warnings, and that something is being compiled."""
    log = logging.getLogger("selfplay")
    log.handlers = [_Teller()]
    log.setLevel(logging.INFO)
    COMPILE_LOG.handlers = [_CompileTeller()]
    COMPILE_LOG.setLevel(logging.DEBUG)
    log.propagate = COMPILE_LOG.propagate = False


class _LiveBar:
    """The terminal's one progress bar, which stays for as long as anyone has it open."""

    def __init__(self) -> None:
        self._users = 0
        self._lock = threading.Lock()

    @contextmanager
    def opened(self) -> Iterator[Callable[[float | None, str], None]]:
        with self._lock:
            if not self._users:
                self._start()
            self._users += 1
        try:
            yield self._show
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._bar.stop()

    def _start(self) -> None:
        from rich import progress
        from rich.console import Console

        text = progress.TextColumn("{task.description}", markup=False)
        parts = progress.BarColumn(24), progress.TaskProgressColumn(), text
        self._bar = progress.Progress(*parts, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._task = self._bar.add_task("starting", total=None)  # It pulses until it is given a fraction.
        self._bar.start()

    def _show(self, fraction: float | None, text: str) -> None:
        self._bar.update(
            self._task, total=None if fraction is None else 1, completed=fraction, description=escaped(text)
        )


_BAR = _LiveBar()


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

    with _BAR.opened() as show:
        yield show
