"""Where each piece stands as seen from the two kings: so many files aside, so many ranks ahead or behind."""

from typing import Any

from selfplay.vocabulary import Squares, Terms, features, per_piece, table, tapered
from selfplay.vocabulary.chess import Army, file, rank

# Files aside; then ranks, from 0 for seven below the king, through 7 for level with it, to 14.
OFFSETS = tapered(table(8, 15))


@per_piece
@features(
    knight_to_ours=OFFSETS,
    knight_to_theirs=OFFSETS,
    bishop_to_ours=OFFSETS,
    bishop_to_theirs=OFFSETS,
    rook_to_ours=OFFSETS,
    rook_to_theirs=OFFSETS,
    queen_to_ours=OFFSETS,
    queen_to_theirs=OFFSETS,
)
def kings(us: Army, them: Army, f: Terms) -> None:
    """
    knight_to_ours: Knights' places around their own king
    knight_to_theirs: Knights' places around the enemy king
    bishop_to_ours: Bishops' places around their own king
    bishop_to_theirs: Bishops' places around the enemy king
    rook_to_ours: Rooks' places around their own king
    rook_to_theirs: Rooks' places around the enemy king
    queen_to_ours: Queen's place around her own king
    queen_to_theirs: Queen's place around the enemy king
    """
    relate(us, them, us.knights, f.knight_to_ours, f.knight_to_theirs)
    relate(us, them, us.bishops, f.bishop_to_ours, f.bishop_to_theirs)
    relate(us, them, us.rooks, f.rook_to_ours, f.rook_to_theirs)
    relate(us, them, us.queens, f.queen_to_ours, f.queen_to_theirs)


def relate(us: Army, them: Army, pieces: Squares, to_ours: Any, to_theirs: Any) -> None:
    for square in pieces:
        to_ours[abs(file(square) - file(us.king)), rank(square) - rank(us.king) + 7] += 1
        to_theirs[abs(file(square) - file(them.king)), rank(square) - rank(them.king) + 7] += 1
