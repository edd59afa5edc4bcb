"""Alpha-beta for any game of two players, as negamax.

`search_node` gives the exact score if it lies strictly between alpha and beta. It fails soft: a score of at most
alpha is an upper bound, and one of at least beta a lower bound. After a stop, nothing is stored and the score means
nothing.
"""

from selfplay.search import pruning
from selfplay.search.context import AlphaBeta, update_pv
from selfplay.search.history import (
    capture_history,
    continuation_history,
    corrected_eval,
    quiet_history,
    update_correction_history,
    update_histories,
)
from selfplay.search.ordering import NO_MORE, next_move, shuffle_moves, start_move_picker
from selfplay.search.quiescence import horizon_score, is_cutoff
from selfplay.search.scores import INFINITE, MAX_PLY, NO_SCORE, ending, from_stored, is_decided, is_loss
from selfplay.search.searcher import Frame
from selfplay.search.transposition import EXACT, LOWER_BOUND, NO_MOVE, UPPER_BOUND, Entry, pack_move

_SINGULAR_DEPTH = 6
# Elo
_SINGULAR_MARGIN_PER_PLY = 2
_DOUBLE_EXTENSION_MARGIN = 25
_NO_INDEX = -1


def search_node(search: AlphaBeta, ply: int, depth: int, alpha: int, beta: int, is_cut_node: bool) -> int:
    frame = search.frames[ply]
    is_pv = beta - alpha > 1
    frame.pv_length = 0
    may_forward_prune = ply >= search.full_width_plies
    depth = max(depth, search.full_width_plies - ply)
    if ply > 0 and frame.excluded_move == NO_MOVE:
        ended = search.score_if_ended(ply)
        if ended != NO_SCORE:
            return ended
        if depth <= 0 or ply >= MAX_PLY:
            return horizon_score(search, ply, alpha, beta)
        best_possible = ending(search.rules.max_payoff, ply)
        if alpha >= best_possible or beta <= -best_possible:  # mate distance pruning
            return alpha if alpha >= best_possible else beta

    entry = search.table.find(frame.key)
    is_known = search.table.holds(entry, frame.key) and frame.excluded_move == NO_MOVE
    hash_move, bound, stored_depth = (entry.move, entry.bound(), entry.depth) if is_known else (NO_MOVE, 0, 0)
    stored = from_stored(entry.score, ply) if is_known and search.techniques.table else NO_SCORE
    may_cut_off = may_forward_prune and frame.reversible_plies <= search.most_reversible_plies
    if (
        stored != NO_SCORE
        and not is_pv
        and may_cut_off
        and stored_depth >= depth
        and is_cutoff(bound, stored, alpha, beta)
    ):
        return stored

    _set_static_eval(search, ply, entry, is_known)
    may_prune_node = may_forward_prune and not is_pv and frame.excluded_move == NO_MOVE and not is_decided(beta)
    if may_prune_node and frame.static_eval != NO_SCORE:
        is_better_estimate = stored != NO_SCORE and is_cutoff(bound, stored, frame.static_eval, frame.static_eval)
        estimate = stored if is_better_estimate and not is_decided(stored) else frame.static_eval
        shortcut = _try_forward_pruning(search, ply, depth, estimate, beta, is_cut_node)
        if shortcut != NO_SCORE:
            return shortcut

    extension = 0
    if hash_move == NO_MOVE:  # internal iterative reduction
        depth -= (
            search.techniques.reductions and depth >= 4 and (is_pv or is_cut_node) and frame.excluded_move == NO_MOVE
        )
    elif _may_be_singular(search, ply, depth, bound, stored, stored_depth):
        singular_beta = stored - search.margin(_SINGULAR_MARGIN_PER_PLY * depth)
        others = _singular_search(search, ply, depth, hash_move, singular_beta, is_cut_node)
        if may_forward_prune and others >= singular_beta >= beta:  # multi-cut
            return singular_beta
        extension = _singular_extension(search, others, singular_beta, stored >= beta or is_cut_node, is_pv)

    _prepare_moves(search, ply, hash_move)
    best, best_at = _try_moves(search, ply, depth, alpha, beta, is_cut_node, extension)
    return _finish_node(search, ply, entry, depth, best, best_at, alpha, beta)


