"""Tic-tac-toe: the smallest example of the game contract.

3 | 6 7 8
2 | 3 4 5
1 | 0 1 2
    a b c
"""

from selfplay.native.squares import Squares, only
from selfplay.native.structs import Span, Table, array
from selfplay.rules.contract import Game, Moves, Recipe, Side, State, View
from selfplay.rules.grid import Grid
from selfplay.storage.errors import SelfplayError

GRID = Grid(3, 3, symmetry="square")
BOARD = Squares(0b111_111_111)
# The eight winning lines, each a set of cells. An octal digit is a row.
LINES = Table(Squares, map(Squares, (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)))


class Board(State):
    marks: Span[Squares] = array(2)  # X's, then O's


class Marks(Side):
    """One player's marks."""

    marks: Squares  # the cells that hold them


def has_line(marks: Squares) -> bool:
    for line in LINES:
        if marks & line == line:
            return True
    return False


def mover(board: Board) -> int:
    return len(board.marks[0] | board.marks[1]) & 1


def is_over(board: Board) -> bool:
    return has_line(board.marks[0]) or has_line(board.marks[1]) or board.marks[0] | board.marks[1] == BOARD


def moves(board: Board, found: Moves) -> None:
    for cell in BOARD & ~(board.marks[0] | board.marks[1]):
        found.add(cell)


def play(board: Board, cell: int) -> None:
    board.marks[mover(board)] |= only(cell)


def payoff(board: Board, seat: int) -> float:
    return int(has_line(board.marks[seat])) - int(has_line(board.marks[1 - seat]))


def describe(board: Board, seat: int, side: Marks) -> None:
    side.marks = board.marks[seat]


def cells(board: Board) -> list[str]:
    crosses, noughts = map(Squares, board.marks)
    return ["X" if cell in crosses else "O" if cell in noughts else "" for cell in range(9)]


def read_position(text: str) -> Board:
    letters = text.upper()
    if len(letters) != 9 or set(letters) - set("XO-"):
        raise SelfplayError("it must be nine of X, O and -, for a1, b1, c1, a2, ...")
    marks = [Squares(sum(1 << cell for cell in range(9) if letters[cell] == mark)) for mark in "XO"]
    lead = len(marks[0]) - len(marks[1])
    if lead not in (0, 1):
        raise SelfplayError("X moves first, so X must have as many marks as O, or one more")
    if has_line(marks[lead]):
        raise SelfplayError("a move was made after the game was won")
    return Board(marks=[int(squares) for squares in marks])


GAME = Game(
    name="tic-tac-toe",
    state=Board,
    max_moves=9,
    max_plies=9,
    mover=mover,
    moves=moves,
    play=play,
    payoff=payoff,
    is_over=is_over,
    move_text=lambda board, cell: GRID.names[cell],
    ending=lambda board: "three in a row" if any(has_line(Squares(marks)) for marks in board.marks) else "full board",
    read_position=read_position,
    write_position=lambda board: "".join(mark or "-" for mark in cells(board)),
    seat_names=("X", "O"),
    grid=GRID,
    cells=cells,
    view=View(side=Marks, describe=describe),
    vocabulary=f"{__package__}.vocabulary",
    recipe=Recipe(
        features=("cells", "lines"),
        depth=2,
        first_games=1000,
        opening_plies=1,
        random_moves=0.15,
        lambda_=0.5,
        penalty=1.0,
        match_depth=2,  # Any deeper, the search alone draws most games.
        match_opening_plies=2,
    ),
)
