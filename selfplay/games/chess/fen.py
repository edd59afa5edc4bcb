"""Reads and writes Forsyth–Edwards Notation, in compiled code, since files hold millions of positions."""

import numpy as np
from numpy.typing import NDArray

from selfplay.games.chess.bitboards import RANK_1, RANK_8, between, file, rank
from selfplay.games.chess.board import (
    BISHOP,
    BLACK,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Board,
    attackers,
    diagonal_sliders,
    en_passant_capturers,
    find_checkers,
    king_square,
    occupied,
    straight_sliders,
    toggle,
)
from selfplay.native.build import lazily_built
from selfplay.native.primitives import clear, highest, lowest, struct_at
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Byte, Span, Struct, Table, bytes_of, size_of
from selfplay.rules.grid import Grid
from selfplay.storage.errors import SelfplayError, quoted

GRID = Grid(8, 8)
START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
PIECE_LETTERS = " pnbrqk"
_CASTLING_ROOKS = {"K": 7, "Q": 0, "k": 63, "q": 56}

# What is wrong with a FEN. The compiled reader answers with a number here.
PROBLEMS = (
    "",
    "the board must have eight ranks of eight squares, with the letters pnbrqk and PNBRQK",
    "the side to move must be w or b",
    "the castling rights must be - or some of KQkq",
    "the en passant square must be - or a square behind a pawn that has just stepped twice",
    "each side must have one king",
    "a pawn stands on the first or last rank",
    "a side has more pieces than promotions could give it",
    "the side that is not to move is in check",
    "no move could have given this check",
    "the move counters must be whole numbers of at most six digits",
    "a castling right is claimed without the king and rook at home",
)
(SOUND, _BAD_BOARD, _BAD_SIDE, _BAD_CASTLING, _BAD_EN_PASSANT, _BAD_KINGS, _BAD_PAWNS) = range(7)
(_TOO_MANY, _KING_HANGS, _BAD_CHECK, _BAD_COUNTERS, FALSE_CASTLING) = range(7, 12)
CASTLING_DROPPED = f"{PROBLEMS[FALSE_CASTLING]}, so it was dropped"

PIECE_BY_BYTE = Table(Byte, (max(PIECE_LETTERS.find(chr(byte).lower()), 0) * (byte < 128) for byte in range(256)))
_ROOK_BY_BYTE = Table(int, (_CASTLING_ROOKS.get(chr(byte), -1) for byte in range(256)))
_CASTLING_LETTERS = Table(Byte, b"KQkq")
CAPITALS = Table(Byte, PIECE_LETTERS.upper().encode())
_BOARD_BYTES = size_of(Board)
_LONGEST_FEN = 128
_SPACE, _SLASH, _DASH, _ZERO, _LOWER_A, _LOWER_B, _LOWER_W, _TAB = b" /-0abw\t"
_LOWER_CASE = 32  # the bit that makes a letter lower case


class Cursor(Struct):
    """A place in some bytes of text."""

    text: Span[Byte]
    at: int

    def peek(self) -> int:
        """The next byte; 0 at the end."""
        return self.text[self.at] if self.at < len(self.text) else 0

    def take(self) -> int:
        byte = self.peek()
        self.at += byte != 0
        return byte

    def skip_spaces(self) -> bool:
        """Says whether there were any."""
        first = self.at
        while self.peek() == _SPACE or self.peek() == _TAB:
            self.at += 1
        return self.at > first

    def take_number(self) -> int:
        """A run of at most six digits; -1 if there is none or it is longer."""
        first = self.at
        number = 0
        while _ZERO <= self.peek() <= _ZERO + 9:
            number = (10 * number + self.take() - _ZERO) & 0xFFFFFFF
        return number if 0 < self.at - first <= 6 else -1


def _read_placement(cursor: Cursor, board: Board) -> bool:
    for row in range(7, -1, -1):
        column = 0
        while column < 8:
            byte = cursor.take()
            if _ZERO < byte <= _ZERO + 8:
                column += byte - _ZERO
            elif PIECE_BY_BYTE[byte]:
                toggle(board, BLACK if byte & _LOWER_CASE else WHITE, PIECE_BY_BYTE[byte], 8 * row + column)
                column += 1
            else:
                return False
        if column > 8 or (row > 0 and cursor.take() != _SLASH):
            return False
    return cursor.skip_spaces() or cursor.peek() == 0


