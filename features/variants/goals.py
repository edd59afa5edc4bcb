"""How near we are to winning by checks, or by reaching the flag region."""

from selfplay.vocabulary import Terms, features, table, tapered
from selfplay.vocabulary.variants import AROUND, KINDS, Army

TURN = ["waiting", "to move"]
LEFT = ["one", "two", "three", "more"]


@features(
    checks_left=tapered(table(LEFT)),
    checks_at_hand=table(LEFT, TURN, 4),  # by the kinds of piece that could give one
    open_lines=table(LEFT),
    pressure=table(LEFT),
    flag_distance=tapered(table(TURN, 8)),
    free_steps=tapered(table(TURN, 4, 3)),  # by the distance, then the safe moves that shorten it
)
def goals(us: Army, them: Army, f: Terms) -> None:
    """
    checks_left: Checks still needed
    checks_at_hand: Checks at hand
    open_lines: Open lines to the king
    pressure: Attacks next to the king
    flag_distance: The distance to the flag region
    free_steps: Safe steps towards the flag region
    """
    if us.checks_left > 0 and them.king >= 0:
        checks(us, them, f, min(us.checks_left, 4) - 1)
    nearest = -1
    for square in us.flag_pieces:
        if nearest < 0 or us.flag_distance[square] < us.flag_distance[nearest]:
            nearest = square
    if nearest >= 0:
        distance = us.flag_distance[nearest]
        steps = 0
        for square in us.moves_from[nearest] & ~them.attacks:
            steps += us.flag_distance[square] < distance
        f.flag_distance[us.to_move, min(distance, 7)] += 1
        f.free_steps[us.to_move, min(distance, 3), min(steps, 2)] += 1


def checks(us: Army, them: Army, f: Terms, left: int) -> None:
    at_hand = 0
    for kind in range(KINDS):
        if us.by_kind[kind] & ~us.pawns and not (us.king >= 0 and us.kinds[us.king] == kind):
            squares = us.attacking_squares(kind, them.king)
            at_hand += bool(squares & us.attacks_by[kind] & ~us.pieces)
            f.open_lines[left] += len(squares & ~them.pieces) / 4
    f.checks_left[left] += 1
    f.checks_at_hand[left, us.to_move, min(at_hand, 3)] += 1
    f.pressure[left] += len(AROUND[them.king] & us.attacks)
