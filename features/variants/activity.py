"""What the pieces do: mobility, threats, and the attack on the king."""

from selfplay.vocabulary import COUNT, Terms, features, table, tapered
from selfplay.vocabulary.variants import AROUND, FILE_OF, KINDS, PIECES, Army, Bits

TURN = ["waiting", "to move"]
MOST_MOVES = 20
HEAVY = 1200  # the rough value of our pieces near their king, at which an attack is at its full weight


@features(
    tempo=tapered(COUNT),
    moves=tapered(table(PIECES, MOST_MOVES + 1)),
    open_file=tapered(table(PIECES, ["half open", "open"])),
    pair=tapered(PIECES),
    defended=tapered(PIECES),
    threat=tapered(table(TURN, PIECES, ["by a cheaper piece", "undefended", "other"])),
    king_zone_hits=tapered(PIECES),
    king_attackers=tapered(table(7)),
    king_zone_weak=tapered(table(6)),
    king_flights=tapered(table(["safe", "attacked"], 5)),
    safe_check=tapered(table(TURN, PIECES)),
    unsafe_check=tapered(table(TURN)),
)
def activity(us: Army, them: Army, f: Terms) -> None:
    """
    tempo: Having the move
    moves: Mobility
    open_file: Pieces on open files
    pair: A pair of like pieces
    defended: Defended pieces
    threat: Threats
    king_zone_hits: Attacks next to the king
    king_attackers: Pieces that attack the king
    king_zone_weak: Weak squares next to the king
    king_flights: The enemy king's flight squares
    safe_check: Safe checks
    unsafe_check: Other checks
    """
    f.tempo += us.to_move
    zone = AROUND[them.king] if them.king >= 0 else Bits(0)
    attackers = 0
    for kind in range(KINDS):
        cheaper = attacks_by_cheaper(them, us.values[kind])
        for square in us.by_kind[kind] & ~us.pawns:
            f.moves[kind, min(len(us.moves_from[square] & ~cheaper), MOST_MOVES)] += 1
            attackers += us.values[kind] * bool(us.attacks_from[square] & zone)
            if not FILE_OF[square] & us.pawns:
                f.open_file[kind, not FILE_OF[square] & them.pawns] += 1
        f.pair[kind] += len(us.by_kind[kind]) == 2
        f.defended[kind] += len(us.by_kind[kind] & us.attacks)
        f.king_zone_hits[kind] += len(us.attacks_by[kind] & zone)
        victims = them.by_kind[kind] & us.attacks
        if victims:
            threats(us, them, f, kind, victims)
    if them.king >= 0:
        f.king_attackers[min(6 * attackers // HEAVY, 6)] += 1
        king_attack(us, them, f, zone, attackers > 0)


def attacks_by_cheaper(army: Army, value: int) -> Bits:
    attacks = Bits(0)
    for kind in range(KINDS):
        is_cheaper = army.values[kind] < value and not (army.king >= 0 and army.kinds[army.king] == kind)
        attacks |= army.attacks_by[kind] if is_cheaper else Bits(0)
    return attacks


def threats(us: Army, them: Army, f: Terms, kind: int, victims: Bits) -> None:
    by_cheaper = victims & attacks_by_cheaper(us, us.values[kind])
    undefended = victims & ~by_cheaper & ~them.attacks
    f.threat[us.to_move, kind, 0] += len(by_cheaper)
    f.threat[us.to_move, kind, 1] += len(undefended)
    f.threat[us.to_move, kind, 2] += len(victims ^ by_cheaper ^ undefended)


def king_attack(us: Army, them: Army, f: Terms, zone: Bits, is_attacked: bool) -> None:
    weak = us.attacks & zone & ~them.attacks_twice
    safe = ~them.attacks | weak & us.attacks_twice
    f.king_zone_weak[min(len(weak), 5)] += 1
    f.king_flights[is_attacked, min(len(zone & ~them.pieces & ~us.attacks), 4)] += 1
    for kind in range(KINDS):
        if us.by_kind[kind] & ~us.pawns:
            checks = us.attacking_squares(kind, them.king) & us.attacks_by[kind] & ~us.pieces
            f.safe_check[us.to_move, kind] += bool(checks & safe)
            f.unsafe_check[us.to_move] += bool(checks & ~safe)