def _read_castling(cursor: Cursor, board: Board) -> bool:
    if cursor.peek() == _DASH:
        cursor.take()
    elif _ROOK_BY_BYTE[cursor.peek()] < 0:
        return False
    else:
        while _ROOK_BY_BYTE[cursor.peek()] >= 0 and _ROOK_BY_BYTE[cursor.peek()] not in board.castling:
            board.castling |= only(_ROOK_BY_BYTE[cursor.take()])
    return cursor.skip_spaces() or cursor.peek() == 0


def _read_en_passant(cursor: Cursor, board: Board) -> bool:
    letter = cursor.take()
    if letter == _DASH:
        return True
    column, row = (letter | _LOWER_CASE) - _LOWER_A, cursor.take() - _ZERO - 1
    if not 0 <= column < 8 or row != (2 if board.side == BLACK else 5):
        return False
    target = 8 * row + column
    board.en_passant = target
    left_behind = only(target) | only(target - 8 if board.side == BLACK else target + 8)
    return target ^ 8 in board.pieces[PAWN] & board.colours[1 - board.side] and not left_behind & occupied(board)


def _has_too_many_pieces(board: Board, colour: int) -> bool:
    ours = board.colours[colour]
    promoted = max(len(board.pieces[QUEEN] & ours) - 1, 0)
    for piece in (KNIGHT, BISHOP, ROOK):
        promoted += max(len(board.pieces[piece] & ours) - 2, 0)
    return len(board.pieces[PAWN] & ours) + promoted > 8


def _is_impossible_check(board: Board) -> bool:
    """A double check needs a slider that the other checker uncovered, so the two cannot face each other."""
    if len(board.checkers) != 2:
        return len(board.checkers) > 2
    faces = king_square(board, board.side) in between(lowest(board.checkers), highest(board.checkers))
    return faces or not board.checkers & (diagonal_sliders(board) | straight_sliders(board))


def _rooks_at_home(board: Board) -> Squares:
    white = RANK_1 & board.colours[WHITE] if king_square(board, WHITE) == 4 else Squares(0)
    black = RANK_8 & board.colours[BLACK] if king_square(board, BLACK) == 60 else Squares(0)
    return (white | black) & board.pieces[ROOK]


def _settle(board: Board) -> int:
    """Checks that the position could arise, and fills in what follows from it."""
    if len(board.pieces[KING] & board.colours[WHITE]) != 1 or len(board.pieces[KING] & board.colours[BLACK]) != 1:
        return _BAD_KINGS
    if board.pieces[PAWN] & (RANK_1 | RANK_8):
        return _BAD_PAWNS
    if _has_too_many_pieces(board, WHITE) or _has_too_many_pieces(board, BLACK):
        return _TOO_MANY
    if attackers(board, king_square(board, 1 - board.side), board.side, occupied(board)):
        return _KING_HANGS
    find_checkers(board)
    if _is_impossible_check(board):
        return _BAD_CHECK
    if board.en_passant and not en_passant_capturers(board, board.en_passant):
        board.en_passant = 0
    claimed = board.castling
    board.castling &= _rooks_at_home(board)
    return SOUND if claimed == board.castling else FALSE_CASTLING


def read_four_fields(cursor: Cursor, board: Board) -> int:
    """Reads what FEN and EPD share, leaving the counters at 0 and 1, and gives a number in PROBLEMS.

    After FALSE_CASTLING the board is sound, with that right dropped. After any other problem it must not be used.
    """
    clear(board)
    board.move_number = 1
    cursor.skip_spaces()
    if not _read_placement(cursor, board):
        return _BAD_BOARD
    side = cursor.take() | _LOWER_CASE
    if (side != _LOWER_W and side != _LOWER_B) or not (cursor.skip_spaces() or cursor.peek() == 0):
        return _BAD_SIDE
    board.side = BLACK if side == _LOWER_B else WHITE
    if not _read_castling(cursor, board):
        return _BAD_CASTLING
    return _settle(board) if _read_en_passant(cursor, board) else _BAD_EN_PASSANT


def _read_counters(cursor: Cursor, board: Board) -> int:
    """Reads the two move counters if they come next, and gives a number in PROBLEMS."""
    cursor.skip_spaces()
    if not _ZERO <= cursor.peek() <= _ZERO + 9:
        return SOUND
    board.halfmove_clock = cursor.take_number()
    cursor.skip_spaces()
    number = cursor.take_number() if _ZERO <= cursor.peek() <= _ZERO + 9 else 1
    board.move_number = max(number, 1)
    return _BAD_COUNTERS if min(board.halfmove_clock, number) < 0 else SOUND


