"""Having few discs is usually good, but losing the last of them loses by 64."""

from selfplay.vocabulary import Terms, features, table, tapered
from selfplay.vocabulary.othello import TURN, Discs, flips

FEW = 8


@features(few_discs=tapered(table(TURN, FEW)), wipeout=TURN)
def danger(us: Discs, them: Discs, f: Terms) -> None:
    """
    few_discs: Having very few discs
    wipeout: A move that takes every disc
    """
    if len(us.discs) < FEW and len(us.empty) < 56:
        f.few_discs[us.to_move, len(us.discs)] += 4
    if len(them.discs) < FEW:
        for square in us.moves:
            if flips(us.discs, them.discs, square) == them.discs:
                f.wipeout[us.to_move] += 8  # so that the penalty, which suits a few discs, does not hold it back
                break
