"""Pieces in hand, and the checks and holes near their king that drops could use."""

from selfplay.vocabulary import Terms, features, table
from selfplay.vocabulary.variants import AROUND, KINDS, PIECES, Army

TURN = ["waiting", "to move"]


@features(
    held=table(PIECES, ["one", "two", "more"]),
    safe_drop_check=table(TURN, PIECES),
    other_drop_check=table(TURN, PIECES),
    holes=table(TURN, 4, 5),  # by the officers in hand, then the weak squares next to their king
    pressure=table(4, 6),  # by those officers, then the squares next to their king that we attack
)
def hands(us: Army, them: Army, f: Terms) -> None:
    """
    held: Pieces in hand
    safe_drop_check: Safe checks by a drop
    other_drop_check: Other checks by a drop
    holes: Holes next to the king
    pressure: Attacks next to the king, with pieces in hand
    """
    officers = 0
    for kind in range(KINDS):
        if us.hand[kind]:
            f.held[kind, min(us.hand[kind], 3) - 1] += 1
            officers += us.hand[kind] * (us.values[kind] > 100)
    if them.king < 0:
        return
    zone = AROUND[them.king]
    weak = zone & us.attacks & ~them.attacks_twice
    for kind in range(KINDS):
        if us.hand[kind]:
            checks = us.attacking_squares(kind, them.king) & ~us.occupied
            safe = checks & (weak | ~them.attacks)
            f.safe_drop_check[us.to_move, kind] += min(len(safe), 2)
            f.other_drop_check[us.to_move, kind] += bool(checks & us.attacks & ~safe)
    f.holes[us.to_move, min(officers, 3), min(len(weak), 4)] += 1
    f.pressure[min(officers, 3), min(len(zone & us.attacks), 5)] += 1
