"""Formations of men: a weight for all that each block of four rows by four columns can hold. Kings are left out."""

from selfplay.vocabulary import patterns
from selfplay.vocabulary.checkers import GRID, Team


def man_on(us: Team, them: Team, square: int) -> int:
    return (square in us.men) + 2 * (square in them.men)


def block(column: int, row: int) -> list[int]:
    """Its eight dark squares."""
    return [8 * y + x for y in range(row, row + 4) for x in range(column, column + 4) if (x + y) % 2 == 0]


BLOCKS = [block(column, row) for row in (0, 2, 4) for column in (0, 2, 4)]
formations = patterns(GRID, man_on, {"block": BLOCKS}, titles={"block": "Formations of men"})
