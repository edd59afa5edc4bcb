"""The history heuristics: butterfly, capture and continuation history, and killer moves."""

from selfplay.native.structs import Int16, Span
from selfplay.search.context import AlphaBeta
from selfplay.search.searcher import NULL_MOVE, Frame
from selfplay.search.transposition import pack_move

GAINS = 8
CONTINUATION_PLIES = (1, 2, 4)
_FIRST_PLY_DISCOUNT = 0.6  # of an update, in plies


def _butterfly_index(search: AlphaBeta, frame: Frame, move: int) -> int:
    return (2 * move + (frame.mover & 1)) & len(search.butterfly_history) - 1


def _continuation_row(search: AlphaBeta, ply: int, back: int) -> Span[Int16]:
    """How each kind of move has done `back` plies after the one played then. The first row stands for none."""
    earlier = search.frames[ply - back].played_kind if ply >= back and search.techniques.continuation else NULL_MOVE
    return search.continuation_history[(earlier + 1) * search.rules.kinds :]


def score_quiet_moves(search: AlphaBeta, ply: int, first: int) -> None:
    """Fills in the history of the frame's moves from `first` on."""
    frame = search.frames[ply]
    moves = frame.moves
    counter = _continuation_row(search, ply, 1)
    follow_up = _continuation_row(search, ply, 2)
    distant = _continuation_row(search, ply, 4)
    mover = frame.mover & 1
    butterfly = search.butterfly_history
    for at in range(first, moves.count):
        kind = moves.kinds[at]
        own = butterfly[(2 * moves.items[at] + mover) & len(butterfly) - 1]
        frame.histories[at] = own + counter[kind] + follow_up[kind] + (distant[kind] >> 1)


def capture_history(search: AlphaBeta, frame: Frame, at: int) -> int:
    return search.capture_history[frame.moves.kinds[at] * GAINS + frame.moves.gains[at]]


def _update_with_gravity(scores: Span[Int16], index: int, bonus: int) -> None:
    """History gravity: the nearer a score is to ±16,384, the less it moves that way."""
    scores[index] += bonus - (scores[index] * abs(bonus) >> 14)


def history_update(search: AlphaBeta, per_ply: int, depth: int) -> int:
    return min(int(per_ply * (depth - _FIRST_PLY_DISCOUNT)), search.constants.history_max_update)


def update_continuations(search: AlphaBeta, ply: int, kind: int, bonus: int) -> None:
    for back in CONTINUATION_PLIES:
        if search.techniques.continuation and ply >= back and search.frames[ply - back].played_kind != NULL_MOVE:
            _update_with_gravity(_continuation_row(search, ply, back), kind, bonus)


def _update_move(search: AlphaBeta, ply: int, at: int, bonus: int) -> None:
    frame = search.frames[ply]
    kind = frame.moves.kinds[at]
    gain = frame.moves.gains[at]
    if gain:
        _update_with_gravity(search.capture_history, kind * GAINS + gain, bonus)
    else:
        _update_with_gravity(search.butterfly_history, _butterfly_index(search, frame, frame.moves.items[at]), bonus)
        update_continuations(search, ply, kind, bonus)


def update_histories(search: AlphaBeta, ply: int, depth: int, best: int) -> None:
    """After a beta cutoff: rewards the move at index `best`, and penalises those that were tried before it."""
    frame = search.frames[ply]
    is_quiet = frame.moves.gains[best] == 0
    if is_quiet:
        frame.killer = pack_move(frame.moves.items[best])
    _update_move(search, ply, best, history_update(search, search.constants.history_bonus_per_ply, depth))
    malus = history_update(search, search.constants.history_malus_per_ply, depth)
    for at in frame.tried[: frame.tried_count]:
        if at != best and (is_quiet or frame.moves.gains[at]):
            _update_move(search, ply, at, -malus)


def reward_previous_move(search: AlphaBeta, ply: int, depth: int) -> None:
    """After a fail low: the opponent's quiet move that led here was good."""
    parent = search.frames[ply - 1]
    if parent.played_kind != NULL_MOVE and parent.mover != search.frames[ply].mover:
        at = parent.tried[parent.tried_count - 1]
        if parent.moves.gains[at] == 0:
            index = _butterfly_index(search, parent, parent.moves.items[at])
            bonus = history_update(search, search.constants.history_bonus_per_ply, depth) >> 1
            _update_with_gravity(search.butterfly_history, index, bonus)
