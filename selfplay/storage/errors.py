"""The errors that a user can mend. The command line prints them without a traceback and exits with 2."""

import difflib
from collections.abc import Iterable
from os import PathLike


class SelfplayError(ValueError):
    """Bad input, with the file and line it came from where there is one."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = [str(self.path)] * (self.path is not None) + [f"line {self.line}"] * (self.line is not None)
        return f"{', '.join(place)}: {self.cause}" if place else self.cause


def quoted(text: object, width: int = 90) -> str:
    """A user's text as it may safely appear in a message: escaped, and cut short if long."""
    shown = repr(text)
    return shown if len(shown) <= width else shown[: width - 3] + "..."


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Says that there is no `kind` called `name`, and what there is instead."""
    names = list(known)
    message = f"unknown {kind} {quoted(name)}"
    if len(names) <= 14:
        return f"{message}; choose from {', '.join(names)}" if names else message
    close = difflib.get_close_matches(name[:200], names[:20_000], n=1)
    return f"{message}; did you mean {close[0]!r}?" if close else message
