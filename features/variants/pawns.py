"""Pawn structure, passed pawns, and the pawns in front of the king. The engine remembers its score."""

from selfplay.vocabulary import COUNT, Terms, features, table, tapered
from selfplay.vocabulary.variants import AHEAD, AROUND, BESIDE, FILE_OF, HEIGHT, RANK, RANKS, WIDTH, Army

BY_RANK = tapered(RANKS)
BY_OPENNESS = tapered(table(["closed", "open"]))
BY_DISTANCE = tapered(table(RANKS, 6))


@features(
    isolated=BY_OPENNESS,
    backward=BY_OPENNESS,
    doubled=tapered(COUNT),
    supported=BY_RANK,
    phalanx=BY_RANK,
    passed=BY_RANK,
    passed_our_king=BY_DISTANCE,
    passed_their_king=BY_DISTANCE,
    shelter=tapered(table(["own file", "beside"], 4)),
    storm=tapered(table(5)),
)
def pawns(us: Army, them: Army, f: Terms) -> None:
    """
    isolated: Isolated pawns
    backward: Backward pawns
    doubled: Doubled pawns
    supported: Protected pawns
    phalanx: Pawns side by side
    passed: Passed pawns
    passed_our_king: Passed pawns' distance from their own king
    passed_their_king: Passed pawns' distance from the enemy king
    shelter: The king's pawn shelter
    storm: Pawns storming the king
    """
    ours = us.seat * WIDTH * HEIGHT
    theirs = them.seat * WIDTH * HEIGHT
    for square in us.pawns:
        rank = RANK[ours + square]
        ahead = AHEAD[ours + square]
        behind = AHEAD[theirs + square]
        neighbours = us.pawns & BESIDE[square]
        is_open = not them.pawns & FILE_OF[square] & ahead
        f.isolated[is_open] += not neighbours
        f.backward[is_open] += bool(neighbours) and not neighbours & ~ahead
        f.doubled += bool(us.pawns & FILE_OF[square] & ahead)
        f.supported[rank] += len(neighbours & AROUND[square] & behind)
        f.phalanx[rank] += bool(neighbours & ~ahead & ~behind)
        if is_open and not them.pawns & BESIDE[square] & ahead:
            f.passed[rank] += 1
            if us.king >= 0 and them.king >= 0:
                f.passed_our_king[rank, min(distance(us.king, square), 5)] += 1
                f.passed_their_king[rank, min(distance(them.king, square), 5)] += 1
    if us.king >= 0:
        in_front = (FILE_OF[us.king] | BESIDE[us.king]) & ~AHEAD[theirs + us.king]
        for square in us.pawns & in_front:
            f.shelter[square in BESIDE[us.king], min(RANK[ours + square] - RANK[ours + us.king], 3)] += 1
        for square in them.pawns & in_front:
            f.storm[min(RANK[ours + square] - RANK[ours + us.king], 4)] += 1


def distance(first: int, second: int) -> int:
    """In king's moves."""
    return max(abs(first % WIDTH - second % WIDTH), abs(first // WIDTH - second // WIDTH))
