"""Pawns race to the far row of an 8x8 board. It is written with ints as masks, which use bit 63."""

from selfplay.vocabulary import COUNT, Game, State, features

FULL = (1 << 64) - 1
LAST_ROW, FIRST_ROW = 0xFF << 56, 0xFF


class Board(State):
    white: int
    black: int
    turn: int


def start(board):
    board.white = 0b10000001 << 32
    board.black = sum(1 << square for square in (56, 63))


def squares(mask):
    while mask:
        low = mask & -mask
        yield low.bit_length() - 1
        mask ^= low


def moves(board, found):
    if board.white & LAST_ROW or board.black & FIRST_ROW:
        return
    if board.turn == 0:
        targets = (board.white << 8 | board.white << 7) & ~board.white & FULL
    else:
        targets = board.black >> 8 & ~board.white
    for square in squares(targets):
        found.add(square)


def play(board, move):
    bit = 1 << move
    if board.turn == 0:
        board.white ^= bit | (bit >> 8 if board.white & bit >> 8 else bit >> 7)
        board.black &= ~bit
    else:
        board.black ^= bit | bit << 8
    board.turn = 1 - board.turn


@features(at_home=COUNT)
def home(us, them, f):
    if us.seat == 1:
        f.at_home += (us.state.black >> 56).bit_count()


GAME = Game(
    state=Board,
    max_moves=4,
    max_plies=40,
    start=start,
    mover=lambda b: b.turn,
    moves=moves,
    play=play,
    payoff=lambda b, seat: -1 if seat == b.turn else 1,
)
