"""Pawn structure, passed pawns, and the king's place among the pawns.

It reads only pawns and kings, so the engine remembers its score instead of working it out at every node.
"""

from selfplay.vocabulary import COUNT, Terms, features, lowest, only, table, tapered
from selfplay.vocabulary.chess import FILES, RANKS, Army, ahead, beside, distance, file, file_of, in_front, rank

BY_RANK = tapered(RANKS)
BY_OPENNESS = tapered(table(["closed", "open"]))
BY_RANK_AND_DISTANCE = tapered(table(RANKS, 8))
# Which file, counted from the nearer edge; then the pawn's rank, where the first stands for no pawn.
BY_COVER = tapered(table(["own file", "beside"], 4, RANKS))


@features(
    isolated=BY_OPENNESS,
    backward=BY_OPENNESS,
    doubled=tapered(COUNT),
    supported=BY_RANK,
    phalanx=BY_RANK,
    passed=BY_RANK,
    passed_file=tapered(FILES),
    passed_supported=BY_RANK,
    candidate=BY_RANK,
    passed_our_king=BY_RANK_AND_DISTANCE,
    passed_their_king=BY_RANK_AND_DISTANCE,
    shelter=BY_COVER,
    storm=BY_COVER,
    blocked_storm=BY_RANK,
    king_to_pawn=tapered(table(8)),
)
def pawns(us: Army, them: Army, f: Terms) -> None:
    """
    isolated: Isolated pawns
    backward: Backward pawns
    doubled: Doubled pawns
    supported: Pawns defended by pawns
    phalanx: Pawns side by side
    passed: Passed pawns
    passed_file: Passed pawns' files
    passed_supported: Protected passed pawns
    candidate: Candidate passed pawns
    passed_our_king: Passed pawns' distance from their own king
    passed_their_king: Passed pawns' distance from the enemy king
    shelter: The king's pawn shelter
    storm: Pawns storming the king
    blocked_storm: A blocked pawn storm
    king_to_pawn: The king's distance from the pawns
    """
    for square in us.pawns:
        structure(us, them, f, square)
        if not ahead(square) & them.pawns and not in_front(square) & us.pawns:
            passed(us, them, f, square)
    cover(us, them, f)


def structure(us: Army, them: Army, f: Terms, square: int) -> None:
    neighbours = us.pawns & beside(file_of(square))
    support = us.pawns & beside(only(square)) >> 8
    phalanx = us.pawns & beside(only(square))
    sentries = them.pawns & ahead(square)
    is_open = not in_front(square) & them.pawns
    if not neighbours:
        f.isolated[is_open] += 1
    elif not neighbours & ~ahead(square) and them.pawns & (beside(only(square)) << 16 | only(square) << 8):
        f.backward[is_open] += 1
    f.doubled += bool(us.pawns & in_front(square))
    f.supported[rank(square)] += len(support)
    f.phalanx[rank(square)] += bool(phalanx)
    if is_open and sentries and len(neighbours & ~ahead(square)) >= len(sentries):
        f.candidate[rank(square)] += 1


def passed(us: Army, them: Army, f: Terms, square: int) -> None:
    f.passed[rank(square)] += 1
    f.passed_file[file(square)] += 1
    f.passed_supported[rank(square)] += bool(us.pawns & beside(only(square)) >> 8)
    f.passed_our_king[rank(square), distance(us.king, square + 8)] += 1
    f.passed_their_king[rank(square), distance(them.king, square + 8)] += 1


def cover(us: Army, them: Army, f: Terms) -> None:
    """On the king's file and those beside it, the nearest pawn of each colour that is not behind the king."""
    centre = min(max(file(us.king), 1), 6)
    for column in range(centre - 1, centre + 2):
        lane = file_of(column) << (us.king & 56)
        ours, theirs = rank(lowest(us.pawns & lane) & 63), rank(lowest(them.pawns & lane) & 63)
        is_beside = column != file(us.king)
        from_edge = min(column, 7 - column)
        f.shelter[is_beside, from_edge, ours] += 1
        if ours and theirs == ours + 1:
            f.blocked_storm[theirs] += 1
        else:
            f.storm[is_beside, from_edge, theirs] += 1
    nearest = 7 if us.pawns | them.pawns else 0
    for square in us.pawns | them.pawns:
        nearest = min(nearest, distance(us.king, square))
    f.king_to_pawn[nearest] += 1
