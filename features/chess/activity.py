"""What the pieces do: mobility, good squares, threats, and the attack on the king."""

from typing import Any

from selfplay.vocabulary import COUNT, Squares, Terms, features, only, table, tapered
from selfplay.vocabulary.chess import (
    LIGHT_SQUARES,
    Army,
    around,
    beside,
    bishop_attacks,
    file_of,
    knight_attacks,
    rook_attacks,
)

ONE = tapered(COUNT)
KINDS = table(["knight", "bishop", "rook", "queen"])
KNIGHT, BISHOP, ROOK, QUEEN = range(4)
BY_TURN = tapered(table(["waiting", "to move"]))
HOME_RANKS = Squares(0xFFFF)
OUTPOST_RANKS = Squares(0x0000FFFFFF000000)


@features(
    tempo=ONE,
    knight_moves=tapered(table(9)),
    bishop_moves=tapered(table(14)),
    rook_moves=tapered(table(15)),
    queen_moves=tapered(table(28)),
    bishop_pair=ONE,
    pawns_on_bishop_colour=ONE,
    blocked_on_bishop_colour=ONE,
    knight_outpost=ONE,
    bishop_outpost=ONE,
    minor_behind_pawn=ONE,
    rook_file=tapered(table(["closed", "half open", "open"])),
    pawn_threat=BY_TURN,
    minor_on_minor=BY_TURN,
    minor_on_major=BY_TURN,
    rook_on_queen=BY_TURN,
    hanging_piece=BY_TURN,
    hanging_pawn=BY_TURN,
    push_threat=ONE,
    contested=ONE,
    king_zone_hits=tapered(KINDS),
    king_attackers=tapered(table(["no queen", "queen"], 5)),
    king_zone_weak=tapered(table(["no queen", "queen"], 6)),
    safe_check=tapered(table(["waiting", "to move"], KINDS)),
    unsafe_check=ONE,
    king_exposure=tapered(table(16)),
)
def activity(us: Army, them: Army, f: Terms) -> None:
    """
    tempo: Having the move
    knight_moves: Knights' mobility
    bishop_moves: Bishops' mobility
    rook_moves: Rooks' mobility
    queen_moves: Queen's mobility
    bishop_pair: The bishop pair
    pawns_on_bishop_colour: Pawns on a lone bishop's colour
    blocked_on_bishop_colour: Blocked pawns on a lone bishop's colour
    knight_outpost: Knights on outposts
    bishop_outpost: Bishops on outposts
    minor_behind_pawn: Minor pieces behind a pawn
    rook_file: How open the rooks' files are
    pawn_threat: Pieces attacked by pawns
    minor_on_minor: Minor pieces attacking each other
    minor_on_major: Rooks or queen attacked by a minor piece
    rook_on_queen: Queen attacked by a rook
    hanging_piece: Hanging pieces
    hanging_pawn: Hanging pawns
    push_threat: Threats by a pawn push
    contested: Contested squares
    king_zone_hits: Attacks on squares near the king
    king_attackers: Number of pieces attacking the king
    king_zone_weak: Weak squares beside the king
    safe_check: Safe checks
    unsafe_check: Unsafe checks
    king_exposure: Open lines to the king
    """
    f.tempo += us.to_move
    attackers = mobility(us, them, f)
    placement(us, them, f)
    threats(us, them, f)
    king_attack(us, them, f, attackers)


def king_zone(them: Army) -> Squares:
    return around(them.king) | around(them.king) >> 8


def mobility(us: Army, them: Army, f: Terms) -> int:
    """Counts each piece's safe moves, and gives the number of pieces that bear on their king."""
    room = ~(them.by_pawns | us.pawns & (us.occupied >> 8 | HOME_RANKS) | us.queens | only(us.king))
    zone = king_zone(them)
    attackers = reach(us, us.knights, room, zone, f.knight_moves, f.king_zone_hits[KNIGHT])
    attackers += reach(us, us.bishops, room, zone, f.bishop_moves, f.king_zone_hits[BISHOP])
    attackers += reach(us, us.rooks, room, zone, f.rook_moves, f.king_zone_hits[ROOK])
    return attackers + reach(us, us.queens, room, zone, f.queen_moves, f.king_zone_hits[QUEEN])


