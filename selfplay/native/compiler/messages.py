"""Turns Numba's error into the user's line and one sentence."""

import re
import traceback
from collections.abc import Iterator
from typing import Any

from selfplay.storage.errors import SelfplayError

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'File "[^"]*", line (\d+)|Raised from .* \((\d+)\)')
_NOISE = ("Failed in ", "During:", "Internal error")
_ALLOCATES = "lists, strings, dictionaries, sets and new arrays cannot be made in compiled code; use numbers and loops"
_ONLY_ADDING = "a term can only be added to or taken from: write += or -=, not ="
_REWORDINGS = [
    (r"NRT required|Only accept returning of array|reflected list|list\(|DictType|set\(", _ALLOCATES),
    (r"yield in a closure", "a generator expression cannot be compiled; write a for loop"),
    (r"STORE_GLOBAL", "a global variable cannot be changed in compiled code"),
    (r"IMPORT_NAME", "an import belongs at the top of the file"),
    (r"context manager", "a with statement cannot be compiled"),
    (r"NameError: name '(\w+)' is not defined", r"name '\1' is not defined"),
    (r"Untyped global name 'print'", "compiled code cannot print; `selfplay check` shows what a feature counts"),
    (r"global name 'bin'|attribute '(bit_)?count' of type Squares", "count a set of squares with len(squares)"),
    (r"Untyped global name '(\w+)'", r"'\1' cannot be used in compiled code; use numbers, tuples or lists of numbers"),
    (r"Cannot cast .* to term|>>> (static_)?setitem\((term|table)|>>> (add|sub|imul)\(term", _ONLY_ADDING),
    (r">>> i(?:add|sub)\(term, Squares\)", "a set of squares is not a number: add len(squares) or bool(squares)"),
    (r">>> i(?:add|sub)\(term, (\w+)\)", r"a term counts numbers, not \1"),
    (r">>> i(?:add|sub)\(table", "this term is a table: say which entry, as in f.name[index] += 1"),
    (r">>> getitem\(term,", "this term is a single count, and takes no further index"),
    (r">>> getitem\(table, (.*)\)", r"a table takes a whole number for each of its axes, not \1"),
    (r">>> \w+\((.*, )?term\b", "a term cannot be read; keep the count in a variable of your own"),
    (r">>> (?:lt|le|gt|ge)\((.*, )?Squares", "sets of squares cannot be compared so; compare len(squares)"),
    (r">>> len\(int|getiter with parameters \(int", "this is a number, not a set of squares; only(square) is a set"),
    (r">>> (\w+)\((.*)\)", r"\1 is not possible for (\2)"),
    (r"Cannot unify (.*) and (.*) for '(\w+)", r"\3 is given both \1 and \2"),
]


def short_error(error: Exception, function: Any) -> SelfplayError:
    """Why a user's function did not compile."""
    if isinstance(error, SelfplayError):
        return error
    text = re.sub(r"Literal\[(\w+)\]\([^)]*\)", r"\1", _COLOUR.sub("", str(error)))
    return SelfplayError(f"cannot compile this: {_cause(text)}", function.__code__.co_filename, _line(error, function))


def _cause(text: str) -> str:
    for pattern, wording in _REWORDINGS:
        if found := re.search(pattern, text):
            return found.expand(wording)
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith(_NOISE)]
    return lines[0][:200] if lines else "it is not plain arithmetic"


def _line(error: Exception, function: Any) -> int:
    code = function.__code__
    own_lines = {line for _, _, line in code.co_lines()}
    named = [int(first or second) for first, second in _PLACE.findall(str(error))]
    candidates = [*_lines_being_lowered(error), getattr(getattr(error, "loc", None), "line", None), *named]
    return next((line for line in candidates if line and line in own_lines), int(code.co_firstlineno))


def _lines_being_lowered(error: Exception) -> Iterator[int]:
    """An error that arises while machine code is being made has no place, but the stack still knows it."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_name == "lower_block":
            yield frame.f_locals["self"].loc.line
