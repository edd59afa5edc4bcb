"""What the runtime library asks of the compiler, which has their code in intrinsics.py.

Those with a body also run as plain Python, which is how constant sets and dicts are laid out.
"""

import enum
import zlib
from typing import Any, NoReturn

from selfplay.native.primitives import compiled_only
from selfplay.native.squares import Squares


def present(value: Any) -> Any:
    """The value, which is not None, with a type that says so."""
    return value


def constant_hash(value: Any) -> Squares:
    """Of a text, an enum or a function. Unlike Python's, it is the same in every process."""
    name = value if isinstance(value, str) else value.name if isinstance(value, enum.Enum) else ""
    return Squares(zlib.crc32(name.encode(errors="replace")))


def is_dataclass(value: Any) -> bool:
    return hasattr(value, "__dataclass_fields__")


def is_given(argument: Any) -> bool:
    """Whether it is not `...`, the default."""
    compiled_only()


def fixed_tuple(value: Any) -> bool:
    """Whether it is a tuple whose length is known while compiling."""
    compiled_only()


def map_tuple(function: Any, items: Any, *more: Any) -> Any:
    """The tuple of `function(item, *more)` for the items of a fixed tuple."""
    compiled_only()


def checked_index(index: Any, length: int) -> int:
    """The index counted from the start. Raises IndexError."""
    compiled_only()


def replace(record: Any, **changes: Any) -> Any:
    compiled_only()


def narrowed(number: int) -> int:
    """Its low 64 bits, with a sign."""
    compiled_only()


def bit_count(number: Any) -> int:
    compiled_only()


def bit_length(number: Any) -> int:
    compiled_only()


def refuse(cause: str, *values: Any) -> NoReturn:
    """Is a fault in the user's line. Each `{}` in the cause stands for the type of a value."""
    compiled_only()
