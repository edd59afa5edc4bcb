"""Local shapes wherever they stand: a weight for all that a 2×2 or 3×3 square can hold, however it is turned.

They are read once, for the mover, whose stones are x. After RLGO (Silver, Sutton and Müller, 2007).
"""

from selfplay.evaluation.shapes import Configurations, Shape
from selfplay.evaluation.terms import Axis, Term
from selfplay.native.structs import Table, UInt16
from selfplay.rules.grid import Grid
from selfplay.vocabulary import Terms, features
from selfplay.vocabulary.go import GRID, Stones

WIDTH = GRID.width


def square(width: int) -> tuple[Term, Table[int]]:
    """A term for the shapes of this width, and the entry for each code: the square's points as digits in base 3."""
    grid = Grid(width, width, symmetry="square")
    shape = Shape(tuple(range(grid.size)), grid.symmetries(), kinds=3)
    term = Term((Axis(Configurations(grid, [shape], "-xo")),), phased=True)
    return term, Table(UInt16, shape.entry_by_code.tolist())


SMALL, SMALL_ENTRIES = square(2)
LARGE, LARGE_ENTRIES = square(3)
BASE_THREE = Table(int, (int(f"{bits:03b}", 3) for bits in range(8)))


@features(two=SMALL, three=LARGE, once=True)
def shapes(us: Stones, them: Stones, f: Terms) -> None:
    """
    two: 2×2 shapes
    three: 3×3 shapes
    """
    for column in range(WIDTH - 1):
        below = strip(us, them, 0, column, 0b11)
        for row in range(1, WIDTH):
            above = strip(us, them, row, column, 0b11)
            f.two[SMALL_ENTRIES[9 * below + above]] += 1
            below = above
    for column in range(WIDTH - 2):
        below = strip(us, them, 0, column, 0b111)
        middle = strip(us, them, 1, column, 0b111)
        for row in range(2, WIDTH):
            above = strip(us, them, row, column, 0b111)
            f.three[LARGE_ENTRIES[729 * below + 27 * middle + above]] += 1
            below = middle
            middle = above


def strip(us: Stones, them: Stones, row: int, column: int, mask: int) -> int:
    """The code of two or three points along a row."""
    return BASE_THREE[int(us.rows[row] >> column & mask)] + 2 * BASE_THREE[int(them.rows[row] >> column & mask)]