def _read(cursor: Cursor, board: Board) -> int:
    problem = read_four_fields(cursor, board)
    return (_read_counters(cursor, board) or problem) if problem in (SOUND, FALSE_CASTLING) else problem


_compiled_read = lazily_built("the FEN reader", _read)


def read_fen(text: str) -> Board:
    """The move counters may be left out. Anything that is malformed or could not arise is refused."""
    board, is_mended = read_fen_leniently(text)
    if is_mended:
        raise SelfplayError(PROBLEMS[FALSE_CASTLING])
    return board


def read_fen_leniently(text: str) -> tuple[Board, bool]:
    """Drops a castling right that the pieces contradict, and says whether it had to."""
    data = " ".join(text.split()).encode(errors="replace")
    cursor = Cursor(text=np.frombuffer(data, np.uint8))
    board = Board()
    problem = _compiled_read()(cursor, board)
    if problem not in (SOUND, FALSE_CASTLING):
        raise SelfplayError(PROBLEMS[problem])
    if rest := data[cursor.at :].decode(errors="replace").strip(" ;"):
        raise SelfplayError(f"only the two move counters may follow the en passant square, not {quoted(rest)}")
    return board, problem == FALSE_CASTLING


def cells(board: Board) -> list[str]:
    """FEN's letter for the piece on each square, or "" for none."""
    white = Squares(board.colours[WHITE])
    letters = [PIECE_LETTERS[piece].strip() for piece in np.asarray(board.squares).tolist()]
    return [letter.upper() if square in white else letter for square, letter in enumerate(letters)]


def square_name(square: int) -> str:
    return "abcdefgh"[file(square)] + str(rank(square) + 1)


class Pen(Struct):
    """Writes bytes one after another."""

    text: Span[Byte]
    length: int

    def put(self, byte: int) -> None:
        self.text[self.length] = byte
        self.length += 1

    def put_square(self, square: int) -> None:
        self.put(_LOWER_A + file(square))
        self.put(_ZERO + 1 + rank(square))

    def put_number(self, number: int) -> None:
        place = 1
        while 10 * place <= number:
            place *= 10
        while place:
            self.put(_ZERO + number // place % 10)
            place //= 10


def _write_placement(pen: Pen, board: Board) -> None:
    for row in range(7, -1, -1):
        for square in range(8 * row, 8 * row + 8):
            if square in occupied(board):
                pen.put(CAPITALS[board.squares[square]] | (_LOWER_CASE if square in board.colours[BLACK] else 0))
            elif file(square) > 0 and square - 1 not in occupied(board):
                pen.text[pen.length - 1] += 1
            else:
                pen.put(_ZERO + 1)
        pen.put(_SLASH if row else _SPACE)


def _write_rest(pen: Pen, board: Board) -> None:
    pen.put(_LOWER_B if board.side == BLACK else _LOWER_W)
    pen.put(_SPACE)
    for letter in _CASTLING_LETTERS:
        if _ROOK_BY_BYTE[letter] in board.castling:
            pen.put(letter)
    if not board.castling:
        pen.put(_DASH)
    pen.put(_SPACE)
    if board.en_passant:
        pen.put_square(board.en_passant)
    else:
        pen.put(_DASH)
    for counter in (board.halfmove_clock, board.move_number):
        pen.put(_SPACE)
        pen.put_number(counter)


def _write(pen: Pen, boards: Span[Byte]) -> None:
    for at in range(0, len(boards), _BOARD_BYTES):
        _write_placement(pen, struct_at(Board, boards, at))
        _write_rest(pen, struct_at(Board, boards, at))
        pen.put(_TAB)


_compiled_write = lazily_built("the FEN writer", _write)


def write_fens(boards: NDArray[np.uint8]) -> list[str]:
    """From a row of bytes for each Board. The en passant square is given only if the capture is legal."""
    text = np.empty(_LONGEST_FEN * len(boards), np.uint8)
    pen = Pen(text=text)
    _compiled_write()(pen, np.ascontiguousarray(boards).ravel())
    return text[: pen.length].tobytes().decode().split("\t")[:-1]


def write_fen(board: Board) -> str:
    return write_fens(bytes_of(board)[None])[0]
