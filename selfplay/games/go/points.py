"""Sets of points on the 9×9 board, as a pair of words: rows 1 to 7 in the first, rows 8 and 9 in the second.

Points are numbered along the rows, from 0 for a1 to 80 for j9.
"""

from collections.abc import Iterable

from selfplay.native.primitives import inline, lowest
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Span

Points = tuple[Squares, Squares]

WIDTH = 9
SIZE = WIDTH * WIDTH
SPLIT = 63  # the first point of the second word
_LAST_ROW = SPLIT - WIDTH  # of the first word


def points_of(numbers: Iterable[int]) -> Points:
    """For Python only."""
    bits = sum(1 << point for point in set(numbers))
    return Squares(bits & 2**SPLIT - 1), Squares(bits >> SPLIT)


NOWHERE = points_of(())
EVERYWHERE = points_of(range(SIZE))
EDGE = points_of(point for point in range(SIZE) if {point // WIDTH, point % WIDTH} & {0, WIDTH - 1})
_NOT_WEST = points_of(point for point in range(SIZE) if point % WIDTH != 0)
_NOT_EAST = points_of(point for point in range(SIZE) if point % WIDTH != WIDTH - 1)


def load(words: Span[Squares], nth: int) -> Points:
    """The nth set of those that are kept in an array."""
    return words[2 * nth], words[2 * nth + 1]


def store(words: Span[Squares], nth: int, points: Points) -> None:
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


def meet(first: Points, second: Points) -> bool:
    return any_of(both(first, second))


def count(points: Points) -> int:
    return len(points[0]) + len(points[1])


def first_of(points: Points) -> int:
    """The lowest point of a set that is not empty."""
    return lowest(points[0]) if points[0] else SPLIT + lowest(points[1])


def row_of(points: Points, row: int) -> Squares:
    """The columns in which a row has points of the set."""
    first = WIDTH * row
    return (points[0] >> first if first < SPLIT else points[1] >> first - SPLIT) & 0b111_111_111


def east(points: Points) -> Points:
    return both((points[0] << 1, points[1] << 1), _NOT_WEST)


def west(points: Points) -> Points:
    return both((points[0] >> 1, points[1] >> 1), _NOT_EAST)


def north(points: Points) -> Points:
    return both((points[0] << WIDTH, points[1] << WIDTH | points[0] >> _LAST_ROW), EVERYWHERE)


def south(points: Points) -> Points:
    return both((points[0] >> WIDTH | points[1] << _LAST_ROW, points[1] >> WIDTH), EVERYWHERE)


@inline
def neighbours(points: Points) -> Points:
    return either(either(east(points), west(points)), either(north(points), south(points)))


@inline
def in_two(a: Points, b: Points, c: Points, d: Points) -> Points:
    """The points that are in at least two of four sets."""
    return either(either(both(a, b), both(c, d)), both(either(a, b), either(c, d)))


@inline
def flood(seeds: Points, allowed: Points) -> Points:
    """The seeds, and all that they reach by steps onto allowed points."""
    reached = fresh = seeds
    while any_of(fresh):
        fresh = without(both(neighbours(fresh), allowed), reached)
        reached = either(reached, fresh)
    return reached


def false_eyes(enemies: Points) -> Points:
    """Where an eye would be false: the points with two enemy stones on their diagonals, or one at the edge."""
    a = north(east(enemies))
    b = north(west(enemies))
    c = south(east(enemies))
    d = south(west(enemies))
    return either(in_two(a, b, c, d), both(either(either(a, b), either(c, d)), EDGE))
