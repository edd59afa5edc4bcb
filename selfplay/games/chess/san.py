"""Standard Algebraic Notation: writing it exactly, and reading it as people write it.

The reader also takes long algebraic (`Ng1-f3`), UCI (`g1f3`), figurines, zeros for castling and either letter case.
It never guesses: a letter from another language, or a move that two pieces could make, is not a move.
"""

from collections.abc import Sequence

import numpy as np

from selfplay.games.chess.bitboards import EVERYWHERE, FILE_A, RANK_1, file, rank
from selfplay.games.chess.board import (
    BISHOP,
    CASTLING,
    EN_PASSANT,
    KING,
    KNIGHT,
    ORDINARY,
    PAWN,
    QUEEN,
    ROOK,
    Board,
    is_promotion,
    king_square,
    make_move,
    origin_of,
    play,
    special_of,
    target_of,
)
from selfplay.games.chess.fen import CAPITALS, PIECE_BY_BYTE, Pen
from selfplay.games.chess.movegen import is_legal, legal_moves
from selfplay.native.build import lazily_built
from selfplay.native.primitives import copy, local
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Byte, Span, Struct, Table, array
from selfplay.rules.contract import Moves
from selfplay.storage.errors import SelfplayError

UNREADABLE, ILLEGAL, AMBIGUOUS = -1, -2, -3  # what `find_move` gives instead of a move

_FIGURINES = Table(Byte, (KING, QUEEN, ROOK, BISHOP, KNIGHT, PAWN) * 2)  # from U+2654, which is E2 99 94 in UTF-8
_IS_SUFFIX = Table(bool, (byte in b"+#!?" for byte in range(256)))
_IS_LINK = Table(bool, (byte in b"xX:-" for byte in range(256)))
_IS_RING = Table(bool, (byte in b"Oo0" for byte in range(256)))
_A, _B, _X, _ONE, _RING, _DASH, _EQUALS, _CHECK, _MATE, _SPACE = b"abx1O-=+# "
_SMALL = 32  # the bit that makes a letter lower case
_LONGEST = 8  # bytes of a written move with the space after it: "exd8=Q# "


class Habit(Struct):
    """How a writer has spelled pieces so far, which tells whether `bxc3` could be a bishop's move."""

    has_capitals: bool
    has_small_letters: bool


def _file_named(byte: int) -> int:
    """-1 if it names none, as for the rank."""
    return (byte | _SMALL) - _A if 0 <= (byte | _SMALL) - _A < 8 else -1


def _rank_named(byte: int) -> int:
    return byte - _ONE if 0 <= byte - _ONE < 8 else -1


def _find_castling(board: Board, word: Span[Byte]) -> int:
    rings = 0
    for byte in word:
        if not _IS_RING[byte] and byte != _DASH:
            return UNREADABLE
        rings += _IS_RING[byte]
    if not 2 <= rings <= 3:
        return UNREADABLE
    king = king_square(board, board.side)
    move = make_move(king, (king & 56) + (6 if rings == 2 else 2), CASTLING)
    return move if is_legal(board, move) else ILLEGAL


def _only_move(board: Board, origins: Squares, target: int, promotion: int) -> int:
    found = ILLEGAL
    for origin in origins & board.colours[board.side]:
        is_en_passant = board.squares[origin] == PAWN and 0 < target == board.en_passant and not promotion
        move = make_move(origin, target, EN_PASSANT if is_en_passant else promotion)
        if is_legal(board, move):
            found = move if found == ILLEGAL else AMBIGUOUS
    return found


def _origins_named(hint: Span[Byte]) -> Squares:
    """The squares that an optional file and an optional rank allow; none if the hint is anything else."""
    origins = EVERYWHERE
    at = 0
    if at < len(hint) and _file_named(hint[at]) >= 0:
        origins = origins & FILE_A << _file_named(hint[at])
        at = at + 1
    if at < len(hint) and _rank_named(hint[at]) >= 0:
        origins = origins & RANK_1 << 8 * _rank_named(hint[at])
        at = at + 1
    return origins if at == len(hint) else Squares(0)


def _find_piece_move(board: Board, piece: int, hint: Span[Byte], target: int, promotion: int) -> int:
    origins = _origins_named(hint)
    if not origins:
        return UNREADABLE
    if piece == PAWN and len(origins) > 1:  # A pawn names its file exactly when it captures.
        own_file = FILE_A << file(target)
        origins &= ~own_file if len(hint) > 0 else own_file
    move = _only_move(board, origins & board.pieces[piece], target, promotion)
    castling = make_move(king_square(board, board.side), target, CASTLING)
    is_castling = piece == KING and origins == only(origin_of(castling)) and not promotion and is_legal(board, castling)
    return castling if is_castling else move


def _find_unlettered(board: Board, hint: Span[Byte], target: int, promotion: int) -> int:
    """A pawn's move or, if it gives both squares, any piece's."""
    piece = PAWN
    for origin in _origins_named(hint) if len(hint) == 2 else Squares(0):
        piece = max(board.squares[origin], PAWN)
    return _find_piece_move(board, piece, hint, target, promotion)


