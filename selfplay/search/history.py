"""The history heuristics (butterfly, capture and continuation), killer moves, and correction history."""

from selfplay.native.structs import Int16, Span
from selfplay.search.context import AlphaBeta
from selfplay.search.scores import is_decided
from selfplay.search.searcher import Frame
from selfplay.search.transposition import LOWER_BOUND, UPPER_BOUND, pack_move

CORRECTION_SLOTS = 2 * 16384
GAINS = 8
_MAX_HISTORY = 16384
_MAX_CORRECTION = 120  # Elo


def _butterfly_index(search: AlphaBeta, frame: Frame, move: int) -> int:
    return (2 * move + (frame.mover & 1)) & len(search.butterfly_history) - 1


def continuation_history(search: AlphaBeta, ply: int, back: int) -> Span[Int16]:
    """How each kind of move has done `back` plies after the one played then. The first row stands for none."""
    earlier = search.frames[ply - back].played_kind if ply >= back and search.techniques.continuation else -1
    return search.continuation_history[(earlier + 1) * search.rules.kinds :]


def quiet_history(search: AlphaBeta, frame: Frame, at: int, counter: Span[Int16], follow_up: Span[Int16]) -> int:
    kind = frame.moves.kinds[at]
    return (
        search.butterfly_history[_butterfly_index(search, frame, frame.moves.items[at])]
        + counter[kind]
        + follow_up[kind]
    )


def capture_history(search: AlphaBeta, frame: Frame, at: int) -> int:
    return search.capture_history[frame.moves.kinds[at] * GAINS + frame.moves.gains[at]]


def _update_with_gravity(scores: Span[Int16], slot: int, bonus: int) -> None:
    """History gravity: the nearer a score is to its limit, the less it moves that way."""
    scores[slot] += bonus - (scores[slot] * abs(bonus) >> 14)


def _update_move(search: AlphaBeta, ply: int, at: int, bonus: int) -> None:
    frame = search.frames[ply]
    kind = frame.moves.kinds[at]
    gain = frame.moves.gains[at]
    if gain:
        _update_with_gravity(search.capture_history, kind * GAINS + gain, bonus)
        return
    _update_with_gravity(search.butterfly_history, _butterfly_index(search, frame, frame.moves.items[at]), bonus)
    for back in (1, 2):
        if search.techniques.continuation and ply >= back and search.frames[ply - back].played_kind >= 0:
            _update_with_gravity(continuation_history(search, ply, back), kind, bonus)


def update_histories(search: AlphaBeta, ply: int, depth: int, best: int) -> None:
    """Rewards the move at index `best`, and penalises those that were tried before it."""
    if not search.techniques.history:
        return
    frame = search.frames[ply]
    is_quiet = frame.moves.gains[best] == 0
    bonus = min(300 * depth - 200, _MAX_HISTORY // 7)
    if is_quiet:
        frame.killer = pack_move(frame.moves.items[best])
    _update_move(search, ply, best, bonus)
    for at in frame.tried[: frame.tried_count]:
        if at != best and (is_quiet or frame.moves.gains[at]):
            _update_move(search, ply, at, -bonus)


def _correction_index(frame: Frame) -> int:
    return (2 * frame.structure + (frame.mover & 1)) & CORRECTION_SLOTS - 1


def corrected_eval(search: AlphaBeta, frame: Frame) -> int:
    """Eval, plus how far searches have lately differed from it in positions of the same structure."""
    return frame.raw_eval + (search.correction_history[_correction_index(frame)] if search.techniques.correction else 0)


def update_correction_history(search: AlphaBeta, frame: Frame, depth: int, score: int, bound: int) -> None:
    error = score - frame.static_eval
    says_nothing = (bound == LOWER_BOUND and error <= 0) or (bound == UPPER_BOUND and error >= 0)
    if search.techniques.correction and not (frame.in_check or says_nothing or is_decided(score)):
        largest = search.margin(_MAX_CORRECTION)
        slot = _correction_index(frame)
        step = min(max(error, -2 * largest), 2 * largest) * min(depth + 1, 16) >> 8
        search.correction_history[slot] = min(
            max(search.correction_history[slot] - (search.correction_history[slot] >> 8) + step, -largest), largest
        )
