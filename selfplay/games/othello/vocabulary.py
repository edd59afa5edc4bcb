"""The names for writing Othello features. `us` and `them` are each a `Discs`."""

from selfplay.evaluation import vocabulary
from selfplay.evaluation.terms import cells_of, folded, table
from selfplay.evaluation.vocabulary import *  # noqa: F403
from selfplay.games.othello.bitboards import CORNERS, flips, neighbours
from selfplay.games.othello.notation import GRID
from selfplay.games.othello.view import Discs

SQUARES = cells_of(GRID)  # a table with a weight for each square
FOLDED_SQUARES = folded(GRID)  # a table with a weight for each of the ten kinds of square: a1, b1, c1, d1, b2, ..., d4
TURN = table(["waiting", "to move"])  # to be indexed by `us.to_move`


def disc_on(us: Discs, them: Discs, square: int) -> int:
    """What a pattern sees on a square: 0 if it is empty, 1 for our disc and 2 for theirs."""
    return int(square in us.discs) + 2 * int(square in them.discs)


__all__ = ["CORNERS", "FOLDED_SQUARES", "GRID", "SQUARES", "TURN", "Discs", "disc_on", "flips", "neighbours"]
__all__ += vocabulary.__all__
