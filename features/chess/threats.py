"""Threats by attacker and victim, and threats that are one move away."""

from typing import Any

from selfplay.vocabulary import COUNT, Squares, Terms, features, lowest, table, tapered
from selfplay.vocabulary.chess import Army, bishop_attacks, knight_attacks, rook_attacks

TURN = ["waiting", "to move"]
BY_VICTIM = tapered(table(TURN, ["pawn", "knight", "bishop", "rook", "queen"]))
PAWN, KNIGHT, BISHOP, ROOK, QUEEN = range(5)


@features(
    by_pawn=BY_VICTIM,
    by_knight=BY_VICTIM,
    by_bishop=BY_VICTIM,
    by_rook=BY_VICTIM,
    by_queen=BY_VICTIM,
    by_king=tapered(table(TURN, ["pawn", "piece"])),
    several=tapered(table(TURN)),
    knight_can_hit_queen=tapered(COUNT),
    bishop_can_hit_queen=tapered(COUNT),
    rook_can_hit_queen=tapered(COUNT),
    loose_piece=tapered(COUNT),
    loose_pawn=tapered(COUNT),
)
def threats(us: Army, them: Army, f: Terms) -> None:
    """
    by_pawn: Threats by pawns
    by_knight: Threats by knights
    by_bishop: Threats by bishops
    by_rook: Threats by rooks
    by_queen: Threats by the queen
    by_king: Threats by the king
    several: Several threats at once
    knight_can_hit_queen: A knight can attack their queen
    bishop_can_hit_queen: A bishop can attack their queen
    rook_can_hit_queen: A rook can attack their queen
    loose_piece: Their undefended pieces
    loose_pawn: Their undefended pawns
    """
    guarded = them.by_pawns | them.attacks_twice & ~us.attacks_twice
    minors = them.knights | them.bishops
    majors = them.rooks | them.queens
    f.by_pawn[us.to_move, ROOK] += len(us.by_pawns & them.rooks)
    f.by_pawn[us.to_move, QUEEN] += len(us.by_pawns & them.queens)
    victims(them, us.by_knights & (majors | ~guarded), f.by_knight[us.to_move])
    victims(them, us.by_bishops & (majors | ~guarded), f.by_bishop[us.to_move])
    victims(them, us.by_rooks & ~guarded, f.by_rook[us.to_move])
    victims(them, us.by_queens & ~guarded, f.by_queen[us.to_move])
    f.by_king[us.to_move, 0] += len(us.by_king & ~guarded & them.pawns)
    f.by_king[us.to_move, 1] += len(us.by_king & ~guarded & (minors | majors))

    by_cheaper = us.by_pawns & minors | (us.by_pawns | us.by_knights | us.by_bishops) & majors
    undefended = (minors | majors) & ~them.attacks
    f.several[us.to_move] += len(by_cheaper | us.by_rooks & them.queens | us.attacks & undefended) > 1
    f.loose_piece += len(undefended)
    f.loose_pawn += len(them.pawns & ~them.attacks)
    if them.queens:
        queen_hunt(us, lowest(them.queens), ~guarded & ~us.pawns, f)


def victims(them: Army, attacked: Squares, by_victim: Any) -> None:
    by_victim[PAWN] += len(attacked & them.pawns)
    by_victim[KNIGHT] += len(attacked & them.knights)
    by_victim[BISHOP] += len(attacked & them.bishops)
    by_victim[ROOK] += len(attacked & them.rooks)
    by_victim[QUEEN] += len(attacked & them.queens)


def queen_hunt(us: Army, queen: int, safe: Squares, f: Terms) -> None:
    f.knight_can_hit_queen += len(knight_attacks(queen) & us.by_knights & safe)
    f.bishop_can_hit_queen += len(bishop_attacks(queen, us.occupied) & us.by_bishops & us.attacks_twice & safe)
    f.rook_can_hit_queen += len(rook_attacks(queen, us.occupied) & us.by_rooks & us.attacks_twice & safe)
