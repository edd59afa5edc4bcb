"""The one form in which long work reports: a call of `progress(fraction, text)`."""

import inspect
import logging
from collections.abc import Callable
from typing import Any, NamedTuple

from selfplay.storage.errors import SelfplayError, quoted

Callback = Callable[..., object]
COMPILE_LOG = logging.getLogger("selfplay.compile")  # INFO as each compile starts, and DEBUG as it ends


class Status(NamedTuple):
    fraction: float  # of the work, from 0 to 1
    text: str


def reporter(progress: Callback | None, detailed: bool = False) -> Callable[..., Any]:
    """Gives a function of a fraction, a text and, if the work is `detailed`, its own object to report.

    A callback of one argument gets that object, or else a Status. One that could take either form gets the object if
    there is one.
    """
    if progress is None:
        return lambda *status: None
    takes_one, takes_two = _takes(progress, 1), _takes(progress, 2)
    if not (takes_one or takes_two):
        raise SelfplayError(f"progress must be a function of a fraction and a text, not {quoted(progress)}")

    def report(fraction: float, text: str, detail: Any = None) -> object:
        status = Status(min(max(fraction, 0.0), 1.0), text)
        if takes_two and not (detailed and takes_one):
            return progress(*status)
        return progress(detail if detailed else status)

    return report


def _takes(function: Callback, arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except TypeError:
        return False
    except ValueError:  # a built-in function that does not say, such as print
        pass
    return True
