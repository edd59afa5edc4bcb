"""Connect Four: drop a disc into one of seven columns, and win with four in a line.

    6 | 35 36 37 38 39 40 41
    . |  .  .  .  .  .  .  .
    2 |  7  8  9 10 11 12 13
    1 |  0  1  2  3  4  5  6
         a  b  c  d  e  f  g

This file has only the rules. The drawing, the notation and the pattern features all come from the grid.

    selfplay check examples/connect_four.py
    selfplay train examples/connect_four.py --out runs/four --minutes 5
    selfplay train examples/connect_four.py:width=8,line=5
"""

from selfplay.vocabulary import Game, Grid, Int8, Moves, Span, State, array

WIDTH, HEIGHT = 7, 6
LINE = 4
CELLS = WIDTH * HEIGHT
GRID = Grid(WIDTH, HEIGHT, symmetry="mirror")
LINES = GRID.lines(LINE)


class Board(State):
    """A new board is all zeros: empty, with seat 0 to move."""

    cells: Span[Int8] = array(CELLS)  # 0 if empty, 1 for seat 0's disc, 2 for seat 1's
    turn: int


def has_won(board: Board, seat: int) -> bool:
    cells, disc = board.cells, seat + 1
    for line in LINES:
        shared = disc
        for cell in line:
            shared &= cells[cell]
        if shared:
            return True
    return False


def is_full(board: Board) -> bool:
    for cell in range(CELLS - WIDTH, CELLS):
        if board.cells[cell] == 0:
            return False
    return True


def is_over(board: Board) -> bool:
    """Only the seat that has just moved can have won."""
    return has_won(board, 1 - board.turn) or is_full(board)


def moves(board: Board, found: Moves) -> None:
    """A move is the cell where the disc lands: the lowest empty one of its column."""
    for column in range(WIDTH):
        for cell in range(column, CELLS, WIDTH):
            if board.cells[cell] == 0:
                found.add(cell)
                break


def play(board: Board, cell: int) -> None:
    board.cells[cell] = board.turn + 1
    board.turn = 1 - board.turn


def payoff(board: Board, seat: int) -> float:
    """1 for a win, -1 for a loss and 0 for a draw."""
    return int(has_won(board, seat)) - int(has_won(board, 1 - seat))


GAME = Game(
    name="connect-four",
    state=Board,
    grid=GRID,
    max_moves=WIDTH,
    max_plies=CELLS,
    mover=lambda board: board.turn,
    moves=moves,
    play=play,
    is_over=is_over,
    payoff=payoff,
)
