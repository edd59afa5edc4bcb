"""The count as it stands: stones, the empty points that they claim, and komi. And how far in our stones are."""

from selfplay.vocabulary import COUNT, Squares, Terms, features, table, tapered
from selfplay.vocabulary.go import GRID, Stones

TERM = tapered(COUNT)
WIDTH = GRID.width
ENDS = Squares(1 | 1 << WIDTH - 1)
NEXT_TO_ENDS = Squares(2 | 1 << WIDTH - 2)


@features(stone=TERM, territory=TERM, komi=TERM, to_move=TERM, line=tapered(table(["first", "second"])))
def area(us: Stones, them: Stones, f: Terms) -> None:
    """
    stone: Number of stones
    territory: Territory
    komi: Komi
    to_move: Having the move
    line: Stones on the first and second lines
    """
    f.stone += us.stones
    f.territory += us.territory
    f.komi += us.komi
    f.to_move += us.to_move
    first = second = 0
    for row in range(WIDTH):
        columns = us.rows[row]
        first += len(columns if row in ENDS else columns & ENDS)
        if row not in ENDS:
            second += len(columns & (~ENDS if row in NEXT_TO_ENDS else NEXT_TO_ENDS))
    f.line[0] += first
    f.line[1] += second
