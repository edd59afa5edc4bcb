"""Search hooks for any variant. Pieces are ranked by `geometry.rough_value`."""

from selfplay.games.variants.variant import Variant
from selfplay.native.squares import Squares
from selfplay.rules.contract import Hooks

from . import WORDS
from .attacks import attackers
from .board import (
    EN_PASSANT,
    KEYS,
    Board,
    arriving_kind,
    blast_of,
    is_capture,
    is_castling,
    is_drop,
    occupied,
    origin_of,
    special_of,
    target_of,
)
from .movegen import is_legal, is_noisy, noisy_moves, quiet_moves
from .play import key_with, settle
from .tables import CELLS, KINDS, SQUARE_BITS, Bits, Tables, single

_ROYAL_VALUE = 10_000


def _value_on(tables: Tables, board: Board, square: int) -> int:
    return _ROYAL_VALUE if square in board.royals else tables.values[board.squares[square]]


def _material_won(tables: Tables, board: Board, move: int) -> int:
    """Before any reply."""
    if special_of(move) == EN_PASSANT:
        return _value_on(tables, board, board.en_passant_victim)
    won = _value_on(tables, board, target_of(move)) if is_capture(board, move) else 0
    if special_of(move) and not is_drop(move):
        won += tables.values[arriving_kind(board, move)] - tables.values[board.squares[origin_of(move)]]
    return won


def gain(tables: Tables, board: Board, move: int) -> int:
    if not is_noisy(tables, board, move):
        return 0
    return min(max((_material_won(tables, board, move) + 100) // 150, 1), 7)


def _blast_balance(tables: Tables, board: Board, move: int) -> int:
    balance = 0
    for square in (
        blast_of(tables, board, target_of(move)) | single(origin_of(move)) | single(target_of(move)) & occupied(board)
    ):
        value = _value_on(tables, board, square)
        is_decisive = tables.extinction_kinds >> board.squares[square] & 1
        balance += (_ROYAL_VALUE if is_decisive else value) * (-1 if square in board.colours[board.side] else 1)
    return balance


def see_at_least(tables: Tables, board: Board, move: int, least: int) -> bool:
    """Static exchange evaluation. It passes any move where captures are forced, or where an exchange may win a goal."""
    if tables.must_capture or special_of(move) == EN_PASSANT or is_castling(board, move):
        return True
    if tables.blast_on_capture:
        return not is_capture(board, move) or _blast_balance(tables, board, move) >= least
    target = target_of(move)
    captured = board.squares[target]
    if is_capture(board, move) and tables.extinction_kinds >> captured & 1:
        return True
    if tables.check_counting and _may_check(tables, board, move):
        return True
    # `margin` is how far the side that has just captured is above its goal, should it lose the capturing piece.
    margin = _material_won(tables, board, move) - least
    if margin < 0:
        return False
    margin -= tables.values[arriving_kind(board, move)]
    remaining = occupied(board) & ~single(origin_of(move))
    last = board.side
    while margin < 0:
        cheapest = -1
        for square in attackers(tables, board, target, 1 - last, remaining):
            if cheapest < 0 or _value_on(tables, board, square) < _value_on(tables, board, cheapest):
                cheapest = square
        if cheapest < 0:
            break
        remaining ^= single(cheapest)
        margin = -margin - 1 - _value_on(tables, board, cheapest)
        last = 1 - last
    return last == board.side


def _may_check(tables: Tables, board: Board, move: int) -> bool:
    for king in board.royals & board.colours[1 - board.side]:
        sources = tables.sources[(board.side * CELLS + king) * KINDS + arriving_kind(board, move)]
        return target_of(move) in sources and not tables.between[king * CELLS + target_of(move)] & occupied(board)
    return False


def promise(tables: Tables, board: Board, move: int) -> int:
    """Checks come early where they count, or where pieces in hand can follow them up."""
    return 8192 if (tables.check_counting or tables.piece_drops) and _may_check(tables, board, move) else 0


def kind(tables: Tables, board: Board, move: int) -> int:
    """The piece and where it goes."""
    return (2 * arriving_kind(board, move) + board.side) * tables.size + target_of(move)


def key_after(board: Board, move: int) -> int:
    """Right for a plain move or capture that changes nothing else."""
    us = board.side
    target = target_of(move)
    piece = (KINDS * us + board.squares[origin_of(move)]) * CELLS
    victim = KEYS[(KINDS * (1 - us) + board.squares[target]) * CELLS + target]
    pieces = board.piece_key ^ KEYS[piece + origin_of(move)] ^ KEYS[piece + target]
    return key_with(board, pieces ^ (victim if target in board.colours[1 - us] else Squares(0)), Bits(0), 1 - us)


def must_answer(board: Board) -> bool:
    """Eval also means little when a capture is forced, or when a goal has ended the game."""
    return bool(board.checkers) or board.must_capture or board.ending != 0


def allows_null_move(tables: Tables, board: Board) -> bool:
    """With only royal pieces and pawns, zugzwang is too likely."""
    return not tables.must_capture and bool(board.colours[board.side] & ~(board.of_kind(tables.pawn) | board.royals))


def hooks_for(variant: Variant, tables: Tables) -> Hooks:
    def null_move(board: Board) -> None:
        board.side = 1 - board.side
        board.en_passant = Bits(0)
        board.halfmove_clock = 0
        settle(tables, board, False)

    selective = ("null_move", "futility", "late_moves", "reductions", "exchanges", "extensions", "correction")
    return Hooks(
        gain=lambda board, move: gain(tables, board, move),
        noisy_moves=lambda board, found: noisy_moves(tables, board, found),
        quiet_moves=lambda board, found: quiet_moves(tables, board, found),
        is_legal=(lambda board, move: is_legal(tables, board, move)) if WORDS == 1 else None,
        see_at_least=lambda board, move, least: see_at_least(tables, board, move, least),
        key_after=key_after,
        in_check=must_answer,
        allows_null_move=lambda board: allows_null_move(tables, board),
        null_move=null_move,
        kind=lambda board, move: kind(tables, board, move),
        kinds=768 if WORDS == 1 else 1280,  # enough for chess, and for Capablanca's; beyond that, entries are shared
        promise=lambda board, move: promise(tables, board, move),
        butterfly_bits=min(2 * SQUARE_BITS, 12),
        draw_warning_plies=max(2 * variant.n_move_rule - 20, 0),
        quiescence_plies=4 if variant.must_capture else None,
        structure=lambda board: int(board.pawn_key),
        selective=("reductions", "correction") if variant.must_capture else selective,
    )
