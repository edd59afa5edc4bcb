"""Alpha-beta for any game of two players, as negamax.

`search_node` gives the exact score if it lies strictly between alpha and beta. It fails soft: a score of at most
alpha is an upper bound, and one of at least beta a lower bound. After a stop, nothing is stored and the score means
nothing.
"""

from selfplay.native.primitives import inline, local
from selfplay.search import history, pruning
from selfplay.search.context import AlphaBeta, update_pv
from selfplay.search.correction import corrected_eval, locate_corrections, update_correction_history
from selfplay.search.ordering import NO_MORE, next_move, shuffle_moves, skip_quiet_moves, start_move_picker
from selfplay.search.quiescence import best_estimate, horizon_score, is_cutoff
from selfplay.search.scores import INFINITE, MAX_PLY, NO_SCORE, ending, is_decided, is_loss
from selfplay.search.searcher import Frame
from selfplay.search.transposition import EXACT, LOWER_BOUND, NO_BOUND, NO_MOVE, UPPER_BOUND, Entry, pack_move

_SINGULAR_DEPTH = 6
_PROBCUT_DEPTH = 5
_PROBCUT_REDUCTION = 4
_SHALLOWER_MARGIN = 8  # Elo
_NO_INDEX = -1


def search_node(search: AlphaBeta, ply: int, depth: int, alpha: int, beta: int, is_cut_node: bool) -> int:
    frame = search.frames[ply]
    is_pv = beta - alpha > 1
    frame.pv_length = 0
    is_singular_search = frame.excluded_move != NO_MOVE
    may_forward_prune = ply >= search.full_width_plies
    depth = max(depth, search.full_width_plies - ply)
    if ply > 0 and not is_singular_search:
        ended = search.score_if_ended(ply)
        if ended != NO_SCORE:
            return ended
        if beta <= 0 and search.can_repeat(ply):
            return 0
        if depth <= 0 or ply >= MAX_PLY:
            return horizon_score(search, ply, alpha, beta)
        best_possible = ending(search.rules.max_payoff, ply)
        if alpha >= best_possible or beta <= -best_possible:  # mate distance pruning
            return alpha if alpha >= best_possible else beta

    entry = local(Entry)
    entry.move = NO_MOVE
    if not is_singular_search:
        locate_corrections(search, ply)
        search.probe(ply, entry)
        may_cut_off = may_forward_prune and not is_pv and frame.reversible_plies <= search.most_reversible_plies
        if may_cut_off and entry.depth >= depth and is_cutoff(entry.bound, entry.score, alpha, beta):
            return entry.score
        frame.was_pv = is_pv or entry.was_pv
        _set_static_eval(search, ply, entry)
        if ply > 0 and may_forward_prune:
            depth += pruning.hindsight_extension(search, search.frames[ply - 1], frame, depth)
        if may_forward_prune and not is_pv and not is_decided(beta) and frame.static_eval != NO_SCORE:
            shortcut = _try_forward_pruning(search, ply, depth, entry, beta, is_cut_node)
            if shortcut != NO_SCORE:
                return shortcut
        if entry.move == NO_MOVE:  # internal iterative reduction
            depth -= search.techniques.reductions and depth >= 4 and (is_pv or is_cut_node)

    extension = 0
    if _may_be_singular(search, ply, depth, entry):
        singular_beta = entry.score - (search.margin(search.constants.singular_margin * depth) >> 4)
        others = _singular_search(search, ply, depth, entry.move, singular_beta, is_cut_node)
        if may_forward_prune and others >= singular_beta >= beta:  # multi-cut
            return singular_beta
        extension = _singular_extension(search, others, singular_beta, entry.score >= beta or is_cut_node, is_pv)

    _prepare_moves(search, ply, entry.move)
    best, best_at = _try_moves(search, ply, depth, alpha, beta, is_cut_node, extension)
    return _finish_node(search, ply, depth, best, best_at, alpha, beta)


@inline
def _set_static_eval(search: AlphaBeta, ply: int, entry: Entry) -> None:
    """Sets the frame's static Eval, if any technique uses it, and whether it is improving."""
    frame = search.frames[ply]
    techniques = search.techniques
    search.frames[ply + 1].killer = NO_MOVE
    search.frames[ply + 1].cutoffs = frame.reduction = 0
    is_needed = techniques.futility or techniques.null_move or techniques.reductions or techniques.correction
    if frame.in_check or not is_needed:
        frame.raw_eval = frame.static_eval = NO_SCORE
        frame.is_improving = not frame.in_check
        return
    frame.raw_eval = search.cached_eval(frame, entry)
    if not entry.is_known:
        search.store(ply, 0, NO_BOUND, 0, NO_MOVE)
    frame.static_eval = corrected_eval(search, frame)
    frame.is_improving = ply < 2 or frame.static_eval > search.frames[ply - 2].static_eval


