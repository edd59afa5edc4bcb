"""Intrinsics: functions whose machine code is written by hand, in compiler/primitives.py.

Those with a body here may also be called from Python, to build tables.
"""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from selfplay.native.squares import Squares
from selfplay.native.structs import Span, Struct

F = TypeVar("F", bound=Callable[..., Any])
S = TypeVar("S", bound=Struct)


def primitive(module: str) -> Callable[[F], F]:
    """Marks a function whose machine code comes from the function of the same name in `module`."""

    def mark(function: F) -> F:
        function.__dict__["lowered_in"] = module
        return function

    return mark


def inline(function: F) -> F:
    """Has the function's body copied into each caller, however long it is."""
    function.__dict__["always_inline"] = True
    return function


def compiled_only() -> NoReturn:
    raise RuntimeError("this function exists only in compiled code")


_primitive = primitive("selfplay.native.compiler.primitives")


@_primitive
def lowest(squares: Squares) -> int:
    """The lowest square of a set; 64, or a wider set's capacity, if it is empty."""
    return next(iter(squares), squares.capacity)


@_primitive
def highest(squares: Squares) -> int:
    """The highest square of a set; -1 if it is empty."""
    return squares.bit_length() - 1


@_primitive
def flip(squares: Squares) -> Squares:
    """A set on an 8×8 board, turned upside down."""
    return Squares(int.from_bytes(squares.to_bytes(8, "little"), "big"))


@_primitive
def extract_bits(bits: Squares, mask: Squares) -> Squares:
    """The bits that `mask` selects, packed at the low end (PEXT). It compiles only if `machine.has_fast_pext()`."""
    return Squares(sum((square in bits) << place for place, square in enumerate(mask)))


@_primitive
def deposit_bits(bits: Squares, mask: Squares) -> Squares:
    """The low bits, spread over the squares of `mask` (PDEP). It compiles only if `machine.has_fast_pext()`."""
    return Squares(sum((place in bits) << square for place, square in enumerate(mask)))


@_primitive
def local(kind: type[S]) -> S:
    """A zeroed Struct that lasts until the calling function returns."""
    return kind()


@_primitive
def view_as(kind: type[S], struct: Struct) -> S:
    """An unchecked cast to another type of Struct."""
    compiled_only()


@_primitive
def struct_at(kind: type[S], memory: Span[int], offset: int) -> S:
    """The Struct that starts `offset` bytes into a Span of bytes."""
    compiled_only()


@_primitive
def words_of(struct: Struct) -> Span[int]:
    """A Struct's memory as 64-bit words."""
    compiled_only()


@_primitive
def copy(target: S, source: S) -> None:
    """Makes one Struct equal to another, which it does not overlap."""
    compiled_only()


@_primitive
def clear(target: Struct | Span[Any]) -> None:
    """Sets every byte to zero."""
    compiled_only()


@_primitive
def prefetch(target: Struct | Span[Any]) -> None:
    """Starts to bring a Struct, or the start of a Span, into the processor's cache."""
    compiled_only()


@_primitive
def is_raised(flag: Span[int]) -> bool:
    """Whether the first of some 64-bit words is non-zero. Unlike a plain read, it sees another thread's write."""
    compiled_only()


@_primitive
def float_bits(value: float) -> int:
    """The bits of the nearest 32-bit float, as a signed number."""
    compiled_only()


@_primitive
def float_from_bits(bits: int) -> float:
    compiled_only()


@_primitive
def seconds_now() -> float:
    """A steady clock's reading, in seconds from an arbitrary start."""
    compiled_only()
