"""Checkers as features see it. The board is turned round for Black, so that `us` always plays up it."""

from selfplay.games.checkers.board import BLACK, MOST_PIECES, WHITE, Board, empty_squares, find_jumpers
from selfplay.native.primitives import flip
from selfplay.native.squares import Squares, only
from selfplay.rules.contract import Pieces, Side, View

_FEWEST_PIECES = 4  # with no more than these, the endgame's weights count alone


class Team(Side):
    """One colour's pieces."""

    men: Squares  # the uncrowned pieces
    kings: Squares  # the crowned pieces
    pieces: Squares  # men and kings
    empty: Squares  # the dark squares with no piece of either colour


def _rotated(squares: Squares) -> Squares:
    """A half turn: upside down, then left to right."""
    squares = flip(squares)
    squares = squares >> 1 & 0x5555555555555555 | (squares & 0x5555555555555555) << 1
    squares = squares >> 2 & 0x3333333333333333 | (squares & 0x3333333333333333) << 2
    return squares >> 4 & 0x0F0F0F0F0F0F0F0F | (squares & 0x0F0F0F0F0F0F0F0F) << 4


def _upright(squares: Squares, seat: int) -> Squares:
    return _rotated(squares) if seat == BLACK else squares


def describe(board: Board, seat: int, team: Team) -> None:
    team.pieces = _upright(board.pieces[seat], seat)
    team.empty = _upright(empty_squares(board), seat)
    team.kings = team.pieces & _upright(board.kings, seat)
    team.men = team.pieces ^ team.kings


def reflect(team: Team, seen: Team) -> None:
    seen.men = _rotated(team.men)
    seen.kings = _rotated(team.kings)
    seen.empty = _rotated(team.empty)
    seen.pieces = seen.men | seen.kings


def phase(board: Board) -> float:
    gone = 2 * MOST_PIECES - len(board.pieces[BLACK] | board.pieces[WHITE])
    return gone * (1 / (2 * MOST_PIECES - _FEWEST_PIECES))


def remove_piece(board: Board, seat: int, kind: int, nth: int) -> bool:
    for square in board.pieces[seat] & (board.kings if kind else ~board.kings):
        if nth == 0:
            board.pieces[seat] ^= only(square)
            board.kings &= ~only(square)
            find_jumpers(board)
            return True
        nth -= 1
    return False


VIEW = View(side=Team, describe=describe, reflect=reflect, phases=("opening", "endgame"), phase=phase, tapered=True)
PIECES = Pieces(names=("man", "king"), remove=remove_piece)
