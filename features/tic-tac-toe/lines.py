"""Lines that we can still complete, and what they threaten. Each counts apart for the side to move and the other."""

from selfplay.vocabulary import Squares, Terms, features, table
from selfplay.vocabulary.tic_tac_toe import LINES, Marks

TURN = table(["waiting", "to move"])


@features(open_one=TURN, open_two=TURN, fork=TURN, fork_next=TURN, forced_fork=TURN)
def lines(us: Marks, them: Marks, f: Terms) -> None:
    """
    open_one: Open lines with one mark
    open_two: A threat to win
    fork: Two threats at once
    fork_next: A fork on the next move
    forced_fork: A block that makes a fork
    """
    wins, forks = threats(us, them)
    their_wins, _ = threats(them, us)
    for line in LINES:
        f.open_one[us.to_move] += not line & them.marks and len(line & us.marks) == 1
    f.open_two[us.to_move] += bool(wins)
    f.fork[us.to_move] += len(wins) > 1
    f.fork_next[us.to_move] += bool(forks) and not their_wins
    f.forced_fork[us.to_move] += bool(forks & their_wins)  # the cell that we must block on makes a fork


def threats(us: Marks, them: Marks) -> tuple[Squares, Squares]:
    """The cells that would complete a line, and those that would make two lines of two."""
    wins = promising = forks = Squares(0)
    for line in LINES:
        if not line & them.marks:
            empty = line & ~us.marks
            if len(empty) == 1:
                wins |= empty
            elif len(empty) == 2:
                forks |= promising & empty
                promising |= empty
    return wins, forks