def _set_static_eval(search: AlphaBeta, ply: int, entry: Entry, is_known: bool) -> None:
    """Sets the frame's static Eval, if any technique uses it, and whether it is improving."""
    frame = search.frames[ply]
    techniques = search.techniques
    search.frames[ply + 1].killer = NO_MOVE
    if frame.excluded_move != NO_MOVE:
        return
    if frame.in_check or not (
        techniques.futility or techniques.null_move or techniques.reductions or techniques.correction
    ):
        frame.raw_eval = frame.static_eval = NO_SCORE
        frame.is_improving = not frame.in_check
        return
    frame.raw_eval = search.cached_eval(frame, entry, is_known)
    frame.static_eval = corrected_eval(search, frame)
    frame.is_improving = ply < 2 or frame.static_eval > search.frames[ply - 2].static_eval


def _try_forward_pruning(search: AlphaBeta, ply: int, depth: int, estimate: int, beta: int, is_cut_node: bool) -> int:
    """A bound from reverse futility pruning, razoring or the null move; NO_SCORE if there is none."""
    frame = search.frames[ply]
    if pruning.reverse_futility_prunes(search, frame, depth, estimate, beta):
        return (estimate + beta) >> 1
    if pruning.razoring_applies(search, depth, estimate, beta - 1):
        score = horizon_score(search, ply, beta - 1, beta)
        return score if score < beta else NO_SCORE
    follows_a_move = ply > 0 and search.frames[ply - 1].played_kind >= 0
    if search.techniques.null_move and depth >= 2 and estimate >= beta and follows_a_move:
        child = search.frames[ply + 1]
        if search.rules.null_move(frame.state, child.state, child):
            frame.played_kind = -1
            search.keys[search.earlier_keys + ply + 1] = child.key
            null_depth = pruning.null_move_depth(search, depth, estimate, beta)
            score = _child_score(search, ply, null_depth, beta - 1, beta, not is_cut_node)
            if score >= beta:
                return beta if is_decided(score) else score
    return NO_SCORE


def _may_be_singular(search: AlphaBeta, ply: int, depth: int, bound: int, stored: int, stored_depth: int) -> bool:
    is_reliable = bool(bound & LOWER_BOUND) and stored_depth >= depth - 3 and not is_decided(stored)
    return search.techniques.extensions and depth >= _SINGULAR_DEPTH and 0 < ply <= 2 * search.depth and is_reliable


def _singular_search(
    search: AlphaBeta, ply: int, depth: int, packed_move: int, singular_beta: int, is_cut_node: bool
) -> int:
    """The null-window score of all moves but the hash move, at half the depth."""
    frame = search.frames[ply]
    frame.excluded_move = packed_move
    score = search_node(search, ply, (depth - 1) >> 1, singular_beta - 1, singular_beta, is_cut_node)
    frame.excluded_move = NO_MOVE
    return score


def _singular_extension(search: AlphaBeta, others: int, singular_beta: int, is_cut_node: bool, is_pv: bool) -> int:
    """One or two plies for a singular move; a negative extension for one that is not, at a cut node."""
    if others >= singular_beta:
        return -1 if is_cut_node else 0
    return 2 if not is_pv and others < singular_beta - search.margin(_DOUBLE_EXTENSION_MARGIN) else 1


def _prepare_moves(search: AlphaBeta, ply: int, hash_move: int) -> None:
    frame = search.frames[ply]
    if ply > 0:
        start_move_picker(frame, hash_move, True)
    elif search.best_line_length == 0:
        shuffle_moves(search, frame, ply)
    else:
        start_move_picker(frame, pack_move(search.best_move), True)


