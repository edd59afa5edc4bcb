"""Endings in which a lead is hard to turn into a win. The multipliers are fixed; only the weights are learned."""

from selfplay.vocabulary import Squares, multiplier
from selfplay.vocabulary.chess import LIGHT_SQUARES, Army, distance, file_of

QUEEN_SIDE = Squares(0x0F0F0F0F0F0F0F0F)
A8, H8 = 56, 63
DEAD_DRAW = 1 / 16


@multiplier
def drawish(us: Army, them: Army) -> float:
    lead = force(us) - force(them)
    if lead + len(us.pawns) < len(them.pawns) or not force(us):
        return 1.0
    if not us.pawns and (lead <= 3 or (force(us) == 6 and len(us.knights) == 2)):
        return DEAD_DRAW if force(us) <= 3 and not them.pawns else 1 / 4
    if force(us) == 3 and us.bishops and (holds_the_corner(us, them, A8) or holds_the_corner(us, them, H8)):
        return DEAD_DRAW
    if lead != 0:
        return 1.0
    if len(us.bishops) == len(them.bishops) == len((us.bishops | them.bishops) & LIGHT_SQUARES) == 1:
        return 1 / 2 if force(us) == 3 else 7 / 8
    pawns = us.pawns | them.pawns
    is_on_one_wing = not pawns & QUEEN_SIDE or not pawns & ~QUEEN_SIDE
    return 5 / 8 if is_on_one_wing and force(us) <= 9 and len(us.pawns) <= len(them.pawns) + 1 else 1.0


def force(army: Army) -> int:
    return 3 * len(army.knights | army.bishops) + 5 * len(army.rooks) + 9 * len(army.queens)


def holds_the_corner(us: Army, them: Army, corner: int) -> bool:
    """Against rook's pawns and a bishop of the wrong colour."""
    is_wrong_bishop = bool(us.bishops & LIGHT_SQUARES) != (corner in LIGHT_SQUARES)
    return not us.pawns & ~file_of(corner) and is_wrong_bishop and distance(them.king, corner) <= 1