@inline
def _try_forward_pruning(search: AlphaBeta, ply: int, depth: int, entry: Entry, beta: int, is_cut_node: bool) -> int:
    """A bound from reverse futility pruning, razoring, the null move or ProbCut; NO_SCORE if there is none."""
    frame = search.frames[ply]
    estimate = best_estimate(entry, frame.static_eval)
    if pruning.reverse_futility_prunes(search, frame, depth, estimate, beta):
        return (estimate + beta) >> 1
    if pruning.razoring_applies(search, depth, estimate, beta - 1):
        score = horizon_score(search, ply, beta - 1, beta)
        return score if score < beta else NO_SCORE
    if pruning.null_move_applies(search, frame, depth, estimate, beta) and search.make_null_move(ply):
        null_depth = pruning.null_move_depth(search, depth, estimate, beta)
        score = _child_score(search, ply, null_depth, beta - 1, beta, not is_cut_node)
        if score >= beta:
            return beta if is_decided(score) else score
    if search.techniques.probcut and depth >= _PROBCUT_DEPTH:
        raised_beta = beta + search.margin(search.constants.probcut_margin)
        if entry.bound == NO_BOUND or entry.score >= raised_beta:
            return _probcut(search, ply, depth, entry.move, raised_beta, is_cut_node)
    return NO_SCORE


def _probcut(search: AlphaBeta, ply: int, depth: int, hash_move: int, raised_beta: int, is_cut_node: bool) -> int:
    """A capture that beats a raised beta in a shallow search would probably beat beta in a deep one."""
    frame = search.frames[ply]
    least_gain = (raised_beta - frame.static_eval) // search.margin(1)
    start_move_picker(frame, hash_move, False)
    while not search.must_stop():
        at = next_move(search, frame, ply)
        if at == NO_MORE:
            break
        if not search.rules.see_at_least(frame.state, frame.moves.items[at], least_gain):
            continue
        search.make_move(ply, at)
        score = _child_score(search, ply, 0, raised_beta - 1, raised_beta, False)
        if score >= raised_beta:
            score = _child_score(search, ply, depth - _PROBCUT_REDUCTION, raised_beta - 1, raised_beta, not is_cut_node)
        if score >= raised_beta and not search.is_stopped:
            search.store(ply, depth - _PROBCUT_REDUCTION + 1, LOWER_BOUND, score, pack_move(frame.moves.items[at]))
            return score if is_decided(score) else score - search.margin(search.constants.probcut_margin)
    return NO_SCORE


def _may_be_singular(search: AlphaBeta, ply: int, depth: int, entry: Entry) -> bool:
    if not (search.techniques.extensions and depth >= _SINGULAR_DEPTH and 0 < ply <= 2 * search.depth):
        return False
    is_reliable = bool(entry.bound & LOWER_BOUND) and entry.depth >= depth - 3 and not is_decided(entry.score)
    return is_reliable and entry.move != NO_MOVE


def _singular_search(search: AlphaBeta, ply: int, depth: int, hash_move: int, beta: int, is_cut_node: bool) -> int:
    """The null-window score of all moves but the hash move, at half the depth."""
    frame = search.frames[ply]
    frame.excluded_move = hash_move
    score = search_node(search, ply, (depth - 1) >> 1, beta - 1, beta, is_cut_node)
    frame.excluded_move = NO_MOVE
    return score


def _singular_extension(search: AlphaBeta, others: int, singular_beta: int, is_cut_node: bool, is_pv: bool) -> int:
    """One or two plies for a singular move; a negative extension for one that is not, at a cut node."""
    if others >= singular_beta:
        return (-1 if is_pv else -2) if is_cut_node else 0
    return 2 if not is_pv and others < singular_beta - search.margin(search.constants.double_extension_margin) else 1


def _prepare_moves(search: AlphaBeta, ply: int, hash_move: int) -> None:
    frame = search.frames[ply]
    if ply > 0:
        start_move_picker(frame, hash_move, True)
    elif search.best_line_length == 0:
        shuffle_moves(search, frame, ply)
    else:
        start_move_picker(frame, pack_move(search.best_move), True)


