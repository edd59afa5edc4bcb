"""The names for writing chess features. `us` and `them` are each an `Army`, and we always play up the board."""

from selfplay.evaluation import vocabulary
from selfplay.evaluation.terms import Axis, Term, cells_of, steps
from selfplay.evaluation.vocabulary import *  # noqa: F403
from selfplay.games.chess import bitboards
from selfplay.games.chess.bitboards import (
    LIGHT_SQUARES,
    beside,
    bishop_attacks,
    file,
    king_attacks,
    knight_attacks,
    rank,
    rook_attacks,
)
from selfplay.games.chess.fen import GRID
from selfplay.games.chess.view import Army
from selfplay.native.squares import Squares, only

SQUARES = cells_of(GRID)
RANKS = Term((Axis(tuple("12345678"), steps(8)),))
FILES = Term((Axis(tuple("abcdefgh"), steps(8)),))


def file_of(square: int) -> Squares:
    """The squares of a square's file."""
    return bitboards.FILE_A << file(square)


def rank_of(square: int) -> Squares:
    return bitboards.RANK_1 << (square & 56)


def in_front(square: int) -> Squares:
    """The squares further up the same file."""
    return bitboards.FILE_A << 8 << square


def ahead(square: int) -> Squares:
    """The squares further up the same file and the two beside it: where an enemy pawn could stop a pawn."""
    return in_front(square) | beside(in_front(square))


def distance(first: int, second: int) -> int:
    """In king's moves."""
    return max(abs(file(first) - file(second)), abs(rank(first) - rank(second)))


def around(square: int) -> Squares:
    """A square and those that touch it."""
    return king_attacks(square) | only(square)


__all__ = [
    "FILES",
    "LIGHT_SQUARES",
    "RANKS",
    "SQUARES",
    "Army",
    "ahead",
    "around",
    "beside",
    "bishop_attacks",
    "distance",
    "file",
    "file_of",
    "in_front",
    "king_attacks",
    "knight_attacks",
    "rank",
    "rank_of",
    "rook_attacks",
]
__all__ += vocabulary.__all__
