"""Where each piece stands, seen from its own side: piece-square tables."""

from selfplay.vocabulary import Terms, features, table, tapered
from selfplay.vocabulary.variants import PIECES, SQUARES, Army


@features(piece=tapered(table(PIECES, SQUARES)))
def squares(us: Army, them: Army, f: Terms) -> None:
    """piece: The pieces' squares"""
    for square in us.pieces:
        f.piece[us.kinds[square], us.relative[square]] += 1
