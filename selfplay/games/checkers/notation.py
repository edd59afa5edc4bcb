"""Checkers as text, in Portable Draughts Notation (PDN), which numbers the dark squares from Black's side.

8 |  .  1  .  2  .  3  .  4
7 |  5  .  6  .  7  .  8  .
     ...
1 | 29  . 30  . 31  . 32  .
     a  b  c  d  e  f  g  h
"""

import re
from collections.abc import Iterable, Iterator

from selfplay.games.checkers.board import (
    BLACK,
    CROWNING_ROWS,
    DARK,
    MOST_PIECES,
    STEPS,
    WHITE,
    Board,
    find_jumpers,
    origin_of,
    path_of,
    target_of,
)
from selfplay.native.build import lazily_built
from selfplay.native.squares import Squares, only
from selfplay.rules.grid import Grid
from selfplay.storage.errors import SelfplayError, quoted

GRID = Grid(8, 8)  # the board, with a1 as 0 and h8 as 63
SEAT_NAMES = ("Black", "White")
MOST_MOVES = 68  # Jumps keep to one of four lattices of squares, and none allows more than 17 captures.
_LETTERS = "BW"
SQUARE_OF = dict(enumerate(sorted(DARK, key=lambda square: square ^ 56), 1))
_NUMBER_OF = {square: number for number, square in SQUARE_OF.items()}

_TAG = re.compile(r'\[FEN"(.*)"\]')
_FEN = re.compile(r"([BW]):([BW])([^:]*):([BW])([^:]*?)(?::H(\d{1,6}))?(?::F\d{1,6})?\.?", re.ASCII)
_PIECES = re.compile(r"(K?)(\d{1,2})(?:-(\d{1,2}))?", re.ASCII)
_MOVE = re.compile(r"\d{1,2}(?: ?[-x:×] ?\d{1,2})+", re.ASCII)

_compiled_find_jumpers = lazily_built("checkers positions", find_jumpers)


def read_fen(text: str) -> Board:
    """The lists may come in either order and hold ranges. `:H` gives the plies towards a draw, and `:F` is ignored."""
    fen = "".join(text.upper().split())
    found = _FEN.fullmatch(tag[1] if (tag := _TAG.fullmatch(fen)) else fen)
    if not found or found[2] == found[4]:
        raise SelfplayError("it must be the mover, White's squares and Black's, such as B:W21-32:B1-11,K12")
    board = Board(side=_LETTERS.index(found[1]), halfmove_clock=int(found[6] or 0))
    for letter, listed in (found.group(2, 3), found.group(4, 5)):
        for number, is_king in _listed_pieces(listed):
            _put(board, _LETTERS.index(letter), number, is_king)
    if not board.pieces[1 - board.side]:
        raise SelfplayError(f"{SEAT_NAMES[1 - board.side]} has no piece, and so cannot have made the last move")
    _compiled_find_jumpers()(board)
    return board


def _listed_pieces(listed: str) -> Iterator[tuple[int, bool]]:
    for item in filter(None, listed.split(",")):
        found = _PIECES.fullmatch(item)
        if not found or not 1 <= int(found[2]) <= int(found[3] or found[2]) <= len(SQUARE_OF):
            raise SelfplayError(f"{quoted(item)} is not a square from 1 to 32, or a range of them")
        for number in range(int(found[2]), int(found[3] or found[2]) + 1):
            yield number, bool(found[1])


def _put(board: Board, seat: int, number: int, is_king: bool) -> None:
    square = SQUARE_OF[number]
    pieces = [Squares(squares) for squares in board.pieces]
    if square in pieces[BLACK] | pieces[WHITE]:
        raise SelfplayError(f"square {number} is given twice")
    if not is_king and square in CROWNING_ROWS[seat]:
        raise SelfplayError(f"{SEAT_NAMES[seat]}'s piece on {number} must be a king: K{number}")
    if len(pieces[seat]) == MOST_PIECES:
        raise SelfplayError(f"{SEAT_NAMES[seat]} has more than {MOST_PIECES} pieces")
    board.pieces[seat] = pieces[seat] | only(square)
    if is_king:
        board.kings |= only(square)


def write_fen(board: Board) -> str:
    """Standard PDN, which has no place for the plies towards a draw."""

    def listed(seat: int) -> str:
        numbers = sorted(_NUMBER_OF[square] for square in Squares(board.pieces[seat]))
        return ",".join(f"{'K' * (SQUARE_OF[number] in board.kings)}{number}" for number in numbers)

    return f"{_LETTERS[board.side]}:W{listed(WHITE)}:B{listed(BLACK)}"


def _stops(move: int) -> list[int]:
    """The number of each square that the piece stands on, from first to last."""
    squares = [target_of(move)]
    path = path_of(move)
    while path > 1:
        squares.append(squares[-1] - 2 * STEPS[path & 3])
        path >>= 2
    return [_NUMBER_OF[square] for square in (squares[::-1] if path else (origin_of(move), target_of(move)))]


def move_text(board: Board, move: int) -> str:
    return ("x" if path_of(move) else "-").join(map(str, _stops(move)))


def find_move(board: Board, text: str, legal: Iterable[int]) -> int | None:
    """Takes any of the usual separators, and a capture by its first and last squares alone: 15x31."""
    if not _MOVE.fullmatch(text.lower()):
        return None
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    stops = {move: _stops(move) for move in legal}
    fitting = [move for move, path in stops.items() if numbers in (path, [path[0], path[-1]])]
    if len(fitting) > 1:
        raise SelfplayError(f"{quoted(text)} could be {' or '.join(move_text(board, move) for move in fitting)}")
    return fitting[0] if fitting else None


def cells(board: Board) -> list[str]:
    """b and w are men, B and W kings."""
    letters = [""] * GRID.size
    for letter, pieces in zip(_LETTERS, board.pieces):
        for square in Squares(pieces):
            letters[square] = letter if square in board.kings else letter.lower()
    return letters


def draw(board: Board) -> str:
    """The pieces, and beside them the squares' numbers."""
    letters = cells(board)
    lines = []
    for row in reversed(range(8)):
        squares = range(8 * row, 8 * row + 8)
        pieces = " ".join(letters[square] or ("." if square in DARK else " ") for square in squares)
        lines.append(f"{pieces}    " + "".join(f"{_NUMBER_OF.get(square, ''):>2}" for square in squares).rstrip())
    return "\n".join(lines)
