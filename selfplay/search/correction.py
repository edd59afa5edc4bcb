"""Correction history: Eval, shifted by how far searches have lately differed from it in similar positions.

There is a table for each of the game's structures, such as the pawns, and one for the last two moves.
"""

from selfplay.native.primitives import prefetch
from selfplay.search.context import AlphaBeta
from selfplay.search.scores import is_decided
from selfplay.search.searcher import Frame
from selfplay.search.transposition import LOWER_BOUND, UPPER_BOUND

_INDEX_BITS = 13
CORRECTION_SLOTS = 2 << _INDEX_BITS  # in each table
_GOLDEN_RATIO = -0x61C8864680B583EB  # for Fibonacci hashing
_FADE_AT_DRAW_WARNING = 0.35


def locate_corrections(search: AlphaBeta, ply: int) -> None:
    """Finds the position's place in each table, and prefetches it. Best done while the hash entry is on its way."""
    if not search.techniques.correction:
        return
    frame = search.frames[ply]
    indices = frame.corrections
    structures = search.rules.structure_count
    search.rules.structures(frame.state, indices)
    indices[structures] = (
        search.frames[ply - 2].played_kind << 20 ^ search.frames[ply - 1].played_kind if ply >= 2 else 0
    )
    mover = frame.mover & 1
    for table in range(structures + 1):
        hashed = (indices[table] ^ indices[table] >> 32) * _GOLDEN_RATIO >> 64 - _INDEX_BITS
        index = indices[table] = table * CORRECTION_SLOTS + (2 * hashed + mover & CORRECTION_SLOTS - 1)
        prefetch(search.correction_history[index:])


def corrected_eval(search: AlphaBeta, frame: Frame) -> int:
    if not search.techniques.correction:
        return frame.raw_eval
    fade = min(frame.reversible_plies * search.fade_per_ply, 2 * _FADE_AT_DRAW_WARNING)
    total = frame.raw_eval - int(frame.raw_eval * fade)
    for index in frame.corrections[: search.rules.structure_count + 1]:
        total += search.correction_history[index]
    return total


def fade_per_ply(draw_warning_plies: int | None) -> float:
    """The share of Eval that each reversible ply takes away, as a draw by rule comes nearer."""
    return _FADE_AT_DRAW_WARNING / draw_warning_plies if draw_warning_plies else 0.0


def update_correction_history(search: AlphaBeta, frame: Frame, depth: int, score: int, bound: int) -> None:
    error = score - frame.static_eval
    says_nothing = (bound == LOWER_BOUND and error <= 0) or (bound == UPPER_BOUND and error >= 0)
    if frame.in_check or says_nothing or is_decided(score):
        return
    limit = search.margin(search.constants.correction_limit)
    step = min(max(error * search.constants.correction_rate * (depth + 1) >> 12, -limit >> 2), limit >> 2)
    kept = 1 - abs(step) / limit
    for index in frame.corrections[: search.rules.structure_count + 1]:
        search.correction_history[index] = int(search.correction_history[index] * kept) + step
