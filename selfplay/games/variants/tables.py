"""A variant's rules as tables for compiled code. All variants share one build, or two: see WORDS.

A *piece* is `KINDS * colour + kind`. A set of kinds has bit n set for kind n.
"""

from typing import TYPE_CHECKING

from selfplay.native.squares import Squares, squares_for
from selfplay.native.structs import Byte, Int8, Int32, Linked, Span, array
from selfplay.rules.contract import State

from . import NARROW_KINDS, WORDS

SQUARE_BITS = 5 + WORDS
CELLS = 1 << SQUARE_BITS
KINDS = NARROW_KINDS if WORDS == 1 else 26
NO_KIND = -1
STRAIGHT, DIAGONAL, ROUTES = 1, 2, 4  # the ways in which a piece goes, besides leaping

Bits = Squares  # a set of squares: as `Squares`, but as wide as the board needs
if not TYPE_CHECKING:
    Bits = squares_for(CELLS)

_PIECES = 2 * KINDS
_REACHES = _PIECES * 2 * CELLS


def single(square: int) -> Bits:
    """The set of one square."""
    return Bits(1) << square


def reach_index(piece: int, mode: int, square: int) -> int:
    return (2 * piece + mode) * CELLS + square


class Tables(Linked):
    """Where a field has two entries, they are by colour. A field that is named as in `Variant` means the same."""

    width: int
    size: int
    kinds: int
    board: Bits
    not_first_file: Bits
    not_last_file: Bits
    light_squares: Bits
    start: State

    # These kinds may be NO_KIND.
    pawn: int
    king: int
    knight: int  # if it cannot win alone
    bishop: int  # likewise, if all are on squares of one colour

    ways: Span[Byte] = array(2 * _PIECES)  # [piece][mode]
    values: Span[Int32] = array(KINDS)
    pawn_types: Span[int] = array(2)
    divergent_kinds: int  # those that do not move as they capture
    has_one_pass: bool  # whether captures and other moves can be generated together
    phase_per_value: float
    valued_kinds: Span[Int8] = array(KINDS)  # those whose worth can be measured

    promoting: Span[Bits] = array(_PIECES)  # where the piece may promote
    staying: Span[Bits] = array(_PIECES)  # where it may arrive without promoting
    unusual: Span[Bits] = array(_PIECES)  # where it may promote or make a triple step from
    promotions: Span[int] = array(2)
    best_promotion: Span[Int8] = array(2)
    promotion_limit: Span[Int32] = array(KINDS)
    double_step_region: Span[Bits] = array(2)
    en_passant_region: Span[Bits] = array(2)
    en_passant_types: Span[int] = array(2)

    castling_king: Span[Int8] = array(2)
    castling_targets: Span[Int8] = array(4)  # the king's: [colour][whether on the kingside]

    checking: bool
    drop_checks: bool
    must_capture: bool
    blast_on_capture: bool
    piece_drops: bool
    captures_to_hand: bool
    demotes: bool
    demoted_kind: Span[Int8] = array(2)
    drop_region: Span[Bits] = array(_PIECES)
    drop_no_doubled: int
    drop_no_doubled_count: int

    drawing_plies: int
    has_dead_positions: bool
    checkmate_value: int
    stalemate_value: int
    stalemate_piece_count: bool
    has_goals: bool  # whether a game can end while there are moves
    check_counting: bool
    extinction_kinds: int  # with bit KINDS for all the pieces together
    extinction_value: int
    extinction_piece_count: int
    extinction_opponent_piece_count: int
    extinction_claim: bool
    pseudo_royal_kinds: int
    flag_region: Span[Bits] = array(2)
    flag_kind: Span[Int8] = array(2)  # NO_KIND for any
    flag_piece_count: int
    flag_move: bool

    rays: Span[Bits] = array(8 * CELLS)  # [square][line]: the squares below it, then those above
    neighbours: Span[Bits] = array(CELLS)
    files: Span[Bits] = array(CELLS)
    relative: Span[Int8] = array(2 * CELLS)  # [colour][square]: the square on the board as that colour sees it
    flag_distance: Span[Int8] = array(2 * CELLS)  # [colour][square], in king's moves
    between: Span[Bits] = array(CELLS * CELLS)
    sources: Span[Bits] = array(2 * CELLS * KINDS)  # [colour][square][kind]: where it might be attacked from
    initial_steps: Span[Bits] = array(_PIECES * CELLS)  # the targets that allow en passant
    irreversible: Span[Bits] = array(_PIECES * CELLS)  # the targets that reset the clock of the n-move rule

    # By reach_index. The routes of an index go from its `first_route` to that of the next.
    leaps: Span[Bits] = array(_REACHES)
    slides: Span[Bits] = array(_REACHES)
    first_route: Span[Int32] = array(_REACHES + 1)
    route_targets: Span[Bits]
    route_clear: Span[Bits]
    route_screens: Span[Bits]
