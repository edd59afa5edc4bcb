"""Quiescence search: beyond the depth, noisy moves are played out, so that only quiet positions are evaluated."""

from selfplay.search.context import AlphaBeta
from selfplay.search.history import corrected_eval
from selfplay.search.ordering import NO_MORE, next_move, skip_quiet_moves, start_move_picker
from selfplay.search.scores import INFINITE, MAX_PLY, NO_SCORE, from_stored, is_decided, is_loss
from selfplay.search.searcher import Frame
from selfplay.search.transposition import LOWER_BOUND, NO_MOVE, UPPER_BOUND, pack_move

_FUTILITY_MARGIN = 120  # Elo: what a capture may bring besides its material


def is_cutoff(bound: int, score: int, alpha: int, beta: int) -> bool:
    """Whether a stored bound lies outside the window."""
    return bool(bound & LOWER_BOUND) if score >= beta else bool(bound & UPPER_BOUND) and score <= alpha


def horizon_score(search: AlphaBeta, ply: int, alpha: int, beta: int) -> int:
    """The score of a position at depth 0 that is not known to have ended."""
    frame = search.frames[ply]
    if search.techniques.quiescence and search.rules.has_noisy_moves and ply < MAX_PLY:
        return _quiesce(search, ply, alpha, beta)
    if not search.rules.sees_endings and search.has_no_move(frame):
        return search.final_score(ply)
    return search.evaluate(frame)


def _quiesce(search: AlphaBeta, ply: int, alpha: int, beta: int) -> int:
    frame = search.frames[ply]
    entry = search.table.find(frame.key)
    is_known = search.table.holds(entry, frame.key)
    stored = from_stored(entry.score, ply) if is_known and search.techniques.table else NO_SCORE
    if stored != NO_SCORE and beta - alpha == 1 and is_cutoff(entry.bound(), stored, alpha, beta):
        return stored

    best = -INFINITE
    frame.raw_eval = NO_SCORE
    if not frame.in_check:  # stand pat
        frame.raw_eval = search.cached_eval(frame, entry, is_known)
        best = frame.static_eval = corrected_eval(search, frame)
        if stored != NO_SCORE and not is_decided(stored) and is_cutoff(entry.bound(), stored, best, best):
            best = stored
        if best >= beta:
            if not is_known:
                search.store(entry, ply, 0, LOWER_BOUND, best, NO_MOVE)
            return best

    start_move_picker(frame, entry.move if is_known else NO_MOVE, frame.in_check)
    best, best_move = _try_noisy_moves(search, ply, best, max(alpha, best), beta)
    if best == -INFINITE:
        return search.final_score(ply)
    if not search.is_stopped:
        search.store(entry, ply, 0, LOWER_BOUND if best >= beta else UPPER_BOUND, best, best_move)
    return best


def _try_noisy_moves(search: AlphaBeta, ply: int, best: int, alpha: int, beta: int) -> tuple[int, int]:
    frame = search.frames[ply]
    best_move = NO_MOVE
    while best < beta:
        at = next_move(search, frame, ply)
        if at == NO_MORE:
            break
        move = frame.moves.items[at]
        search.prefetch_after(frame, move)
        if not is_loss(best) and search.techniques.exchanges:
            least = _delta_pruning_threshold(search, frame, alpha)
            if not search.rules.see_at_least(frame.state, move, least):
                if least > 0:
                    best = max(best, min(alpha, frame.static_eval + search.margin(_FUTILITY_MARGIN + 2 * least)))
                continue
        if search.must_stop():
            return 0, NO_MOVE
        frame.played_kind = frame.moves.kinds[at]
        score = _child_score(search, ply, move, alpha, beta)
        if score > best:
            best = score
            if score > alpha:
                alpha = score
                best_move = pack_move(move)
        if frame.in_check and not is_loss(best) and search.techniques.late_moves:
            skip_quiet_moves(frame)
    return best, best_move


def _delta_pruning_threshold(search: AlphaBeta, frame: Frame, alpha: int) -> int:
    """The least SEE that could raise alpha, in hundredths of a man, taking a man to be worth at most 200 Elo."""
    if frame.in_check or not search.techniques.futility or is_decided(alpha):
        return 0
    shortfall = alpha - frame.static_eval - search.margin(_FUTILITY_MARGIN)
    return int(shortfall / search.margin(2)) if shortfall > 0 else 0


def _child_score(search: AlphaBeta, ply: int, move: int, alpha: int, beta: int) -> int:
    child = search.advance(ply, move)
    search.table.prefetch(child.key)
    same_side = child.mover == search.frames[ply].mover
    score = search.score_if_ended(ply + 1)
    if score == NO_SCORE:
        score = horizon_score(search, ply + 1, alpha if same_side else -beta, beta if same_side else -alpha)
    return score if same_side else -score
