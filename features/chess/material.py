"""How many of each piece we have."""

from selfplay.vocabulary import COUNT, Terms, features, per_piece, tapered
from selfplay.vocabulary.chess import Army

PIECE = tapered(COUNT)


@per_piece
@features(pawn=PIECE, knight=PIECE, bishop=PIECE, rook=PIECE, queen=PIECE)
def material(us: Army, them: Army, f: Terms) -> None:
    """
    pawn: Number of pawns
    knight: Number of knights
    bishop: Number of bishops
    rook: Number of rooks
    queen: Number of queens
    """
    f.pawn += len(us.pawns)
    f.knight += len(us.knights)
    f.bishop += len(us.bishops)
    f.rook += len(us.rooks)
    f.queen += len(us.queens)
