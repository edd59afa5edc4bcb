"""The names for writing tic-tac-toe features. `us.marks` and `them.marks` are sets of cells."""

from selfplay.evaluation import vocabulary
from selfplay.evaluation.terms import cells_of
from selfplay.evaluation.vocabulary import *  # noqa: F403
from selfplay.games.tic_tac_toe.game import GRID, LINES, Marks

CELLS = cells_of(GRID)  # a table with a weight for each cell

__all__ = ["CELLS", "LINES", "Marks"]
__all__ += vocabulary.__all__
