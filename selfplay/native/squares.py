"""A set of squares in one 64-bit word, or in several."""

import functools
from collections.abc import Iterator
from typing import Self


class Squares(int):
    """A bitboard: bit n is set if square n is in the set.

    It has `& | ^ ~ << >>`, `len`, `in` and iteration from the lowest square, the same here as in compiled code.
    Unlike a compiled `int`, it is unsigned, so `>>` is a logical shift.
    """

    capacity = 64

    def __new__(cls, bits: int = 0) -> Self:
        return super().__new__(cls, int(bits) & (1 << cls.capacity) - 1)

    def __and__(self, other: int) -> Self:
        return type(self)(int(self) & int(other))

    def __or__(self, other: int) -> Self:
        return type(self)(int(self) | int(other))

    def __xor__(self, other: int) -> Self:
        return type(self)(int(self) ^ int(other))

    def __add__(self, other: int) -> Self:
        return type(self)(int(self) + int(other))

    def __sub__(self, other: int) -> Self:
        return type(self)(int(self) - int(other))

    def __mul__(self, other: int) -> Self:
        return type(self)(int(self) * int(other))

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> Self:
        return type(self)(~int(self))

    def __lshift__(self, places: int) -> Self:
        return type(self)(int(self) << places)

    def __rshift__(self, places: int) -> Self:
        return type(self)(int(self) >> places)

    def __len__(self) -> int:
        return self.bit_count()

    def __contains__(self, square: int) -> bool:
        return bool(int(self) >> square & 1)

    def __iter__(self) -> Iterator[int]:
        return (square for square in range(self.bit_length()) if square in self)

    def __repr__(self) -> str:
        return f"Squares({int(self):#018x})"


def squares_for(count: int) -> type[Squares]:
    """The narrowest type of set that holds so many squares. Past 64, one square's set is `Kind(1) << square`."""
    return Squares if count <= Squares.capacity else _wide_squares(count + -count % 64)


@functools.cache
def _wide_squares(capacity: int) -> type[Squares]:
    return type(f"Squares{capacity}", (Squares,), {"capacity": capacity, "__module__": __name__})


def is_squares(kind: object) -> bool:
    """Whether it is `Squares`, or a type from `squares_for`."""
    return isinstance(kind, type) and issubclass(kind, Squares)


def only(square: int) -> Squares:
    """The set of one square."""
    return Squares(1) << square


def several(squares: Squares) -> bool:
    """Whether the set has two squares or more."""
    return bool(squares & (squares - 1))
