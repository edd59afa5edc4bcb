"""Local shapes by where they stand: a weight for all that each point, and each 2×2 square, can hold."""

from selfplay.vocabulary import patterns
from selfplay.vocabulary.go import GRID, Stones


def stone_on(us: Stones, them: Stones, point: int) -> int:
    return (point % 9 in us.rows[point // 9]) + 2 * (point % 9 in them.rows[point // 9])


places = patterns(GRID, stone_on, {"point": GRID.blocks(1, 1), "square": GRID.blocks(2, 2)})
