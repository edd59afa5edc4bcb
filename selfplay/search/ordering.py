"""Move ordering, with staged move generation.

The order is: the hash move, noisy moves that do not lose, the killer, quiet moves by history, losing noisy moves.
A move's rank is its category, then its score within the category, then its index in the list.
"""

from selfplay.search.context import AlphaBeta
from selfplay.search.history import capture_history, continuation_history, quiet_history
from selfplay.search.searcher import Frame
from selfplay.search.transposition import NO_MOVE, pack_move

_INDEX_BITS = 20
_CATEGORY_SHIFT = 48
_MIDDLE_SCORE = 2**26
_DONE, _BAD_NOISY, _QUIET, _KILLER, _NOISY, _FIRST = range(6)
# The stages of generation: what the list holds so far.
_NOTHING, _HASH_MOVE, _NOISY_MOVES, _ALL_MOVES = range(4)
NO_MORE = -1


def _rank(category: int, score: int, at: int) -> int:
    bounded = min(max(score, -_MIDDLE_SCORE), _MIDDLE_SCORE)
    return category << _CATEGORY_SHIFT | (bounded + _MIDDLE_SCORE) << _INDEX_BITS | at


def start_move_picker(frame: Frame, hash_move: int, wants_quiet: bool) -> None:
    frame.moves.count = frame.tried_count = 0
    frame.stage = _NOTHING
    frame.hash_move = hash_move
    frame.wants_quiet = wants_quiet


def skip_quiet_moves(frame: Frame) -> None:
    if frame.wants_quiet:
        frame.wants_quiet = False
        moves = frame.moves
        for at in range(moves.count):
            moves.ranks[at] = moves.ranks[at] if moves.gains[at] else _DONE


def _rank_of_hash_move(search: AlphaBeta, at: int) -> int:
    """With the hook `is_legal`, the hash move was tried before any was generated."""
    return _DONE if search.rules.has_is_legal else _rank(_FIRST, 0, at)


def _add_hash_move(search: AlphaBeta, frame: Frame) -> bool:
    frame.stage = _HASH_MOVE
    if not search.rules.has_is_legal or frame.hash_move == NO_MOVE:
        return False
    moves = frame.moves
    if not search.rules.is_legal(frame.state, frame.hash_move):
        return False
    moves.items[0] = frame.hash_move
    moves.count = 1
    search.rules.note(frame.state, moves, 0)
    moves.ranks[0] = _DONE
    return frame.wants_quiet or moves.gains[0] > 0


def _add_noisy(search: AlphaBeta, frame: Frame) -> None:
    moves = frame.moves
    first = frame.moves.count
    frame.stage = _NOISY_MOVES
    search.rules.noisy_moves(frame.state, moves)
    for at in range(first, moves.count):
        rank = _rank(_NOISY, 8192 * moves.gains[at] + capture_history(search, frame, at), at)
        moves.ranks[at] = _rank_of_hash_move(search, at) if pack_move(moves.items[at]) == frame.hash_move else rank


def _add_quiet(search: AlphaBeta, frame: Frame, ply: int) -> None:
    moves = frame.moves
    first = frame.moves.count
    frame.stage = _ALL_MOVES
    if search.plain or (ply == 0 and search.allowed.count > 0):
        search.rules.quiet_moves(frame.state, moves)
    else:
        search.rules.sensible_moves(frame.state, moves)
    counter, follow_up = continuation_history(search, ply, 1), continuation_history(search, ply, 2)
    for at in range(first, moves.count):
        packed_move = pack_move(moves.items[at])
        score = moves.ranks[at] + quiet_history(search, frame, at, counter, follow_up)
        rank = _rank(_KILLER if packed_move == frame.killer else _QUIET, score, at)
        moves.ranks[at] = _rank_of_hash_move(search, at) if packed_move == frame.hash_move else rank


def shuffle_moves(search: AlphaBeta, frame: Frame, ply: int) -> None:
    """Puts all the moves in a random order, so that ties between them are broken by the seed."""
    start_move_picker(frame, NO_MOVE, True)
    _add_noisy(search, frame)
    _add_quiet(search, frame, ply)
    for at in range(frame.moves.count):
        frame.moves.ranks[at] = _rank(_QUIET, search.random.below(_MIDDLE_SCORE), at)


def _best_rank(frame: Frame) -> int:
    best = _DONE
    for rank in frame.moves.ranks[: frame.moves.count]:
        best = rank if rank > best else best
    return best


def next_move(search: AlphaBeta, frame: Frame, ply: int) -> int:
    """The index in `frame.moves` of the next move to try, or NO_MORE."""
    if frame.stage == _NOTHING and _add_hash_move(search, frame):
        return 0
    if frame.stage == _HASH_MOVE:
        _add_noisy(search, frame)
    moves = frame.moves
    while True:
        rank = _best_rank(frame)
        category = rank >> _CATEGORY_SHIFT
        at = rank & (1 << _INDEX_BITS) - 1
        # Without `is_legal`, the hash move may be among the quiet ones.
        may_lack_better = category < _NOISY or (category == _NOISY and not search.rules.has_is_legal)
        if frame.stage == _NOISY_MOVES and frame.wants_quiet and may_lack_better:
            _add_quiet(search, frame, ply)
        elif category == _DONE:
            return NO_MORE
        elif category == _NOISY and frame.wants_quiet and _is_bad_capture(search, frame, at):
            moves.ranks[at] = rank - (_NOISY - _BAD_NOISY << _CATEGORY_SHIFT)
        else:
            moves.ranks[at] = _DONE
            return at


def _is_bad_capture(search: AlphaBeta, frame: Frame, at: int) -> bool:
    return search.techniques.exchanges and not search.rules.see_at_least(frame.state, frame.moves.items[at], -20)
