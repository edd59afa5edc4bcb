"""Local shapes by where they stand: a weight for all that each point, and each 2×2 square, can hold."""

from selfplay.vocabulary import patterns
from selfplay.vocabulary.go import GRID, Stones

WIDTH = GRID.width


def stone_on(us: Stones, them: Stones, point: int) -> int:
    return (point % WIDTH in us.rows[point // WIDTH]) + 2 * (point % WIDTH in them.rows[point // WIDTH])


places = patterns(
    GRID,
    stone_on,
    {"point": GRID.blocks(1, 1), "square": GRID.blocks(2, 2)},
    titles={"point": "Where the stones stand", "square": "2×2 shapes, by where they stand"},
)
