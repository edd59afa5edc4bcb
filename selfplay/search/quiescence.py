"""Quiescence search: beyond the depth, noisy moves are played out, so that only quiet positions are evaluated."""

from selfplay.native.primitives import local
from selfplay.search.context import AlphaBeta
from selfplay.search.correction import corrected_eval, locate_corrections
from selfplay.search.ordering import NO_MORE, next_move, skip_quiet_moves, start_move_picker
from selfplay.search.scores import INFINITE, MAX_PLY, NO_SCORE, is_decided, is_loss
from selfplay.search.searcher import Frame
from selfplay.search.transposition import LOWER_BOUND, NO_BOUND, NO_MOVE, UPPER_BOUND, Entry, pack_move

_MOST_MOVES = 3  # that late move pruning lets a node try


def is_cutoff(bound: int, score: int, alpha: int, beta: int) -> bool:
    """Whether a stored bound lies outside the window."""
    return bool(bound & LOWER_BOUND) if score >= beta else bool(bound & UPPER_BOUND) and score <= alpha


def best_estimate(entry: Entry, static_eval: int) -> int:
    """Eval, or the stored score if its bound shows Eval to be wrong."""
    is_better = is_cutoff(entry.bound, entry.score, static_eval, static_eval) and not is_decided(entry.score)
    return entry.score if is_better else static_eval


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
    entry = local(Entry)
    locate_corrections(search, ply)
    search.probe(ply, entry)
    if beta - alpha == 1 and is_cutoff(entry.bound, entry.score, alpha, beta):
        return entry.score

    best = -INFINITE
    frame.raw_eval = NO_SCORE
    frame.was_pv = entry.was_pv
    if not frame.in_check:  # stand pat
        frame.raw_eval = search.cached_eval(frame, entry)
        frame.static_eval = corrected_eval(search, frame)
        best = best_estimate(entry, frame.static_eval)
        if best >= beta:
            if not entry.is_known:
                search.store(ply, 0, NO_BOUND, 0, NO_MOVE)
            return best

    start_move_picker(frame, entry.move, frame.in_check)
    best, best_move = _try_noisy_moves(search, ply, best, max(alpha, best), beta)
    if best == -INFINITE:
        return search.final_score(ply)
    if not search.is_stopped:
        search.store(ply, 0, LOWER_BOUND if best >= beta else UPPER_BOUND, best, best_move)
    return best


def _try_noisy_moves(search: AlphaBeta, ply: int, best: int, alpha: int, beta: int) -> tuple[int, int]:
    frame = search.frames[ply]
    best_move = NO_MOVE
    while best < beta:
        at = next_move(search, frame, ply)
        if at == NO_MORE:
            break
        move = frame.moves.items[at]
        if not is_loss(best) and search.techniques.exchanges:
            least = _delta_pruning_threshold(search, frame, alpha)
            if not search.rules.see_at_least(frame.state, move, least):
                if least > 0:
                    gain = search.margin(search.constants.delta_margin + 2 * least)
                    best = max(best, min(alpha, frame.static_eval + gain))
                continue
        if search.must_stop():
            return 0, NO_MOVE
        score = _child_score(search, ply, search.make_move(ply, at), alpha, beta)
        if score > best:
            best = score
            if score > alpha:
                alpha = score
                best_move = pack_move(move)
        if ply > search.depth + search.quiescence_plies and not is_loss(best):
            break
        if search.techniques.late_moves and not is_loss(best):
            if frame.tried_count >= _MOST_MOVES:
                break
            if frame.wants_quiet:
                skip_quiet_moves(frame)
    return best, best_move


def _delta_pruning_threshold(search: AlphaBeta, frame: Frame, alpha: int) -> int:
    """The least SEE that could raise alpha, in hundredths of a man, taking a man to be worth at most 200 Elo."""
    if frame.in_check or not search.techniques.futility or is_decided(alpha):
        return 0
    shortfall = alpha - frame.static_eval - search.margin(search.constants.delta_margin)
    return int(shortfall / search.margin(2)) if shortfall > 0 else 0


def _child_score(search: AlphaBeta, ply: int, child: Frame, alpha: int, beta: int) -> int:
    same_side = child.mover == search.frames[ply].mover
    score = search.score_if_ended(ply + 1)
    if score == NO_SCORE:
        score = horizon_score(search, ply + 1, alpha if same_side else -beta, beta if same_side else -alpha)
    return score if same_side else -score
