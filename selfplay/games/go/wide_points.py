"""Sets of points on a board of any size, as one wide bitboard. It has the names of paired_points.py."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from selfplay.native.primitives import lowest
from selfplay.native.random import mix
from selfplay.native.squares import Squares, squares_for
from selfplay.native.structs import Span, number_from

from . import WIDTH

if TYPE_CHECKING:
    Points = Squares
else:
    Points = squares_for(WIDTH * WIDTH)
Word = Points

WORDS = 1
_CAPACITY = Points.capacity


def points_of(numbers: Iterable[int]) -> Points:
    return Points(sum(1 << point for point in set(numbers)))


def stored_words(numbers: Iterable[int]) -> list[Word]:
    return [points_of(numbers)]


def stored_bits(words: Span[Word], nth: int) -> int:
    return int(number_from(Word, words[nth]))


def load(words: Span[Word], nth: int) -> Points:
    return words[nth]


def store(words: Span[Word], nth: int, points: Points) -> None:
    words[nth] = points


def single(point: int) -> Points:
    return Points(1) << point


def both(first: Points, second: Points) -> Points:
    return first & second


def either(first: Points, second: Points) -> Points:
    return first | second


def without(first: Points, second: Points) -> Points:
    return first & ~second


def any_of(points: Points) -> bool:
    return bool(points)


def count(points: Points) -> int:
    return len(points)


def first_of(points: Points) -> int:
    return lowest(points)


def row_of(points: Points, row: int) -> Squares:
    return Squares(points >> WIDTH * row) & (1 << WIDTH) - 1


def shifted_east(points: Points) -> Points:
    return points << 1


def shifted_west(points: Points) -> Points:
    return points >> 1


def shifted_north(points: Points) -> Points:
    return points << WIDTH


def shifted_south(points: Points) -> Points:
    return points >> WIDTH


def hash_stones(black: Points, white: Points) -> int:
    key = 0
    for first in range(0, _CAPACITY, 64):
        key = mix(mix(key ^ int(Squares(black >> first))) ^ int(Squares(white >> first)))
    return key
