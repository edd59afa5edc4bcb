"""How a fault in compiled code, or in compiling it, becomes an error that names the user's line.

A compiled function returns a status: 0, or 1 with an exception in its thread's Context. The first function from outside
this package that the exception passes through replaces the 1 with a number that stands for its own file and line.
"""

import ctypes
import functools
import logging
import mmap
import pickle
import threading
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from selfplay.storage.errors import SelfplayError

RAISED = 1
NUMBER = "\0"  # in a message, stands for the next of the Context's numbers
MAX_NUMBERS = 4
ARENA_BYTES = 64 << 20
_LINE_BITS = 16
_MAX_FAULTS = 40  # in one message
_files_by_tag: dict[int, str] = {}


class Remark(NamedTuple):
    """Something that the compiler has to say of a user's line."""

    sort: str  # "fault", "warning", or "allocation" with the name of the function as its text
    file: str
    line: int
    text: str


class Context(ctypes.Structure):
    """What each compiled function is passed besides its arguments. Each thread has one."""

    _fields_ = [
        ("exception", ctypes.POINTER(ctypes.c_void_p)),  # Numba's record: the address of a pickle, then its length
        ("numbers", ctypes.c_int64 * MAX_NUMBERS),
        ("top", ctypes.c_uint64),  # of the arena, where lists, sets and dicts are made
        ("end", ctypes.c_uint64),
        ("depth", ctypes.c_int64),  # of recursion
        ("cut_short", ctypes.c_int64),  # the place, as a status, where a number was too wide for its field
    ]


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.arena = mmap.mmap(-1, ARENA_BYTES, access=mmap.ACCESS_COPY)  # Its pages cost nothing until they are used.
        self.start = ctypes.addressof(ctypes.c_char.from_buffer(self.arena))
        self.context = Context(top=self.start, end=self.start + ARENA_BYTES)


_thread = _ThreadState()


def fresh_context() -> Context:
    """This thread's, with the whole arena free, whatever became of the last call."""
    context = _thread.context
    context.top = _thread.start
    context.depth = context.cut_short = 0
    return context


def _tag(file: str) -> int:
    return 1 + zlib.crc32(Path(file).name.encode(errors="replace")) % (2**15 - 1)


def status_for(file: str, line: int) -> int:
    return _tag(file) << _LINE_BITS | min(line, 2**_LINE_BITS - 1)


def _place(status: int) -> tuple[str | None, int]:
    return _files_by_tag.get(status >> _LINE_BITS), status & (2**_LINE_BITS - 1)


def remember_files(files: Iterable[str]) -> None:
    _files_by_tag.update((_tag(file), file) for file in files)


def located(remark: Remark) -> Remark:
    """A remark from the cache, with the path that its file has now."""
    return remark._replace(file=_files_by_tag.get(_tag(remark.file), remark.file))


def exception_from(status: int, context: Context) -> BaseException:
    """What to raise in Python for a compiled call that failed."""
    length = ctypes.cast(context.exception, ctypes.POINTER(ctypes.c_int32))[2]
    kind, arguments, _ = pickle.loads(ctypes.string_at(context.exception[0], length))
    for number in context.numbers:
        arguments = [word.replace(NUMBER, str(number), 1) if isinstance(word, str) else word for word in arguments]
    error: BaseException = (kind or RuntimeError)(*arguments)
    if status == RAISED:
        return error
    text = str(arguments[0]) if isinstance(error, KeyError) and arguments else str(error)
    return SelfplayError(": ".join(filter(None, (type(error).__name__, text))), *_place(status))


def raise_faults(remarks: Iterable[Remark]) -> None:
    """Raises one error for all the faults among them, a line for each."""
    errors = [SelfplayError(text, file, line) for sort, file, line, text in remarks if sort == "fault"]
    if errors:
        lines = [errors[0].cause, *map(str, errors[1:_MAX_FAULTS])]
        lines += [f"and {len(errors) - _MAX_FAULTS} more"] * (len(errors) > _MAX_FAULTS)
        raise SelfplayError("\n".join(lines), errors[0].path, errors[0].line)


@functools.cache
def warn(file: str | None, line: int, text: str) -> None:
    logging.getLogger("selfplay").warning("%s", SelfplayError(text, file, line))


def warn_of_cut(status: int) -> None:
    warn(*_place(status), "a number of more than 64 bits is stored, and only its low 64 are kept; use an array")
