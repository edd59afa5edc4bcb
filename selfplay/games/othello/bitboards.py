"""Othello's moves and flips, on sets of squares.

   a  b  c  d  e  f  g  h
1  0  1  2  3  4  5  6  7
2  8  9  ...
8  56 57 58 59 60 61 62 63
"""

from collections.abc import Iterator

from selfplay.native.primitives import highest, inline
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Table

CORNERS = Squares(0x8100000000000081)  # the set of a1, h1, a8 and h8
_FILE_A, _FILE_H = Squares(0x0101010101010101), Squares(0x8080808080808080)
_INNER_FILES = ~(_FILE_A | _FILE_H)
_RISING = ((1, 0), (-1, 1), (0, 1), (1, 1))  # the directions in which squares' numbers grow


def _ray(square: int, dx: int, dy: int) -> Iterator[int]:
    x, y = square % 8 + dx, square // 8 + dy
    while 0 <= x < 8 and 0 <= y < 8:
        yield 8 * y + x
        x, y = x + dx, y + dy


def _rays(sign: int) -> Table[Squares]:
    rays = (_ray(square, sign * dx, sign * dy) for square in range(64) for dx, dy in _RISING)
    return Table(Squares, (Squares(sum(1 << square for square in ray)) for ray in rays))


_RAYS_UP, _RAYS_DOWN = _rays(1), _rays(-1)  # four for each square


@inline
def _beyond_runs(own: Squares, other: Squares, step: int) -> Squares:
    """The squares just past a run of `other` that starts next to `own`, both ways along one line."""
    up, down = other & own << step, other & own >> step
    up, down = up | other & up << step, down | other & down >> step
    pairs_up = other & other << step
    pairs_down = pairs_up >> step
    for _ in range(2):  # A run is at most six long.
        up, down = up | pairs_up & up << 2 * step, down | pairs_down & down >> 2 * step
    return up << step | down >> step


@inline
def legal_squares(own: Squares, other: Squares) -> Squares:
    """Where the owner of `own` could play."""
    inner = other & _INNER_FILES  # so that no run wraps round the board's side
    reached = _beyond_runs(own, inner, 1) | _beyond_runs(own, other, 8)
    return (reached | _beyond_runs(own, inner, 7) | _beyond_runs(own, inner, 9)) & ~(own | other)


@inline
def flips(own: Squares, other: Squares, square: int) -> Squares:
    """The discs that a move turns over."""
    turned = Squares(0)
    for direction in range(4):
        up, down = _RAYS_UP[4 * square + direction], _RAYS_DOWN[4 * square + direction]
        stops = up & ~other
        first = stops & ~(stops - 1) & own
        turned |= up & (first - int(bool(first)))
        last = only(highest(down & ~other | 1)) & down & own
        turned |= down & (Squares(0) - last - last)
    return turned


def neighbours(squares: Squares) -> Squares:
    """The squares that touch any of these, in any of the eight directions."""
    beside = (squares & ~_FILE_H) << 1 | (squares & ~_FILE_A) >> 1
    return beside | (beside | squares) << 8 | (beside | squares) >> 8
