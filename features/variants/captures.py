"""For games that captures decide, by force, blast or extinction: what is left, and what can be taken or offered."""

from selfplay.vocabulary import COUNT, Terms, features, table, tapered
from selfplay.vocabulary.variants import AROUND, KINDS, PIECES, Army, Bits

TURN = ["waiting", "to move"]


@features(
    pieces_left=table(17),
    captures=tapered(table(TURN, 4)),
    offers=tapered(table(TURN, 6)),  # moves onto squares that they attack
    quiet_moves=tapered(table(TURN, 12)),  # the others
    exposure=tapered(PIECES),  # squares that the piece attacks and that they could move to
    beside_king=table(TURN, 3),  # pieces next to their king that we attack
    crowded_king=tapered(table(9)),
    kings_touch=tapered(COUNT),  # counted for the side with more pieces
    blast_victims=table(TURN, PIECES),
)
def captures(us: Army, them: Army, f: Terms) -> None:
    """
    pieces_left: The number of pieces left
    captures: Captures at hand
    offers: Moves that offer a piece
    quiet_moves: Moves that offer nothing
    exposure: Squares on which a piece could be offered to us
    beside_king: Targets next to the king
    crowded_king: Pieces round the enemy king
    kings_touch: The kings touch
    blast_victims: Pieces next to a target
    """
    targets = us.attacks & them.pieces
    offers = quiet = 0
    for square in us.pieces:
        offers += len(us.moves_from[square] & them.attacks)
        quiet += len(us.moves_from[square] & ~them.attacks)
    reachable = Bits(0)
    for square in them.pieces:
        reachable |= them.moves_from[square]
    nearby = Bits(0)
    for square in targets:
        nearby |= AROUND[square]
    for kind in range(KINDS):
        f.exposure[kind] += len(us.attacks_by[kind] & reachable)
        f.blast_victims[us.to_move, kind] += len(them.by_kind[kind] & nearby)
    f.pieces_left[min(len(us.pieces), 16)] += 1
    f.captures[us.to_move, min(len(targets), 3)] += 1
    f.offers[us.to_move, min(offers, 5)] += 1
    f.quiet_moves[us.to_move, min(quiet, 11)] += 1
    if them.king >= 0:
        zone = AROUND[them.king]
        f.beside_king[us.to_move, min(len(zone & targets), 2)] += 1
        f.crowded_king[len(zone & them.pieces)] += 1
        f.kings_touch += us.king >= 0 and us.king in zone and len(us.pieces) > len(them.pieces)
