"""Breakthrough, by Dan Troyka: the first to bring a piece to the far row wins.

    8 | O O O O O O O O
    7 | O O O O O O O O
    . |
    2 | X X X X X X X X
    1 | X X X X X X X X
        a b c d e f g h

A piece steps one cell forward, straight or diagonally, to an empty cell. It captures diagonally, and only so.

This file has only the rules. Self-play can find the features:

    selfplay train examples/breakthrough.py --out runs/through --minutes 5
    selfplay discover examples/breakthrough.py --base runs/through --out runs/through-found
"""

from selfplay.vocabulary import Game, Grid, Int8, Moves, Span, State, array

WIDTH = 8
HEIGHT = 8
CELLS = WIDTH * HEIGHT
GRID = Grid(WIDTH, HEIGHT, symmetry="mirror", from_to=True)


class Board(State):
    cells: Span[Int8] = array(CELLS)  # 0 if empty, 1 for seat 0's piece, 2 for seat 1's
    turn: int


def start(board: Board) -> None:
    for cell in range(2 * WIDTH):
        board.cells[cell] = 1
        board.cells[CELLS - 1 - cell] = 2


def is_over(board: Board) -> bool:
    """Whether the seat that has just moved has reached its far row. Having no move ends the game too."""
    first = 0 if board.turn == 0 else CELLS - WIDTH
    for cell in range(first, first + WIDTH):
        if board.cells[cell] == 2 - board.turn:
            return True
    return False


def moves(board: Board, found: Moves) -> None:
    """A move is its origin times the number of cells, plus its target."""
    own = board.turn + 1
    for origin in range(CELLS):
        if board.cells[origin] == own:
            ahead = origin + WIDTH if board.turn == 0 else origin - WIDTH
            if board.cells[ahead] == 0:
                found.add(origin * CELLS + ahead)
            if origin % WIDTH > 0 and board.cells[ahead - 1] != own:
                found.add(origin * CELLS + ahead - 1)
            if origin % WIDTH < WIDTH - 1 and board.cells[ahead + 1] != own:
                found.add(origin * CELLS + ahead + 1)


def play(board: Board, move: int) -> None:
    board.cells[move // CELLS] = 0
    board.cells[move % CELLS] = board.turn + 1
    board.turn = 1 - board.turn


def payoff(board: Board, seat: int) -> float:
    """Whoever is to move at the end has lost."""
    return -1 if seat == board.turn else 1


GAME = Game(
    name="breakthrough",
    state=Board,
    grid=GRID,
    max_moves=6 * WIDTH,
    max_plies=4 * WIDTH * HEIGHT,
    start=start,
    mover=lambda board: board.turn,
    moves=moves,
    play=play,
    is_over=is_over,
    payoff=payoff,
)
