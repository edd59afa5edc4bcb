"""What our pieces can do: move safely, threaten, run for a king, and close in."""

from selfplay.vocabulary import COUNT, Squares, Terms, features, only, table, tapered
from selfplay.vocabulary.checkers import Team, backward, forward, row, shifted

TURN = ["waiting", "to move"]
STANDING = ["behind", "level", "ahead"]
ODD_ROWS = Squares(0x00FF00FF00FF00FF)


@features(
    to_move=tapered(COUNT),
    safe_moves=tapered(table(TURN, 9)),
    threats=tapered(table(TURN, 3)),
    runaway=tapered(table(TURN, 7)),
    king_freedom=tapered(table(5)),
    king_distance=table(STANDING, 8),
    opposition=table(13),
)
def activity(us: Team, them: Team, f: Terms) -> None:
    """
    to_move: Having the move
    safe_moves: Safe moves
    threats: Threats to jump
    runaway: Men with a free run to be crowned
    king_freedom: Kings' safe moves
    king_distance: Kings' distance from the enemy
    opposition: The opposition
    """
    f.to_move += us.to_move
    f.threats[us.to_move, min(len(threatened(us, them)), 2)] += 1
    safe = count_safe_moves(us, them, f)
    f.safe_moves[us.to_move, min(safe, 8)] += 1
    for square in us.men & unguarded(them):
        f.runaway[us.to_move, row(square)] += 1
    lead = len(us.pieces) - len(them.pieces)
    for square in us.kings:
        f.king_distance[(lead >= 0) + (lead > 0), distance(square, them.pieces)] += 1
    if us.to_move and lead == 0:  # "The move": if the pieces paired off, they would be the first to be blocked.
        f.opposition[len(us.pieces)] += len((us.pieces | them.pieces) & ODD_ROWS) & 1


def threatened(us: Team, them: Team) -> Squares:
    """Their pieces that we could jump."""
    victims = Squares(0)
    for step in (7, 9):
        victims |= shifted(us.pieces, step) & shifted(us.empty, -step)
        victims |= shifted(us.kings, -step) & shifted(us.empty, step)
    return victims & them.pieces


def safe_targets(us: Team, them: Team, step: int) -> Squares:
    """The empty squares on which a piece that arrives by this step cannot be jumped."""
    across = 16 - abs(step)
    head_on = shifted(them.pieces if step > 0 else them.kings, -step)
    from_above = shifted(them.pieces, -across) & shifted(us.empty, across)
    from_below = shifted(them.kings, across) & shifted(us.empty, -across)
    return us.empty & ~(head_on | from_above | from_below)


def count_safe_moves(us: Team, them: Team, f: Terms) -> int:
    up_left, up_right = shifted(safe_targets(us, them, 7), -7), shifted(safe_targets(us, them, 9), -9)
    total = len(us.men & up_left) + len(us.men & up_right)
    if us.kings:
        down_left, down_right = shifted(safe_targets(us, them, -9), 9), shifted(safe_targets(us, them, -7), 7)
        for square in us.kings:
            ways = (square in up_left) + (square in up_right) + (square in down_left) + (square in down_right)
            f.king_freedom[ways] += 1
            total += ways
    return total


def unguarded(them: Team) -> Squares:
    """The squares from which a man has a path to the last row that no piece of theirs stands on or next to."""
    open_squares = them.empty & ~backward(them.pieces) & ~forward(them.kings)
    path = them.empty >> 56 << 56
    for _ in range(3):
        path |= backward(path) & open_squares
    return backward(path)


def distance(square: int, targets: Squares) -> int:
    """In steps to the nearest of `targets`, on an empty board."""
    reach = only(square)
    steps = 0
    while steps < 7 and not reach & targets:
        reach |= forward(reach) | backward(reach)
        steps += 1
    return steps
