"""A set of squares in one 64-bit word."""

from collections.abc import Iterator

_ALL = 2**64 - 1


class Squares(int):
    """A bitboard: bit n is set if square n is in the set.

    It has `& | ^ ~ << >>`, `len`, `in` and iteration from the lowest square, the same here as in compiled code.
    Unlike a compiled `int`, it is unsigned, so `>>` is a logical shift.
    """

    def __new__(cls, bits: int = 0) -> "Squares":
        return super().__new__(cls, int(bits) & _ALL)

    def __and__(self, other: int) -> "Squares":
        return Squares(int(self) & int(other))

    def __or__(self, other: int) -> "Squares":
        return Squares(int(self) | int(other))

    def __xor__(self, other: int) -> "Squares":
        return Squares(int(self) ^ int(other))

    def __add__(self, other: int) -> "Squares":
        return Squares(int(self) + int(other))

    def __sub__(self, other: int) -> "Squares":
        return Squares(int(self) - int(other))

    def __mul__(self, other: int) -> "Squares":
        return Squares(int(self) * int(other))

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __invert__(self) -> "Squares":
        return Squares(~int(self))

    def __lshift__(self, places: int) -> "Squares":
        return Squares(int(self) << places)

    def __rshift__(self, places: int) -> "Squares":
        return Squares(int(self) >> places)

    def __len__(self) -> int:
        return self.bit_count()

    def __contains__(self, square: int) -> bool:
        return bool(int(self) >> square & 1)

    def __iter__(self) -> Iterator[int]:
        return (square for square in range(64) if square in self)

    def __repr__(self) -> str:
        return f"Squares({int(self):#018x})"


def only(square: int) -> Squares:
    """The set of one square."""
    return Squares(1) << square


def several(squares: Squares) -> bool:
    """Whether the set has two squares or more."""
    return bool(squares & (squares - 1))