@inline
def _try_moves(
    search: AlphaBeta, ply: int, depth: int, alpha: int, beta: int, is_cut_node: bool, extension: int
) -> tuple[int, int]:
    """The best score, and the index of its move if it beat alpha. `extension` is for the hash move."""
    frame = search.frames[ply]
    is_pv = beta - alpha > 1
    spares_checks = pruning.spares_checks(search, depth)
    best = -INFINITE
    best_at = _NO_INDEX
    number = 1  # of the next move, counting those that are pruned
    while best < beta:
        may_prune = ply >= max(search.full_width_plies, 1) and not is_loss(best)
        are_futile = (
            may_prune and frame.wants_quiet and pruning.quiet_moves_are_futile(search, frame, depth, alpha, number)
        )
        if are_futile and not spares_checks:
            skip_quiet_moves(frame)
        at = next_move(search, frame, ply)
        if at == NO_MORE:
            break
        move = frame.moves.items[at]
        if pack_move(move) == frame.excluded_move or (ply == 0 and not search.is_allowed(move)):
            continue
        number += 1
        is_pruned = are_futile and frame.moves.gains[at] == 0
        is_pruned = is_pruned or (may_prune and pruning.should_prune_move(search, frame, at, depth, number - 1))
        if is_pruned and not (spares_checks and pruning.gives_check(search, ply, move)):
            continue
        if search.must_stop():
            break

        nodes_before = search.nodes
        child = search.make_move(ply, at)
        plies = extension if extension and pack_move(move) == frame.hash_move else _check_extension(search, ply, child)
        if frame.tried_count == 1:
            score = _child_score(search, ply, depth - 1 + plies, alpha, beta, not (is_pv or is_cut_node))
        else:
            reduction = 0
            if search.techniques.reductions and depth >= 2 and frame.tried_count > 1 + is_pv:
                reduction = pruning.late_move_reduction(search, frame, child, at, depth, is_cut_node)
            score = _later_move_score(search, ply, depth - 1 + plies, reduction, best, alpha, beta, is_cut_node)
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


def _check_extension(search: AlphaBeta, ply: int, child: Frame) -> int:
    return search.techniques.extensions and child.in_check and ply <= 2 * search.depth


@inline
def _later_move_score(
    search: AlphaBeta, ply: int, depth: int, reduction: int, best: int, alpha: int, beta: int, is_cut_node: bool
) -> int:
    """Principal variation search: a later move must first show, in a null window, that it beats alpha."""
    frame = search.frames[ply]
    narrow = alpha + 1 if search.techniques.pvs else beta
    shallow = max(depth - reduction, 1)
    score = INFINITE
    if shallow < depth:
        frame.reduction = depth - shallow
        score = _child_score(search, ply, shallow, alpha, narrow, True)
        frame.reduction = 0
        if score <= alpha:
            return score
        is_far_better = score > best + search.margin(search.constants.deeper_margin + 2 * depth)
        depth += int(is_far_better and ply <= 2 * search.depth) - (score < best + search.margin(_SHALLOWER_MARGIN))
    if score == INFINITE or depth > shallow:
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


def _finish_node(search: AlphaBeta, ply: int, depth: int, best: int, best_at: int, alpha: int, beta: int) -> int:
    """Updates the histories and the transposition table, and gives the node's score."""
    frame = search.frames[ply]
    if search.is_stopped:
        return 0
    if best == -INFINITE:
        return search.final_score(ply) if frame.excluded_move == NO_MOVE else alpha
    frame.cutoffs += best >= beta
    if search.techniques.history and best >= beta:
        history.update_histories(search, ply, depth, best_at)
    if frame.excluded_move != NO_MOVE or (ply == 0 and search.allowed.count > 0):
        return best
    if search.techniques.history and best <= alpha and ply > 0:
        history.reward_previous_move(search, ply, depth)
    bound = LOWER_BOUND if best >= beta else UPPER_BOUND if best <= alpha else EXACT
    packed_move = NO_MOVE if best_at == _NO_INDEX else pack_move(frame.moves.items[best_at])
    search.store(ply, min(depth, MAX_PLY), bound, best, packed_move)
    if search.techniques.correction and (best_at == _NO_INDEX or frame.moves.gains[best_at] == 0):
        update_correction_history(search, frame, depth, best, bound)
    return best
