"""The backgammon board, and what a roll or a move does to it.

Each seat numbers the points for itself, and moves from 24 down to 1. Its point p is the other's 25 - p.

    13 14 15 16 17 18 | 19 20 21 22 23 24      25 is the bar
    12 11 10  9  8  7 |  6  5  4  3  2  1       0 is off the board

A roll is ten times the higher die plus the lower. A move has a byte for each step, the first step lowest: the point
that a man leaves times 8, plus the die. A pass has no steps.
"""

from selfplay.native.squares import Squares
from selfplay.native.structs import Int8, Span, Table, array
from selfplay.rules.contract import CHANCE, State

OFF = 0  # the index of the men borne off, among the points
BAR = 25  # the index of the bar
PLACES = 26
MEN = 15
HOME = Squares(0b1111110)  # the set of points 1 to 6, the home board
POINTS = Squares(2**BAR - 2)
STEP_BITS = 8
ROLLS = Table(int, (10 * high + low for high in range(1, 7) for low in range(1, high + 1)))
OPENING = Table(int, ({24: 2, 13: 5, 8: 3, 6: 5}.get(point, 0) for point in range(PLACES)))


class Board(State):
    men: Span[Int8] = array(2 * PLACES)  # [seat][point]
    turn: Int8
    roll: Int8  # 0 until the dice are thrown
    is_opening: bool  # The first roll of a game is never a double.

    def men_of(self, seat: int) -> Span[Int8]:
        return self.men[seat * PLACES : (seat + 1) * PLACES]


def start(board: Board) -> None:
    for point in range(PLACES):
        board.men[point] = board.men[PLACES + point] = OPENING[point]
    board.is_opening = True


def mover(board: Board) -> int:
    return board.turn if board.roll else CHANCE


def is_double(roll: int) -> bool:
    return roll % 11 == 0


def probability(board: Board, roll: int) -> float:
    return (1 if is_double(roll) else 2) / (30 if board.is_opening else 36)


def step_code(source: int, die: int) -> int:
    return source << 3 | die


def first_step(move: int) -> tuple[int, int]:
    """The points that a move's first step leaves and reaches."""
    source = move >> 3 & 31
    return source, max(source - (move & 7), OFF)


def play(board: Board, move: int) -> None:
    if not board.roll:
        board.roll = move
        board.is_opening = False
        return
    ours, theirs = board.men_of(board.turn), board.men_of(1 - board.turn)
    while move:
        source, target = first_step(move)
        ours[source] -= 1
        ours[target] += 1
        if target != OFF and theirs[BAR - target]:
            theirs[BAR - target] = 0
            theirs[BAR] += 1
        move >>= STEP_BITS
    board.turn = 1 - board.turn
    board.roll = 0


def is_over(board: Board) -> bool:
    return board.men[OFF] == MEN or board.men[PLACES + OFF] == MEN


def rearmost(men: Span[Int8]) -> int:
    point = BAR
    while point > OFF and not men[point]:
        point -= 1
    return point


def payoff(board: Board, seat: int) -> float:
    """1 for a win, 2 if the loser has borne none off, and 3 if it also has a man on the bar or in the far home."""
    has_won = board.men_of(seat)[OFF] == MEN
    loser = board.men_of(1 - seat if has_won else seat)
    points = 1 if loser[OFF] else 3 if rearmost(loser) > 18 else 2
    return points if has_won else -points
