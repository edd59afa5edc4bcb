"""Othello's rules. A player with no move must pass; when neither has one, the empty squares go to the winner."""

from selfplay.games.othello.bitboards import CORNERS, flips, legal_squares, neighbours
from selfplay.native.primitives import inline
from selfplay.native.random import mix
from selfplay.native.squares import Squares, only
from selfplay.rules.contract import Moves, State

PASS = 64  # any other move is its square
_FIRST_BLACK = only(28) | only(35)
_FIRST_WHITE = only(27) | only(36)


class Board(State):
    own: Squares  # the mover's discs
    other: Squares
    legal: Squares  # the mover's moves, which the search asks for several times
    seat: int


def start(board: Board) -> None:
    board.own, board.other = _FIRST_BLACK, _FIRST_WHITE
    board.legal = legal_squares(board.own, board.other)


def is_over(board: Board) -> bool:
    return not board.legal and not legal_squares(board.other, board.own)


def moves(board: Board, found: Moves) -> None:
    for square in board.legal:
        found.add(square)
    if not board.legal:
        found.add(PASS)


@inline
def play(board: Board, move: int) -> None:
    own, other = board.own, board.other
    if move != PASS:
        turned = flips(own, other, move)
        own, other = own | turned | only(move), other ^ turned
    board.own = other
    board.other = own
    board.seat = 1 - board.seat
    board.legal = legal_squares(other, own)


def empty_count(board: Board) -> int:
    return 64 - len(board.own | board.other)


def payoff(board: Board, seat: int) -> float:
    lead = len(board.own) - len(board.other)
    margin = lead + empty_count(board) * (int(lead > 0) - int(lead < 0))
    return margin if seat == board.seat else -margin


def key(board: Board) -> int:
    return mix(mix(int(board.own)) + int(board.other)) ^ board.seat << 63


def is_legal(board: Board, move: int) -> bool:
    return move in board.legal if move < PASS else move == PASS and not board.legal


def freedom(board: Board) -> int:
    """Weighted mobility. Moves count most, corners twice; then the empty squares where moves may yet appear."""
    frontier = neighbours(board.other) & ~(board.own | board.other)
    return 4 * (len(board.legal) + len(board.legal & CORNERS)) + len(frontier) + 4 * len(CORNERS & ~board.other)
