"""The fight for their king's flank, how its dangers add up, and space."""

from selfplay.native.structs import Table
from selfplay.vocabulary import COUNT, Squares, Terms, features, table, tapered
from selfplay.vocabulary.chess import Army, around, bishop_attacks, file, knight_attacks, rook_attacks

QUEEN = ["no queen", "queen"]
BY_QUEEN = tapered(table(QUEEN))
THEIR_FIVE_RANKS = 0x0101010101000000
# By the king's file: three or four files round it.
FLANKS = Table(Squares, (Squares(THEIR_FIVE_RANKS * files) for files in (7, 15, 15, 60, 60, 240, 240, 224)))
OUR_CENTRE = Squares(0x3C3C3C00)
THEIR_HALF = Squares(0xFFFFFFFF00000000)


@features(
    attacked=BY_QUEEN,
    attacked_twice=BY_QUEEN,
    defended=BY_QUEEN,
    defended_twice=BY_QUEEN,
    pawnless=tapered(COUNT),
    knight_guard=tapered(COUNT),
    bishop_guard=tapered(COUNT),
    danger=tapered(table(["waiting", "to move"], 4, 10)),  # kinds of safe check, then pressure round the king
    escapes=tapered(table(QUEEN, 5)),
    space=tapered(COUNT),
    invasion=tapered(COUNT),
)
def flanks(us: Army, them: Army, f: Terms) -> None:
    """
    attacked: Attacks on their king's flank
    attacked_twice: Double attacks on their king's flank
    defended: Their defence of their king's flank
    defended_twice: Their double defence of their king's flank
    pawnless: Their king on a flank without pawns
    knight_guard: A knight guards their king
    bishop_guard: A bishop guards their king
    danger: Danger to their king
    escapes: Their king's flight squares
    space: Space behind the pawns
    invasion: Undefended squares in their half
    """
    flank = FLANKS[file(them.king)]
    has_queen = bool(us.queens)
    f.attacked[has_queen] += len(flank & us.attacks)
    f.attacked_twice[has_queen] += len(flank & us.attacks_twice)
    f.defended[has_queen] += len(flank & them.attacks)
    f.defended_twice[has_queen] += len(flank & them.attacks_twice)
    f.pawnless += not flank & (us.pawns | them.pawns)
    f.escapes[has_queen, min(len(them.by_king & ~them.pieces & ~us.attacks), 4)] += 1
    if has_queen:
        f.knight_guard += bool(them.by_king & them.by_knights)
        f.bishop_guard += bool(them.by_king & them.by_bishops)
        danger(us, them, f)

    behind_pawns = us.pawns >> 8 | us.pawns >> 16 | us.pawns >> 24
    f.space += len(OUR_CENTRE & behind_pawns & ~us.pawns & ~them.attacks)
    f.invasion += len(THEIR_HALF & us.attacks & ~them.attacks)


def danger(us: Army, them: Army, f: Terms) -> None:
    """One table for the dangers together, as they are worth more than their sum."""
    weak = us.attacks & ~them.attacks_twice & (~them.attacks | them.by_king | them.by_queens)
    safe = ~us.pieces & (~them.attacks | weak & us.attacks_twice)
    diagonal = bishop_attacks(them.king, us.occupied) & safe
    straight = rook_attacks(them.king, us.occupied) & safe
    by_minors = knight_attacks(them.king) & safe & us.by_knights | diagonal & us.by_bishops
    checks = int(bool(by_minors)) + bool(straight & us.by_rooks) + bool((diagonal | straight) & us.by_queens)
    ring = around(them.king)
    pressure = len(ring & us.attacks) + len(ring & us.attacks_twice) + len(ring & weak)
    f.danger[us.to_move, checks, min(pressure, 9)] += 1
