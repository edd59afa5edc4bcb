"""Go as text. Columns are letters without i, and row 1 is at the bottom, as in GTP.

A position is its rows from the top down, with slashes between; the mover, X (Black) or O; and then any of: the points
that the ko rule forbids, `pass` for each pass just made, and `komi=6.5`.
"""

import re

from selfplay.native.build import lazily_built
from selfplay.rules.grid import Grid
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.limits import real_number

from . import KOMI, WIDTH
from . import board as rules
from .board import BLACK, NO_POINT, PASS, WHITE, Board
from .points import SIZE, any_of, either, load, meet, single, store, stored_bits, stored_words

GRID = Grid(WIDTH, WIDTH, symmetry="square", letters="abcdefghjklmnopqrst"[:WIDTH])  # the board, of the size played
MOVE_NAMES = (*GRID.names, "pass")
_MARKS = "XO"
_LARGEST_KOMI = 1e9
_EXAMPLE = "/".join([f"{WIDTH}"] * (WIDTH - 3) + [f"2X{WIDTH - 3}"] + [f"{WIDTH}"] * 2) + " O"
_EMPTY_RUN = re.compile(r"1\d|\d" if WIDTH > 9 else r"\d")


def star_points() -> tuple[str, ...]:
    """In the order of GTP's fixed handicap: the corners and, on an odd board from 9×9, the sides and the centre."""
    low = 3 if WIDTH >= 12 else 2
    high = WIDTH - 1 - low
    middle = WIDTH // 2
    places = [(low, low), (high, high), (low, high), (high, low)]
    if WIDTH % 2 and WIDTH >= 9:
        places += [(low, middle), (high, middle), (middle, low), (middle, high), (middle, middle)]
    return tuple(GRID.names[row * WIDTH + column] for column, row in places)


def _finish_setting_up(board: Board) -> int:
    """Gives a point whose stone has no liberty, or NO_POINT."""
    board.hash = rules.hash_of(load(board.stones, BLACK), load(board.stones, WHITE), BLACK)
    rules.remember(board, board.hash)
    for point in range(SIZE):
        for colour in range(2):
            stone = single(point)
            stones = load(board.stones, colour)
            if meet(stone, stones) and any_of(rules.chain_without_liberties(stone, stones, rules.empty_points(board))):
                return point
    return NO_POINT


def _forbid(board: Board, point: int) -> bool:
    """Pretends that the board after this move has been seen. False if the move is illegal already."""
    if not rules.is_legal(board, point):
        return False
    stone = single(point)
    captured = rules.captured_by(board, stone)
    rules.remember(board, rules.hash_after(board, stone, captured))
    store(board.captures, board.side, either(load(board.captures, board.side), stone))
    if board.ko == NO_POINT and not board.passes and rules.takes_ko(board, stone, captured):
        board.ko = point
    return True


def _is_forbidden(board: Board, point: int) -> bool:
    stone = single(point)
    return meet(stone, rules.empty_points(board)) and rules.repeats(board, stone, rules.captured_by(board, stone))


_compiled_finish = lazily_built("Go positions", _finish_setting_up)
_compiled_forbid = lazily_built("the ko in Go positions", _forbid)
_compiled_is_forbidden = lazily_built("the text of Go positions", _is_forbidden)


def read_position(text: str) -> Board:
    words = text.lower().split()
    if len(words) < 2 or words[1] not in ("x", "o"):
        raise SelfplayError(f"it must be the rows from the top, then X or O for the mover, as in {_EXAMPLE}")
    marks = _read_rows(words[0])
    notes = words[2:]
    board = Board(side=_MARKS.index(words[1].upper()), passes=notes.count("pass"), ko=NO_POINT, komi=KOMI)
    board.stones = [word for mark in "xo" for word in stored_words(p for p in range(SIZE) if marks[p] == mark)]
    if (smothered := _compiled_finish()(board)) != NO_POINT:
        raise SelfplayError(f"the stone on {MOVE_NAMES[smothered]} has no liberty")
    if board.passes > 2:
        raise SelfplayError("the game ends after two passes")
    for note in notes:
        _read_note(board, note)
    return board


def _read_rows(text: str) -> str:
    """A letter for each point."""
    if stray := re.search(r"[^xo0-9/.-]|(?<!1)0", text):
        raise SelfplayError(f"{quoted(stray[0])} is not X, O or a number of empty points")
    rows = _EMPTY_RUN.sub(lambda run: "." * int(run[0]), text).split("/")[::-1]
    if len(rows) != WIDTH:
        raise SelfplayError(f"it must have {WIDTH} rows with / between them, not {len(rows)}")
    for number, row in enumerate(rows, 1):
        if len(row) != WIDTH:
            raise SelfplayError(f"row {number} has {len(row)} points, not {WIDTH}")
    return "".join(rows)


def _read_note(board: Board, note: str) -> None:
    if note.startswith("komi="):
        board.komi = read_komi(note.removeprefix("komi="))
    elif note not in MOVE_NAMES:
        raise SelfplayError(f"{quoted(note)} is not a point, pass or komi=NUMBER")
    elif note != "pass" and not _compiled_forbid()(board, MOVE_NAMES.index(note)):
        raise SelfplayError(f"{note} cannot be forbidden by ko, since it could not be played anyway")


def read_komi(text: str) -> float:
    try:
        komi = float(text)
    except ValueError:
        raise SelfplayError(f"komi must be a number, not {quoted(text)}") from None
    return real_number("komi", komi, -_LARGEST_KOMI, _LARGEST_KOMI)


def write_position(board: Board) -> str:
    marks = "".join(mark or "." for mark in cells(board))
    rows = "/".join(marks[first : first + WIDTH] for first in reversed(range(0, SIZE, WIDTH)))
    is_forbidden = _compiled_is_forbidden()
    forbidden = sorted((point for point in range(SIZE) if is_forbidden(board, point)), key=lambda p: p != board.ko)
    notes = [MOVE_NAMES[move] for move in forbidden + [PASS] * board.passes]
    notes += [f"komi={board.komi:.15g}"] * (board.komi != KOMI)
    return " ".join([re.sub(r"\.+", lambda run: str(len(run[0])), rows), _MARKS[board.side], *notes])


def cells(board: Board) -> list[str]:
    """X is Black and O is White."""
    black = stored_bits(board.stones, BLACK)
    white = stored_bits(board.stones, WHITE)
    return ["X" if black >> point & 1 else "O" if white >> point & 1 else "" for point in range(SIZE)]
