"""Reads files with a chess position on each line: FEN or EPD, with any other text before or after it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfplay.games.chess import fen
from selfplay.games.chess.board import Board
from selfplay.native.build import lazily_built
from selfplay.native.primitives import local
from selfplay.native.structs import Block, Byte, Span, Table, size_of
from selfplay.storage.errors import quoted
from selfplay.storage.files import PathText, decode
from selfplay.storage.notices import Notices

_LINES_AT_ONCE = 2**15
_NO_POSITION = -1  # beside the numbers of fen.PROBLEMS
_LEAST_SLASHES = 4  # of a word that is taken for a board, sound or not; a date or a result has fewer
_MOST_TITLE_LINES = 10
_BLANK_OR_COMMENT = re.compile(rb'[\s,;|"]*(?:$|#|//|%)')

_SPACE, _SLASH, _COLON, _ZERO = b" /:0"
_ENDS_WORD = Table(bool, (byte <= 32 or byte in b",;|\"'" for byte in range(256)))
_CONTINUES_NUMBER = Table(bool, (byte in b"./-:" or byte > 127 for byte in range(256)))


@dataclass(frozen=True)
class Rows:
    """Some lines that each hold a sound position."""

    boards: NDArray[np.uint8]  # a row of Board's bytes for each
    lines: NDArray[np.int64]  # their numbers in the file
    remarks: list[bytes]  # each line with `@` in place of its position
    header: str  # the last line of text before the file's first position


def _board_starts_at(line: Span[Byte]) -> int:
    first = slashes = 0
    for at in range(len(line)):
        if _ENDS_WORD[line[at]]:
            first = at + 1
            slashes = 0
        elif line[at] == _COLON:  # a web address
            slashes = -len(line)
        elif line[at] == _SLASH:
            slashes += 1
            if slashes == _LEAST_SLASHES:
                return first
    return _NO_POSITION


def _take_counter(cursor: fen.Cursor) -> int:
    """-1, leaving the cursor where it is, unless spaces and a whole number come next: 1-0 and 0.5 are labels."""
    first = cursor.at
    while cursor.peek() == _SPACE:
        cursor.at += 1
    number = cursor.take_number() if cursor.at > first else -1
    if number < 0 or _CONTINUES_NUMBER[cursor.peek()]:
        cursor.at = first
        return -1
    return number


def _read_line(cursor: fen.Cursor, board: Board) -> int:
    problem = fen.read_four_fields(cursor, board)
    halfmove_clock = _take_counter(cursor)
    if halfmove_clock >= 0:
        board.halfmove_clock = halfmove_clock
        board.move_number = max(_take_counter(cursor), 1)
    return problem


def _read_lines(text: Span[Byte], bounds: Span[int], boards: Span[Board], found: Span[int]) -> None:
    """Line n lies between bounds n and n + 1. `found` gets its problem, and where its position starts and ends."""
    cursor = local(fen.Cursor)
    for n in range(len(bounds) - 1):
        first = bounds[n] + 1
        cursor.text = text[first : bounds[n + 1]]
        cursor.at = _board_starts_at(cursor.text)
        found[3 * n + 1] = first + cursor.at
        found[3 * n] = _NO_POSITION if cursor.at == _NO_POSITION else _read_line(cursor, boards[n])
        found[3 * n + 2] = first + cursor.at


_compiled_read = lazily_built("the EPD reader", _read_lines)


def read_rows(blocks: Iterable[bytes], path: PathText, notices: Notices) -> Iterator[Rows]:
    """Blank lines, comments, and titles above the first position are passed over. Other lines are noted."""
    reader = _Reader(path, notices)
    for block in blocks:
        text = block if block.endswith(b"\n") else block + b"\n"
        bounds = np.concatenate([[-1], np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))])
        for first in range(0, len(bounds) - 1, _LINES_AT_ONCE):
            rows = reader.read(text, bounds[first : first + _LINES_AT_ONCE + 1])
            if rows.remarks:
                yield rows


class _Reader:
    def __init__(self, path: PathText, notices: Notices) -> None:
        self.path = path
        self.notices = notices
        self._boards = Block(Board, _LINES_AT_ONCE)
        self._next_line = 1
        self._first_position_line: int | None = None
        self._titles: list[str] = []

    def read(self, text: bytes, bounds: NDArray[np.int64]) -> Rows:
        found = np.zeros((len(bounds) - 1, 3), np.int64)
        _compiled_read()(np.frombuffer(text, np.uint8), bounds, self._boards, found.ravel())
        problems = found[:, 0]
        lines = self._next_line + np.arange(len(found))
        self._next_line += len(found)
        if self._first_position_line is None and np.any(problems != _NO_POSITION):
            self._first_position_line = int(lines[problems != _NO_POSITION][0])
        is_sound = (problems == fen.SOUND) | (problems == fen.FALSE_CASTLING)
        for n in np.flatnonzero((problems != fen.SOUND) | (found[:, 1] > bounds[:-1] + 1)).tolist():
            line = text[bounds[n] + 1 : bounds[n + 1]]
            if _BLANK_OR_COMMENT.match(line):
                is_sound[n] = False
            elif problems[n] != fen.SOUND:
                self._note(int(problems[n]), line, int(lines[n]))
        places = (part[is_sound].tolist() for part in (bounds[:-1] + 1, found[:, 1], found[:, 2], bounds[1:]))
        remarks = [text[first:starts] + b"@" + text[ends:last] for first, starts, ends, last in zip(*places)]
        boards = self._boards.memory[: len(found)][is_sound].reshape(-1, size_of(Board))
        return Rows(boards, lines[is_sound], remarks, self._titles[-1] if self._titles else "")

    def _note(self, problem: int, text: bytes, line: int) -> None:
        is_above_positions = self._first_position_line is None or line < self._first_position_line
        if problem == fen.FALSE_CASTLING:
            self.notices.mend(fen.CASTLING_DROPPED, self.path, line)
        elif problem != _NO_POSITION:
            self.notices.skip(f"bad position {quoted(decode(text))}: {fen.PROBLEMS[problem]}", self.path, line)
        elif is_above_positions and len(self._titles) < _MOST_TITLE_LINES:
            self._titles.append(decode(text))
        elif decode(text) not in self._titles:  # Files that were joined repeat their header.
            self.notices.skip(f"there is no position in {quoted(decode(text))}", self.path, line)
