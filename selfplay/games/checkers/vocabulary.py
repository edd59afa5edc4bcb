"""The names for writing checkers features. `us` and `them` are each a `Team`, and we always play up the board."""

from selfplay.evaluation import vocabulary
from selfplay.evaluation.terms import Axis, Term
from selfplay.evaluation.vocabulary import *  # noqa: F403
from selfplay.games.checkers.board import DARK, shifted
from selfplay.games.checkers.notation import GRID
from selfplay.games.checkers.view import Team
from selfplay.native.squares import Squares

_TOUCHING = tuple((square, other) for square in DARK for other in (square + 7, square + 9) if other in DARK)
SQUARES = Term((Axis(GRID.names, _TOUCHING, GRID),))  # a table with a weight for each square


def row(square: int) -> int:
    """From 0 for our back row to 7, where our men are crowned."""
    return square >> 3


def forward(squares: Squares) -> Squares:
    """The squares one diagonal step up the board."""
    return shifted(squares, 7) | shifted(squares, 9)


def backward(squares: Squares) -> Squares:
    """The squares one diagonal step down the board."""
    return shifted(squares, -7) | shifted(squares, -9)


__all__ = ["GRID", "SQUARES", "Team", "backward", "forward", "row", "shifted"]
__all__ += vocabulary.__all__
