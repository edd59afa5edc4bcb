"""Where each piece stands: piece-square tables."""

from selfplay.vocabulary import Terms, features, per_piece, tapered
from selfplay.vocabulary.chess import SQUARES, Army

TABLE = tapered(SQUARES)


@per_piece
@features(pawn=TABLE, knight=TABLE, bishop=TABLE, rook=TABLE, queen=TABLE, king=TABLE)
def squares(us: Army, them: Army, f: Terms) -> None:
    """
    pawn: Where the pawns stand
    knight: Where the knights stand
    bishop: Where the bishops stand
    rook: Where the rooks stand
    queen: Where the queens stand
    king: Where the kings stand
    """
    for square in us.pawns:
        f.pawn[square] += 1
    for square in us.knights:
        f.knight[square] += 1
    for square in us.bishops:
        f.bishop[square] += 1
    for square in us.rooks:
        f.rook[square] += 1
    for square in us.queens:
        f.queen[square] += 1
    f.king[us.king] += 1
