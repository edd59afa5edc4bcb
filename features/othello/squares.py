"""Weighted squares: our discs on each of the ten kinds of square that the board's symmetries leave."""

from selfplay.vocabulary import Squares, Terms, features, tapered
from selfplay.vocabulary.othello import FOLDED_SQUARES, GRID, Discs

KINDS = FOLDED_SQUARES.axes[0].labels  # a1, b1, c1, d1, b2, c2, d2, c3, d3, d4
ALIKE = [Squares(sum({1 << image[GRID.cell(name)] for image in GRID.symmetries()})) for name in KINDS]


@features(disc=tapered(FOLDED_SQUARES))
def squares(us: Discs, them: Discs, f: Terms) -> None:
    """disc: Where the discs stand"""
    for kind, alike in enumerate(ALIKE):
        f.disc[kind] += len(us.discs & alike)