def reach(us: Army, pieces: Squares, room: Squares, zone: Squares, moves: Any, hits: Any) -> int:
    attackers = 0
    for square in pieces:
        attacks = us.attacks_from(square)
        moves[len(attacks & room)] += 1
        hits += len(attacks & zone)
        attackers += bool(attacks & zone)
    return attackers


def placement(us: Army, them: Army, f: Terms) -> None:
    light, dark = bool(us.bishops & LIGHT_SQUARES), bool(us.bishops & ~LIGHT_SQUARES)
    f.bishop_pair += light and dark
    if light != dark:
        in_the_way = us.pawns & (LIGHT_SQUARES if light else ~LIGHT_SQUARES)
        f.pawns_on_bishop_colour += len(in_the_way)
        f.blocked_on_bishop_colour += len(in_the_way & them.pawns >> 8)
    outposts = OUTPOST_RANKS & us.by_pawns & ~downwards(them.by_pawns)
    f.knight_outpost += len(us.knights & outposts)
    f.bishop_outpost += len(us.bishops & outposts)
    f.minor_behind_pawn += len((us.knights | us.bishops) & (us.pawns | them.pawns) >> 8)
    for square in us.rooks:
        f.rook_file[0 if file_of(square) & us.pawns else 1 if file_of(square) & them.pawns else 2] += 1


def downwards(squares: Squares) -> Squares:
    """The squares, and all below them."""
    squares |= squares >> 8
    squares |= squares >> 16
    return squares | squares >> 32


def threats(us: Army, them: Army, f: Terms) -> None:
    minors = them.knights | them.bishops
    majors = them.rooks | them.queens
    by_minors = us.by_knights | us.by_bishops
    loose = us.attacks & (~them.attacks | us.attacks_twice & ~them.attacks_twice & ~them.by_pawns)
    f.pawn_threat[us.to_move] += len(us.by_pawns & (minors | majors))
    f.minor_on_minor[us.to_move] += len(by_minors & minors)
    f.minor_on_major[us.to_move] += len(by_minors & majors)
    f.rook_on_queen[us.to_move] += len(us.by_rooks & them.queens)
    f.hanging_piece[us.to_move] += len(loose & (minors | majors))
    f.hanging_pawn[us.to_move] += len(loose & them.pawns)
    pushes = us.pawns << 8 & ~us.occupied & ~them.by_pawns & (us.attacks | ~them.attacks)
    f.push_threat += len(beside(pushes) << 8 & (minors | majors))
    f.contested += len(us.attacks & them.attacks & ~them.by_pawns & ~(them.attacks_twice & ~us.attacks_twice))


def king_attack(us: Army, them: Army, f: Terms, attackers: int) -> None:
    has_queen = bool(us.queens)
    weak = us.attacks & ~them.attacks_twice & (~them.attacks | them.by_king | them.by_queens)
    f.king_attackers[has_queen, min(attackers, 4)] += 1
    f.king_zone_weak[has_queen, min(len(weak & around(them.king)), 5)] += 1

    safe = ~us.pieces & (~them.attacks | weak & us.attacks_twice)
    diagonal = bishop_attacks(them.king, us.occupied)
    straight = rook_attacks(them.king, us.occupied)
    by_knight = knight_attacks(them.king) & us.by_knights
    by_bishop = diagonal & us.by_bishops
    by_rook = straight & us.by_rooks
    f.safe_check[us.to_move, KNIGHT] += bool(by_knight & safe)
    f.safe_check[us.to_move, BISHOP] += bool(by_bishop & safe)
    f.safe_check[us.to_move, ROOK] += bool(by_rook & safe)
    f.safe_check[us.to_move, QUEEN] += bool((diagonal | straight) & us.by_queens & safe)
    f.unsafe_check += len((by_knight | by_bishop | by_rook) & ~safe & ~us.pieces)
    if has_queen:
        f.king_exposure[min(len((diagonal | straight) & ~them.pieces), 15)] += 1