def _find_by_head(board: Board, head: Span[Byte], target: int, promotion: int, shouts: bool, habit: Habit) -> int:
    """`head` is what stands before the target square. A word `shouts` if even that square is in capitals."""
    if len(head) >= 3 and head[0] == 0xE2 and head[1] == 0x99 and 0 <= head[2] - 0x94 < len(_FIGURINES):
        return _find_piece_move(board, _FIGURINES[head[2] - 0x94], head[3:], target, promotion)
    if len(head) == 0:
        return _find_unlettered(board, head, target, promotion)
    piece = PIECE_BY_BYTE[head[0]]
    is_small = bool(head[0] & _SMALL)
    if not piece:  # A capital before a small square is a foreign piece: De5 is no move of the d-pawn.
        return _find_unlettered(board, head, target, promotion) if is_small or shouts else UNREADABLE
    by_piece = _find_piece_move(board, piece, head[1:], target, promotion)
    if head[0] | _SMALL == _B and (is_small or shouts):
        by_pawn = _find_unlettered(board, head, target, promotion)
        if by_pawn >= 0:
            return (
                AMBIGUOUS if by_piece >= 0 and by_piece != by_pawn and (shouts or habit.has_small_letters) else by_pawn
            )
        if is_small and habit.has_capitals:
            return by_pawn
    habit.has_capitals |= not is_small
    habit.has_small_letters |= is_small
    return by_piece


def find_move(board: Board, word: Span[Byte], habit: Habit) -> int:
    """The legal move that a word names, or UNREADABLE, ILLEGAL or AMBIGUOUS."""
    end = len(word)
    while end > 0 and _IS_SUFFIX[word[end - 1]]:
        end -= 1
    if end > 0 and _IS_RING[word[0]]:
        return _find_castling(board, word[:end])
    promotion = ORDINARY
    if end > 2 and KNIGHT <= PIECE_BY_BYTE[word[end - 1]] <= QUEEN:
        promotion = PIECE_BY_BYTE[word[end - 1]]
        end -= 2 if word[end - 2] == _EQUALS else 1
    if end < 2 or _file_named(word[end - 2]) < 0 or _rank_named(word[end - 1]) < 0:
        return UNREADABLE
    target = 8 * _rank_named(word[end - 1]) + _file_named(word[end - 2])
    shouts = not word[end - 2] & _SMALL
    end -= 3 if end > 3 and _IS_LINK[word[end - 3]] else 2
    return _find_by_head(board, word[:end], target, promotion, shouts, habit)


def _read(board: Board, word: Span[Byte]) -> int:
    return find_move(board, word, local(Habit))


_compiled_read = lazily_built("the move reader", _read)


def read_move(board: Board, text: str) -> int | None:
    """The legal move that `text` names, if it names exactly one."""
    word = "".join(text.replace("e.p.", "").replace("–", "-").split()).encode(errors="replace")
    move: int = _compiled_read()(board, np.frombuffer(word, np.uint8))
    return move if move >= 0 else None


class _RoomForMoves(Struct):
    items: Span[int] = array(256)


def has_move(board: Board) -> bool:
    found = local(Moves)
    found.items = local(_RoomForMoves).items
    legal_moves(board, found)
    return found.count > 0


def _write_origin(pen: Pen, board: Board, move: int) -> None:
    """The piece's letter, and as much of its square as tells it from others that could make the move."""
    origin = origin_of(move)
    rivals = Squares(0)
    for other in board.pieces[board.squares[origin]] & ~only(origin):
        if is_legal(board, make_move(other, target_of(move), ORDINARY)):
            rivals |= only(other)
    shares_file, shares_rank = rivals & FILE_A << file(origin), rivals & RANK_1 << 8 * rank(origin)
    pen.put(CAPITALS[board.squares[origin]])
    if rivals and (shares_rank or not shares_file):
        pen.put(_A + file(origin))
    if shares_file:
        pen.put(_ONE + rank(origin))


def _write_move(pen: Pen, board: Board, move: int) -> None:
    origin, target = origin_of(move), target_of(move)
    if special_of(move) == CASTLING:
        for at in range(3 if target > origin else 5):
            pen.put(_DASH if at & 1 else _RING)
        return
    captures = board.squares[target] != 0 or special_of(move) == EN_PASSANT
    if board.squares[origin] != PAWN:
        _write_origin(pen, board, move)
    elif captures:
        pen.put(_A + file(origin))
    if captures:
        pen.put(_X)
    pen.put_square(target)
    if is_promotion(move):
        pen.put(_EQUALS)
        pen.put(CAPITALS[special_of(move)])


def _write_line(pen: Pen, start: Board, moves: Span[int]) -> bool:
    board = local(Board)
    copy(board, start)
    for move in moves:
        if not 0 <= move < 2**16 or not is_legal(board, move):
            return False
        _write_move(pen, board, move)
        play(board, move)
        if board.checkers:
            pen.put(_CHECK if has_move(board) else _MATE)
        pen.put(_SPACE)
    return True


_compiled_write = lazily_built("the move writer", _write_line)


def write_moves(board: Board, moves: Sequence[int]) -> list[str]:
    """Moves that are played one after another from `board`, in SAN."""
    text = np.zeros(_LONGEST * len(moves), np.uint8)
    pen = Pen(text=text)
    if not _compiled_write()(pen, board, np.array(moves, np.int64)):
        raise SelfplayError("a move of the game is not legal")
    return text[: pen.length].tobytes().decode().split()
