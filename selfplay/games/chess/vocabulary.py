"""The names for writing chess features. `us` and `them` are each an `Army`, and we always play up the board."""

from selfplay.evaluation import vocabulary
from selfplay.evaluation.terms import Axis, Term, cells_of, folded, steps
from selfplay.evaluation.vocabulary import *  # noqa: F403
from selfplay.games.chess import bitboards
from selfplay.games.chess.bitboards import (
    LIGHT_SQUARES,
    beside,
    between,
    bishop_attacks,
    file,
    king_attacks,
    knight_attacks,
    queen_attacks,
    rank,
    rook_attacks,
)
from selfplay.games.chess.fen import GRID
from selfplay.games.chess.view import Army
from selfplay.native.squares import Squares, only
from selfplay.rules.grid import Grid

SQUARES = cells_of(GRID)  # a table with a weight for each square
HALF_BOARD = folded(Grid(8, 8, "mirror"))  # a table in which a1 and h1 share a weight, and so on; see `half_square`
RANKS = Term((Axis(tuple("12345678"), steps(8)),))  # a table to index by `rank(square)`
FILES = Term((Axis(tuple("abcdefgh"), steps(8)),))  # a table to index by `file(square)`


def file_of(square: int) -> Squares:
    """The squares of a square's file."""
    return bitboards.FILE_A << file(square)


def rank_of(square: int) -> Squares:
    """The squares of a square's rank."""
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


def half_square(square: int) -> int:
    """A square's index into HALF_BOARD."""
    return 4 * rank(square) + min(file(square), 7 - file(square))


def pawn_attacks(pawns: Squares, down: bool = False) -> Squares:
    """What pawns on these squares attack. Ours move up the board; for theirs, give `down=True`."""
    return bitboards.pawn_attacks(pawns, 1 if down else 0)


def pinned(us: Army, them: Army) -> Squares:
    """Our pieces and pawns that are pinned to our king. `pinned(them, us)` gives theirs."""
    pinners = bishop_attacks(us.king, them.pieces) & (them.bishops | them.queens)
    pinners |= rook_attacks(us.king, them.pieces) & (them.rooks | them.queens)
    found = Squares(0)
    for square in pinners:
        blockers = between(us.king, square) & us.pieces
        if len(blockers) == 1:
            found |= blockers
    return found


def phase(us: Army, them: Army) -> float:
    """The blend of tapered weights: from 0, with all the pieces on the board, to 1, with only kings and pawns."""
    minors = us.knights | us.bishops | them.knights | them.bishops
    material = len(minors) + 2 * len(us.rooks | them.rooks) + 4 * len(us.queens | them.queens)
    return max(24 - material, 0) / 24


__all__ = [
    "FILES",
    "HALF_BOARD",
    "LIGHT_SQUARES",
    "RANKS",
    "SQUARES",
    "Army",
    "ahead",
    "around",
    "beside",
    "between",
    "bishop_attacks",
    "distance",
    "file",
    "file_of",
    "half_square",
    "in_front",
    "king_attacks",
    "knight_attacks",
    "pawn_attacks",
    "phase",
    "pinned",
    "queen_attacks",
    "rank",
    "rank_of",
    "rook_attacks",
]
__all__ += vocabulary.__all__
