"""How many of each piece we have, on the board and in hand."""

from selfplay.vocabulary import Terms, features, tapered
from selfplay.vocabulary.variants import KINDS, PIECES, Army


@features(piece=tapered(PIECES))
def material(us: Army, them: Army, f: Terms) -> None:
    """piece: Material"""
    for kind in range(KINDS):
        f.piece[kind] += len(us.by_kind[kind]) + us.hand[kind]
