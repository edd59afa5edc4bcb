"""Atari Go on 4x4: the first capture wins. It is written with coordinates, a deque and sets of tuples."""

from collections import deque
from enum import IntEnum

from selfplay.vocabulary import Game, Grid, Int8, Span, State, array

SIZE = 4
STEPS = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}


class Stone(IntEnum):
    NONE = 0
    BLACK = 1
    WHITE = 2

    @property
    def other(self):
        return Stone.BLACK if self == Stone.WHITE else Stone.WHITE


class Board(State):
    cells: Span[Int8] = array(SIZE * SIZE)
    turn: int


def to_grid(board):
    return [list(board.cells[row * SIZE : (row + 1) * SIZE]) for row in range(SIZE)]


def around(x, y):
    for dx, dy in STEPS.values():
        if x + dx in range(SIZE) and y + dy in range(SIZE):
            yield x + dx, y + dy


def liberties(grid, point):
    x, y = point
    colour, group, free = grid[y][x], {point}, set()
    queue = deque([point])
    while len(queue) > 0:
        for nx, ny in around(*queue.popleft()):
            if grid[ny][nx] == Stone.NONE:
                free.add((nx, ny))
            elif grid[ny][nx] == colour and (nx, ny) not in group:
                group |= {(nx, ny)}
                queue.append((nx, ny))
    return free


def captured(grid, colour) -> tuple | None:
    stones = [(x, y) for y, row in enumerate(grid) for x, stone in enumerate(row) if stone == colour]
    return next((point for point in stones if not liberties(grid, point)), None)


def moves(board, found):
    grid, me = to_grid(board), Stone(board.turn + 1)
    if captured(grid, me):
        return
    legal = []
    for y in range(SIZE):
        for x in range(SIZE):
            if grid[y][x] == Stone.NONE:
                trial = [row[:] for row in grid]
                trial[y][x] = me
                if liberties(trial, (x, y)) or captured(trial, me.other) is not None:
                    legal.append((x, y))
    for x, y in sorted(legal, key=lambda p: (abs(p[0] - 1.5) + abs(p[1] - 1.5), p)):
        found.add(y * SIZE + x)


def play(board, move):
    board.cells[move] = Stone.WHITE if board.turn else Stone.BLACK
    board.turn = 1 - board.turn


GAME = Game(
    state=Board,
    grid=Grid(SIZE, SIZE),
    max_moves=SIZE**2,
    max_plies=SIZE**2 + 1,
    mover=lambda board: board.turn,
    moves=moves,
    play=play,
    payoff=lambda board, seat: {True: -1, False: 1}[seat == board.turn],
)
