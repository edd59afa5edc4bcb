"""Reads files with a chess position on each line: FEN or EPD, with any other text before or after it."""

import itertools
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
from selfplay.regression.labels import POSITION
from selfplay.storage.errors import quoted
from selfplay.storage.files import PathText, decode
from selfplay.storage.notices import Notices

_LINES_AT_ONCE = 2**15
_NO_POSITION = -1  # beside the numbers of fen.PROBLEMS
_LEAST_SLASHES = 4  # of a word that is taken for a board, sound or not; a date or a result has fewer
_MOST_TITLE_LINES = 10
_BLANK_OR_COMMENT = re.compile(rb'[\s,;|"]*(?:$|#|//|%)')
_LONGEST_CELL = 10_000  # of those with line breaks; an opening quote with no end so near is taken for a slip
_QUOTED_CELL = re.compile(rb'"(?<![^,;|\t\n]")(?:[^"]|""){0,%d}+(?:"(?=[,;|\t\n])|\Z)' % _LONGEST_CELL)

_SPACE, _SLASH, _COLON, _COMMA, _SEMICOLON, _ZERO, _NINE = b" /:,;09"
_ENDS_WORD = Table(bool, (byte <= 32 or byte in b",;|\"'" for byte in range(256)))
_CONTINUES_NUMBER = Table(bool, (byte in b"./-:" or byte > 127 for byte in range(256)))


@dataclass(frozen=True)
class Rows:
    """Some lines that each hold a sound position."""

    boards: NDArray[np.uint8]  # a row of Board's bytes for each
    lines: NDArray[np.int64]  # their numbers in the file
    remarks: list[bytes]  # each line with POSITION in place of its position
    header: str  # the last line of text before the file's first position


def _board_starts_at(line: Span[Byte], after: int) -> int:
    first = after
    slashes = 0
    for at in range(after, len(line)):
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


def _could_be_label(text: Span[Byte], at: int) -> bool:
    """Whether the number that ends here is the line's last word, or the start of a last word such as 0,5."""
    if at + 1 < len(text) and text[at] == _COMMA and text[at - 2] == _SPACE and text[at - 1] <= _ZERO + 1:
        at += 1
        while at < len(text) and _ZERO <= text[at] <= _NINE:
            at += 1
    for byte in text[at:]:
        if byte > _SPACE and byte != _SEMICOLON:
            return False
    return True


def _read_position(cursor: fen.Cursor, board: Board) -> int:
    problem = fen.read_four_fields(cursor, board)
    after_fields = cursor.at
    halfmove_clock = _take_counter(cursor)
    if halfmove_clock >= 0:
        board.halfmove_clock = halfmove_clock
        if _could_be_label(cursor.text, cursor.at):
            cursor.at = after_fields
        else:
            board.move_number = max(_take_counter(cursor), 1)
    return problem


def _read_line(cursor: fen.Cursor, board: Board) -> tuple[int, int]:
    """The problem and the start of the first sound position. Another word with slashes, such as a path, is none."""
    first_problem = _NO_POSITION
    start = _board_starts_at(cursor.text, 0)
    while start != _NO_POSITION:
        cursor.at = start
        problem = _read_position(cursor, board)
        if problem in (fen.SOUND, fen.FALSE_CASTLING):
            return problem, start
        first_problem = problem if first_problem == _NO_POSITION else first_problem
        while start < len(cursor.text) and not _ENDS_WORD[cursor.text[start]]:
            start += 1
        start = _board_starts_at(cursor.text, start)
    return first_problem, 0


def _read_lines(text: Span[Byte], bounds: Span[int], boards: Span[Board], found: Span[int]) -> None:
    """Line n lies between bounds n and n + 1. `found` gets its problem, and where its position starts and ends."""
    cursor = local(fen.Cursor)
    for n in range(len(bounds) - 1):
        first = bounds[n] + 1
        cursor.text = text[first : bounds[n + 1]]
        cursor.at = 0
        problem, start = _read_line(cursor, boards[n])
        found[3 * n] = problem
        found[3 * n + 1] = first + start
        found[3 * n + 2] = first + cursor.at


_compiled_read = lazily_built("the EPD reader", _read_lines)


def read_rows(blocks: Iterable[bytes], path: PathText, notices: Notices) -> Iterator[Rows]:
    """Blank lines, comments, and titles above the first position are passed over. Other lines are noted."""
    reader = _Reader(path, notices)
    for text, bounds, lines in _records(blocks):
        for first in range(0, len(lines), _LINES_AT_ONCE):
            last = first + _LINES_AT_ONCE
            rows = reader.read(text, bounds[first : last + 1], lines[first:last])
            if rows.remarks:
                yield rows


def _records(blocks: Iterable[bytes]) -> Iterator[tuple[bytes, NDArray[np.int64], NDArray[np.int64]]]:
    """Text, the line ends that bound its records, and each record's line. A quoted cell may hold line breaks."""
    rest = b""
    first_line = 1
    for block in itertools.chain(filter(None, blocks), [b""]):
        text = rest + block + b"\n" * (block[-1:] not in b"\n")
        letters = np.frombuffer(text, np.uint8)
        ends = np.flatnonzero(letters == ord("\n"))
        is_bound = np.ones(len(ends), bool)
        if np.any(np.searchsorted(np.flatnonzero(letters == ord('"')), ends) % 2):
            for cell in _QUOTED_CELL.finditer(text):
                if b"\n" in cell[0] and (block or cell.end() < len(text)):
                    is_bound[slice(*np.searchsorted(ends, cell.span()))] = False
        bounds = np.concatenate([[-1], ends[is_bound]])
        lines = first_line + np.concatenate([[0], 1 + np.flatnonzero(is_bound)])
        rest = text[bounds[-1] + 1 :]  # a record whose quote the next block may close
        first_line = int(lines[-1])
        if not is_bound.all():
            letters = letters.copy()
            letters[ends[~is_bound]] = _SPACE
            text = letters.tobytes()
        yield text, bounds, lines[:-1]


class _Reader:
    def __init__(self, path: PathText, notices: Notices) -> None:
        self.path = path
        self.notices = notices
        self._boards = Block(Board, _LINES_AT_ONCE)
        self._first_position_line: int | None = None
        self._titles: list[str] = []

    def read(self, text: bytes, bounds: NDArray[np.int64], lines: NDArray[np.int64]) -> Rows:
        found = np.zeros((len(bounds) - 1, 3), np.int64)
        _compiled_read()(np.frombuffer(text, np.uint8), bounds, self._boards, found.ravel())
        problems = found[:, 0]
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
        mark = POSITION.encode()
        remarks = [text[first:starts] + mark + text[ends:last] for first, starts, ends, last in zip(*places)]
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
