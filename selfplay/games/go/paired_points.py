"""Sets of points on the 9×9 board, as a pair of words: rows 1 to 7 in the first, rows 8 and 9 in the second.

Stored runs depend on this layout. wide_points.py has the same names for the other sizes.
"""

from collections.abc import Iterable

from selfplay.native.primitives import lowest
from selfplay.native.random import mix
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Span

Word = Squares
Points = tuple[Word, Word]

WORDS = 2  # in a set
WIDTH = 9
SPLIT = 63  # the first point of the second word
_LAST_ROW = SPLIT - WIDTH  # of the first word


def points_of(numbers: Iterable[int]) -> Points:
    """For Python only."""
    bits = sum(1 << point for point in set(numbers))
    return Squares(bits & 2**SPLIT - 1), Squares(bits >> SPLIT)


def stored_words(numbers: Iterable[int]) -> list[Word]:
    """For Python only."""
    return list(points_of(numbers))


def stored_bits(words: Span[Word], nth: int) -> int:
    """The nth set of an array, with bit n for point n. For Python only."""
    return int(words[2 * nth]) | int(words[2 * nth + 1]) << SPLIT


def load(words: Span[Word], nth: int) -> Points:
    """The nth set of those that are kept in an array."""
    return words[2 * nth], words[2 * nth + 1]


def store(words: Span[Word], nth: int, points: Points) -> None:
    words[2 * nth], words[2 * nth + 1] = points


def single(point: int) -> Points:
    return (only(point), Squares(0)) if point < SPLIT else (Squares(0), only(point - SPLIT))


def both(first: Points, second: Points) -> Points:
    return first[0] & second[0], first[1] & second[1]


def either(first: Points, second: Points) -> Points:
    return first[0] | second[0], first[1] | second[1]


def without(first: Points, second: Points) -> Points:
    return first[0] & ~second[0], first[1] & ~second[1]


def any_of(points: Points) -> bool:
    return bool(points[0] | points[1])


def count(points: Points) -> int:
    return len(points[0]) + len(points[1])


def first_of(points: Points) -> int:
    """The lowest point of a set that is not empty."""
    return lowest(points[0]) if points[0] else SPLIT + lowest(points[1])


def row_of(points: Points, row: int) -> Squares:
    """The columns in which a row has points of the set."""
    first = WIDTH * row
    return (points[0] >> first if first < SPLIT else points[1] >> first - SPLIT) & 0b111_111_111


def shifted_east(points: Points) -> Points:
    """Like the other three shifts, it leaves its caller to drop what has gone over the edge."""
    return points[0] << 1, points[1] << 1


def shifted_west(points: Points) -> Points:
    return points[0] >> 1, points[1] >> 1


def shifted_north(points: Points) -> Points:
    return points[0] << WIDTH, points[1] << WIDTH | points[0] >> _LAST_ROW


def shifted_south(points: Points) -> Points:
    return points[0] >> WIDTH | points[1] << _LAST_ROW, points[1] >> WIDTH


def hash_stones(black: Points, white: Points) -> int:
    return mix(mix(mix(int(black[0])) ^ int(white[0])) ^ int(black[1] << 32 | white[1]))
