"""Move ordering, with staged move generation.

The order is: the hash move, noisy moves that do not lose, the killer, quiet moves by history, losing noisy moves.
The first `frame.waiting` of a list's ranks stand for the moves that are still to be tried. A rank is the move's
category, then its score within the category, then its index in the list.
"""

from selfplay.native.primitives import inline
from selfplay.search.context import AlphaBeta
from selfplay.search.history import capture_history, score_quiet_moves
from selfplay.search.searcher import Frame
from selfplay.search.transposition import NO_MOVE, pack_move

_INDEX_BITS = 20
_INDEX_MASK = (1 << _INDEX_BITS) - 1
_CATEGORY_SHIFT = 48
_MAX_SCORE = 2**26
_NONE, _BAD_NOISY, _QUIET, _KILLER, _NOISY, _FIRST = range(6)
# The stages of generation: what comes next.
_HASH_STAGE, _NOISY_STAGE, _KILLER_STAGE, _QUIET_STAGE, _LAST_STAGE = range(5)
_SCORE_PER_GAIN = 8192
_HISTORY_PER_SEE = 64  # A capture with a good history may lose a little, and still be tried early.
NO_MORE = -1


def _rank(category: int, score: int, at: int) -> int:
    return (category << _CATEGORY_SHIFT) + (score + 2 * _MAX_SCORE << _INDEX_BITS) + at


def start_move_picker(frame: Frame, hash_move: int, wants_quiet: bool) -> None:
    frame.moves.count = frame.tried_count = frame.waiting = 0
    frame.stage = _HASH_STAGE
    frame.hash_move = hash_move
    frame.early_killer = NO_MOVE
    frame.wants_quiet = wants_quiet


def skip_quiet_moves(frame: Frame) -> None:
    frame.wants_quiet = False
    ranks = frame.moves.ranks
    kept = 0
    for rank in ranks[: frame.waiting]:
        ranks[kept] = rank
        kept += frame.moves.gains[rank & _INDEX_MASK] > 0
    frame.waiting = kept


def _add_if_legal(search: AlphaBeta, ply: int, move: int) -> bool:
    """Puts a move at the end of the list without generating any."""
    frame = search.frames[ply]
    moves = frame.moves
    if move == NO_MOVE or not search.rules.is_legal(frame.state, move):
        return False
    at = moves.count
    moves.items[at] = move
    moves.count = at + 1
    search.rules.note(frame.state, moves, at)
    if moves.gains[at]:
        frame.histories[at] = capture_history(search, frame, at)
    elif frame.wants_quiet:
        score_quiet_moves(search, ply, at)
    return True


def _add_noisy(search: AlphaBeta, frame: Frame) -> None:
    moves = frame.moves
    first = moves.count
    search.rules.noisy_moves(frame.state, moves)
    waiting = frame.waiting
    for at in range(first, moves.count):
        is_hash_move = pack_move(moves.items[at]) == frame.hash_move
        frame.histories[at] = capture_history(search, frame, at)
        score = _SCORE_PER_GAIN * moves.gains[at] + frame.histories[at]
        moves.ranks[waiting] = _rank(_FIRST if is_hash_move else _NOISY, score, at)
        waiting += not (is_hash_move & search.rules.has_is_legal)
    frame.waiting = waiting


def _add_quiet(search: AlphaBeta, frame: Frame, ply: int) -> None:
    moves = frame.moves
    first = moves.count
    if search.plain or (ply == 0 and search.allowed.count > 0):
        search.rules.quiet_moves(frame.state, moves)
    else:
        search.rules.sensible_moves(frame.state, moves)
    score_quiet_moves(search, ply, first)
    waiting = frame.waiting
    hash_move = frame.hash_move
    killer = frame.killer
    tried_hash_move = hash_move if search.rules.has_is_legal else NO_MOVE
    tried_killer = frame.early_killer
    for at in range(first, moves.count):
        packed_move = pack_move(moves.items[at])
        category = _FIRST if packed_move == hash_move else _KILLER if packed_move == killer else _QUIET
        promise = min(max(moves.ranks[at], -_MAX_SCORE), _MAX_SCORE)
        moves.ranks[waiting] = _rank(category, promise + frame.histories[at], at)
        waiting += (packed_move != tried_hash_move) & (packed_move != tried_killer)
    frame.waiting = waiting
    frame.stage = _LAST_STAGE


def shuffle_moves(search: AlphaBeta, frame: Frame, ply: int) -> None:
    """Puts all the moves in a random order, so that ties between them are broken by the seed."""
    start_move_picker(frame, NO_MOVE, True)
    _add_noisy(search, frame)
    _add_quiet(search, frame, ply)
    for at in range(frame.moves.count):
        frame.moves.ranks[at] = _rank(_QUIET, search.random.below(_MAX_SCORE), at)


def _take_best(frame: Frame) -> int:
    """One pass of a selection sort, without branches."""
    if frame.waiting == 0:
        return _NONE
    ranks = frame.moves.ranks
    frame.waiting -= 1
    best = ranks[frame.waiting]
    for at in range(frame.waiting):
        rank = ranks[at]
        ranks[at] = min(rank, best)
        best = max(rank, best)
    return best


def _put_back(frame: Frame, rank: int) -> None:
    frame.moves.ranks[frame.waiting] = rank
    frame.waiting += rank != _NONE


@inline
def next_move(search: AlphaBeta, frame: Frame, ply: int) -> int:
    """The index in `frame.moves` of the next move to try, or NO_MORE."""
    moves = frame.moves
    if frame.stage == _HASH_STAGE:
        frame.stage = _NOISY_STAGE
        is_legal = search.rules.has_is_legal and _add_if_legal(search, ply, frame.hash_move)
        if is_legal and (frame.wants_quiet or moves.gains[0] > 0):
            return 0
    if frame.stage == _NOISY_STAGE:
        frame.stage = _KILLER_STAGE
        _add_noisy(search, frame)
        if frame.wants_quiet and not search.rules.has_is_legal:  # The hash move may be a quiet one.
            _add_quiet(search, frame, ply)
    while True:
        rank = _take_best(frame)
        category = rank >> _CATEGORY_SHIFT
        at = rank & _INDEX_MASK
        if frame.wants_quiet and category < _NOISY and frame.stage != _LAST_STAGE:
            _put_back(frame, rank)
            if frame.stage == _KILLER_STAGE and _add_killer(search, frame, ply):
                return moves.count - 1
            _add_quiet(search, frame, ply)
        elif category == _NONE:
            return NO_MORE
        elif frame.wants_quiet and category == _NOISY and _is_bad_capture(search, frame, at):
            _put_back(frame, rank - (_NOISY - _BAD_NOISY << _CATEGORY_SHIFT))
        else:
            return at


def _add_killer(search: AlphaBeta, frame: Frame, ply: int) -> bool:
    """Not where the game leaves out senseless moves, as the killer may be one here."""
    frame.stage = _QUIET_STAGE
    if search.rules.omits_moves or frame.killer == frame.hash_move or not _add_if_legal(search, ply, frame.killer):
        return False
    if frame.moves.gains[frame.moves.count - 1]:
        return False
    frame.early_killer = frame.killer
    return True


def _is_bad_capture(search: AlphaBeta, frame: Frame, at: int) -> bool:
    least = -20 - max(frame.histories[at], 0) // _HISTORY_PER_SEE
    return search.techniques.exchanges and not search.rules.see_at_least(frame.state, frame.moves.items[at], least)
