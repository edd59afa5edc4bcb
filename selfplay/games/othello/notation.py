"""Othello as text: `f5` or `pass` for a move, and 64 squares and the mover for a position."""

import re

from selfplay.games.othello.bitboards import legal_squares
from selfplay.games.othello.board import PASS, Board
from selfplay.native.squares import Squares
from selfplay.rules.grid import Grid
from selfplay.storage.errors import SelfplayError

GRID = Grid(8, 8, symmetry="square", top_down=True)  # the board, for `patterns`
_MARKS = "XO"
_OTHER_SPELLINGS = str.maketrans("*BW0._", "XXOO--")  # as other programs write discs and empty squares
_POSITION = re.compile(r"([XO-]{64})([XO]);?")


def move_text(board: Board, move: int) -> str:
    return "pass" if move == PASS else GRID.names[move]


def read_move(board: Board, text: str) -> int | None:
    return PASS if text.lower() in ("pa", "ps", "--") else None


def cells(board: Board) -> list[str]:
    own, other = _MARKS[board.seat], _MARKS[1 - board.seat]
    return [own if square in board.own else other if square in board.other else "" for square in range(64)]


def write_position(board: Board) -> str:
    return "".join(mark or "-" for mark in cells(board)) + " " + _MARKS[board.seat]


def read_position(text: str) -> Board:
    """Rows may be set apart by spaces, slashes or new lines."""
    letters = "".join(text.replace("/", " ").split()).upper().replace("BLACK", "X").replace("WHITE", "O")
    found = _POSITION.fullmatch(letters.translate(_OTHER_SPELLINGS))
    if not found:
        raise SelfplayError("it must be 64 of X (Black), O and - for a1, b1, ..., then a space and the mover, X or O")
    seat = _MARKS.index(found[2])
    own, other = (_squares_with(found[1], _MARKS[owner]) for owner in (seat, 1 - seat))
    return Board(own=own, other=other, legal=legal_squares(own, other), seat=seat)


def _squares_with(letters: str, mark: str) -> Squares:
    return Squares(sum(1 << square for square, letter in enumerate(letters) if letter == mark))
