"""Having moves to choose from, now and later, and having the last one."""

from selfplay.vocabulary import COUNT, Terms, features, table, tapered
from selfplay.vocabulary.othello import CORNERS, TURN, Discs, neighbours

MOST_MOVES = 15


@features(
    move=tapered(TURN),
    move_count=tapered(table(TURN, MOST_MOVES + 1)),
    safe_moves=tapered(table(TURN, MOST_MOVES + 1)),
    corner_move=tapered(TURN),
    sole_move=tapered(TURN),
    frontier=tapered(COUNT),
    potential_move=tapered(COUNT),
    turn_by_empties=table(65),
    disc_by_empties=table(65),
)
def mobility(us: Discs, them: Discs, f: Terms) -> None:
    """
    move: Legal moves
    move_count: Having few moves or many
    safe_moves: Moves that give no corner away
    corner_move: Corners that can be taken
    sole_move: Moves that only one side has
    frontier: Frontier discs
    potential_move: Potential mobility
    turn_by_empties: Having the move
    disc_by_empties: Number of discs
    """
    risky = neighbours(CORNERS & us.empty)  # A disc beside an empty corner may give it away.
    f.move[us.to_move] += len(us.moves)
    f.move_count[us.to_move, min(len(us.moves), MOST_MOVES)] += 1
    f.safe_moves[us.to_move, min(len(us.moves & ~risky), MOST_MOVES)] += 1
    f.corner_move[us.to_move] += len(us.moves & CORNERS)
    f.sole_move[us.to_move] += len(us.moves & ~them.moves & ~risky)  # one that they cannot take from us
    f.frontier += len(us.discs & neighbours(us.empty))
    f.potential_move += len(us.empty & neighbours(them.discs))
    f.turn_by_empties[len(us.empty)] += us.to_move
    f.disc_by_empties[len(us.empty)] += len(us.discs)
