"""Piece-square tables for each zone that our king can stand in, and for each zone of theirs.

The board is mirrored so that the king in question is on files a to d. These tables hold only the differences from
`squares`, so they are penalised more.
"""

from typing import Any

from selfplay.evaluation.terms import Axis, Term, cells_of
from selfplay.games.chess.fen import GRID
from selfplay.native.structs import Table
from selfplay.vocabulary import Squares, Terms, features, penalised, per_piece, table, tapered
from selfplay.vocabulary.chess import Army, file, rank

PIECES = table(["pawn", "knight", "bishop", "rook", "queen"])
NEIGHBOURS = ((0, 1), (1, 2), (0, 3), (1, 3), (2, 4), (3, 4), (3, 5), (4, 6), (5, 6), (5, 7), (6, 7))
ZONES = Term((Axis(("a1", "b1", "c1-d1", "a2-b2", "c2-d2", "a3-b4", "c3-d4", "a5-d8"), NEIGHBOURS),))
ZONE_BY_RANK_AND_FILE = Table(int, [0, 1, 2, 2] + [3, 3, 4, 4] + 2 * [5, 5, 6, 6] + 4 * [7, 7, 7, 7])
TABLES = penalised(tapered(table(ZONES, PIECES, cells_of(GRID, mirrored=False))), 3)


@per_piece
@features(ours=TABLES, theirs=TABLES)
def king_squares(us: Army, them: Army, f: Terms) -> None:
    """
    ours: Pieces' squares, given our king's
    theirs: Pieces' squares, given their king's
    """
    place_all(us, mirror(us.king), f.ours[zone(us.king)])
    place_all(us, mirror(them.king), f.theirs[zone(them.king ^ 56)])


def mirror(king: int) -> int:
    """What to XOR a square with."""
    return 7 if file(king) > 3 else 0


def zone(king: int) -> int:
    return ZONE_BY_RANK_AND_FILE[4 * rank(king) + file(king ^ mirror(king))]


def place_all(us: Army, mirroring: int, tables: Any) -> None:
    place(us.pawns, mirroring, tables[0])
    place(us.knights, mirroring, tables[1])
    place(us.bishops, mirroring, tables[2])
    place(us.rooks, mirroring, tables[3])
    place(us.queens, mirroring, tables[4])


def place(pieces: Squares, mirroring: int, squares: Any) -> None:
    for square in pieces:
        squares[square ^ mirroring] += 1