def _try_moves(
    search: AlphaBeta, ply: int, depth: int, alpha: int, beta: int, is_cut_node: bool, extension: int
) -> tuple[int, int]:
    """The best score, and the index of its move if it beat alpha. `extension` is for the hash move."""
    frame = search.frames[ply]
    is_pv = beta - alpha > 1
    counter, follow_up = continuation_history(search, ply, 1), continuation_history(search, ply, 2)
    best = -INFINITE
    best_at = _NO_INDEX
    seen = 0
    while best < beta:
        at = next_move(search, frame, ply)
        if at == NO_MORE:
            break
        move = frame.moves.items[at]
        if pack_move(move) == frame.excluded_move or (ply == 0 and not search.is_allowed(move)):
            continue
        seen += 1
        search.prefetch_after(frame, move)
        is_noisy = frame.moves.gains[at] > 0
        history = (
            capture_history(search, frame, at) if is_noisy else quiet_history(search, frame, at, counter, follow_up)
        )
        may_prune = ply >= max(search.full_width_plies, 1) and not is_loss(best)
        looks_bad = may_prune and pruning.should_prune_move(search, frame, at, depth, alpha, seen, history)
        if looks_bad and not pruning.is_spared_check(search, ply, move, depth):
            continue
        if search.must_stop():
            break

        nodes_before = search.nodes
        child = _make_move(search, ply, at)
        extended = (
            extension if extension and pack_move(move) == frame.hash_move else _check_extension(search, ply, child)
        )
        reduction = 0
        if search.techniques.reductions and depth >= 2 and frame.tried_count > 1 + is_pv:
            reduction = pruning.late_move_reduction(frame, child, at, depth, history, is_pv, is_cut_node)
        score = _pvs_score(search, ply, depth - 1 + extended, reduction, alpha, beta, is_cut_node)
        if search.is_stopped:
            break

        best = max(best, score)
        if score > alpha:
            alpha = score
            best_at = at
            if is_pv:
                update_pv(frame, move, child)
            if ply == 0:
                _adopt_root_move(search, move, score, search.nodes - nodes_before)
    return best, best_at


def _make_move(search: AlphaBeta, ply: int, at: int) -> Frame:
    frame = search.frames[ply]
    child = search.advance(ply, frame.moves.items[at])
    search.table.prefetch(child.key)
    frame.played_kind = frame.moves.kinds[at]
    frame.tried[frame.tried_count] = at
    frame.tried_count += 1
    return child


def _check_extension(search: AlphaBeta, ply: int, child: Frame) -> int:
    return search.techniques.extensions and child.in_check and ply <= 2 * search.depth


def _pvs_score(
    search: AlphaBeta, ply: int, depth: int, reduction: int, alpha: int, beta: int, is_cut_node: bool
) -> int:
    """Principal variation search: a later move must first show, in a null window, that it beats alpha."""
    is_pv = beta - alpha > 1
    if search.frames[ply].tried_count == 1:
        return _child_score(search, ply, depth, alpha, beta, not (is_pv or is_cut_node))
    narrow = alpha + 1 if search.techniques.pvs else beta
    shallow = max(depth - reduction, 1)
    if shallow < depth:
        score = _child_score(search, ply, shallow, alpha, narrow, True)
        if score <= alpha:
            return score
    score = _child_score(search, ply, depth, alpha, narrow, not is_cut_node)
    if narrow < beta and score > alpha:
        return _child_score(search, ply, depth, alpha, beta, False)
    return score


def _child_score(search: AlphaBeta, ply: int, depth: int, alpha: int, beta: int, is_cut_node: bool) -> int:
    """The score of the position in the next frame, for this frame's mover. Turns need not alternate."""
    if search.frames[ply + 1].mover == search.frames[ply].mover:
        return search_node(search, ply + 1, depth, alpha, beta, not is_cut_node)
    return -search_node(search, ply + 1, depth, -beta, -alpha, is_cut_node)


def _adopt_root_move(search: AlphaBeta, move: int, score: int, nodes: int) -> None:
    """A root move that beats alpha is the best so far, even if its iteration never finishes."""
    root = search.frames[0]
    update_pv(root, move, search.frames[1])
    for at in range(root.pv_length):
        search.best_line[at] = root.pv[at]
    search.best_move = move
    search.best_line_length = root.pv_length
    search.root_score = score
    search.root_nodes_on_best = nodes


def _finish_node(
    search: AlphaBeta, ply: int, entry: Entry, depth: int, best: int, best_at: int, alpha: int, beta: int
) -> int:
    """Updates the histories and the transposition table, and gives the node's score."""
    frame = search.frames[ply]
    if search.is_stopped:
        return 0
    if best == -INFINITE:
        return search.final_score(ply) if frame.excluded_move == NO_MOVE else alpha
    if best >= beta:
        update_histories(search, ply, depth, best_at)
    if frame.excluded_move == NO_MOVE and (ply > 0 or search.allowed.count == 0):
        bound = LOWER_BOUND if best >= beta else UPPER_BOUND if best <= alpha else EXACT
        packed_move = NO_MOVE if best_at == _NO_INDEX else pack_move(frame.moves.items[best_at])
        search.store(entry, ply, min(depth, MAX_PLY), bound, best, packed_move)
        if best_at == _NO_INDEX or frame.moves.gains[best_at] == 0:
            update_correction_history(search, frame, depth, best, bound)
    return best
