"""Sets of points, which are numbered along the rows from 0 for a1."""

from typing import TYPE_CHECKING, TypeAlias

from selfplay.native.primitives import inline

from . import WIDTH

if TYPE_CHECKING or WIDTH == 9:
    from . import paired_points as layout
else:
    from . import wide_points as layout

Points: TypeAlias = layout.Points
Word: TypeAlias = layout.Word
WORDS = layout.WORDS
any_of = layout.any_of
both = layout.both
count = layout.count
either = layout.either
first_of = layout.first_of
hash_stones = layout.hash_stones
load = layout.load
points_of = layout.points_of
row_of = layout.row_of
single = layout.single
store = layout.store
stored_bits = layout.stored_bits
stored_words = layout.stored_words
without = layout.without

SIZE = WIDTH * WIDTH
NOWHERE = points_of(())
EVERYWHERE = points_of(range(SIZE))
EDGE = points_of(point for point in range(SIZE) if {point // WIDTH, point % WIDTH} & {0, WIDTH - 1})
_NOT_WEST = points_of(point for point in range(SIZE) if point % WIDTH != 0)
_NOT_EAST = points_of(point for point in range(SIZE) if point % WIDTH != WIDTH - 1)


def meet(first: Points, second: Points) -> bool:
    return any_of(both(first, second))


def east(points: Points) -> Points:
    return both(layout.shifted_east(points), _NOT_WEST)


def west(points: Points) -> Points:
    return both(layout.shifted_west(points), _NOT_EAST)


def north(points: Points) -> Points:
    return both(layout.shifted_north(points), EVERYWHERE)


def south(points: Points) -> Points:
    return both(layout.shifted_south(points), EVERYWHERE)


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
