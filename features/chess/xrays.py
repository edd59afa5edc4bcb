"""What sliders see through other pieces: mobility through our own sliders, pins and discovered checks."""

from selfplay.vocabulary import COUNT, Terms, features, table, tapered
from selfplay.vocabulary.chess import Army, between, bishop_attacks, rook_attacks

BY_TURN = tapered(table(["waiting", "to move"]))


@features(
    bishop_moves=tapered(COUNT),
    rook_moves=tapered(COUNT),
    connected_rooks=tapered(COUNT),
    aligned_with_king=tapered(COUNT),
    pinned_pawn=tapered(COUNT),
    pinned_piece=BY_TURN,
    pinned_and_attacked=BY_TURN,
    discovered_check=BY_TURN,
    queen_in_line=BY_TURN,
)
def xrays(us: Army, them: Army, f: Terms) -> None:
    """
    bishop_moves: Bishops' moves, through the queen too
    rook_moves: Rooks' moves through rooks and the queen
    connected_rooks: Connected rooks
    aligned_with_king: Sliders in line with their king
    pinned_pawn: Their pinned pawns
    pinned_piece: Their pinned pieces
    pinned_and_attacked: Attacks on a pinned piece
    discovered_check: A discovered check in waiting
    queen_in_line: Sliders in line with their queen
    """
    pawns = us.pawns | them.pawns
    for square in us.bishops:
        beyond = ~them.by_pawns & ~us.by_bishops
        f.bishop_moves += len(bishop_attacks(square, us.occupied ^ us.queens) & beyond)
        f.queen_in_line[us.to_move] += bool(bishop_attacks(square, pawns) & them.queens)
    for square in us.rooks:
        beyond = ~them.by_pawns & ~us.attacks_from(square)
        f.rook_moves += len(rook_attacks(square, us.occupied ^ us.queens ^ us.rooks) & beyond)
        f.queen_in_line[us.to_move] += bool(rook_attacks(square, pawns) & them.queens)
    f.connected_rooks += bool(us.by_rooks & us.rooks)
    lines_to_king(us, them, f)


def lines_to_king(us: Army, them: Army, f: Terms) -> None:
    diagonal = bishop_attacks(them.king, us.pawns) & (us.bishops | us.queens)
    straight = rook_attacks(them.king, us.pawns) & (us.rooks | us.queens)
    f.aligned_with_king += len(diagonal | straight)
    for square in diagonal | straight:
        blockers = between(square, them.king) & us.occupied
        if len(blockers) == 1:
            pinned = blockers & them.pieces & ~them.pawns
            f.pinned_pawn += bool(blockers & them.pawns)
            f.pinned_piece[us.to_move] += bool(pinned)
            f.pinned_and_attacked[us.to_move] += bool(pinned & us.attacks_twice)
            f.discovered_check[us.to_move] += bool(blockers & us.pieces)
