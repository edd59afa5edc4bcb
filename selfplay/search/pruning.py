"""Forward pruning and reductions. Each can miss a move.

Margins are in Elo (see AlphaBeta.ticks_per_elo), so they follow the model's scale. Those that a model may set are in
evaluation/search_constants.py.
"""

import math

from selfplay.native.structs import Int16, Table
from selfplay.search.context import AlphaBeta
from selfplay.search.scores import NO_SCORE, is_decided
from selfplay.search.searcher import Frame

PLY = 1024  # reductions are worked out in fractions of a ply
_LOGARITHMS = Table(Int16, (round(32 * math.log(number or 1)) for number in range(64)))
_NULL_MOVE_MARGIN_PER_PLY = 15
_HINDSIGHT_MARGIN = 70
_LARGE_CORRECTION = 70
_SPARED_CHECK_DEPTH = 4
_LONG_SEARCH_NODES = 200_000


def full_width_plies(root_depth: int, is_last: bool) -> int:
    """How many plies from the root have no forward pruning, so that a deeper search finds every short mate in the end.

    Whoever asks for a fixed depth of three or more expects it to see a mate in two.
    """
    return max((root_depth - 6) // 3, min(root_depth, 3) if is_last else 0)


def depth_to_see(plies: int) -> int:
    """The least depth with so many full-width plies."""
    return 3 * plies + 6


def hindsight_extension(search: AlphaBeta, parent: Frame, frame: Frame, depth: int) -> int:
    """Gives a ply back to a much reduced move that raised Eval, and takes another from one that lowered it."""
    has_evals = frame.static_eval != NO_SCORE and parent.static_eval != NO_SCORE
    if parent.reduction == 0 or not has_evals or parent.mover == frame.mover:
        return 0
    loss = frame.static_eval + parent.static_eval
    if parent.reduction >= 3 and loss <= 0:
        return 1
    return -1 if depth >= 2 and loss > search.margin(_HINDSIGHT_MARGIN) else 0


def reverse_futility_prunes(search: AlphaBeta, frame: Frame, depth: int, estimate: int, beta: int) -> bool:
    """Wrong when the opponent has a threat that Eval does not see."""
    constants = search.constants
    elo = constants.reverse_futility_per_ply * depth - constants.reverse_futility_improving * frame.is_improving
    return search.techniques.futility and depth <= 8 and estimate - search.margin(max(elo, 15)) >= beta


def razoring_applies(search: AlphaBeta, depth: int, estimate: int, alpha: int) -> bool:
    """Whether only a noisy move could help. Wrong when a quiet move wins."""
    margin = search.margin(search.constants.razoring_per_ply * depth)
    return search.techniques.futility and depth <= 3 and estimate + margin <= alpha


def null_move_applies(search: AlphaBeta, frame: Frame, depth: int, estimate: int, beta: int) -> bool:
    margin = search.margin(search.constants.null_move_margin - _NULL_MOVE_MARGIN_PER_PLY * depth)
    return search.techniques.null_move and depth >= 2 and estimate >= beta and frame.static_eval >= beta + margin


def null_move_depth(search: AlphaBeta, depth: int, estimate: int, beta: int) -> int:
    """The depth of the null-move search, which is wrong in zugzwang."""
    lead = (estimate - beta) // search.margin(search.constants.null_move_lead_per_ply)
    return depth - 4 - depth // 4 - min(lead, 3)


def _base_reduction(search: AlphaBeta, depth: int, number: int) -> int:
    product = _LOGARITHMS[min(depth, 63)] * _LOGARITHMS[min(number, 63)]
    return search.constants.reduction_base + (product * search.constants.reduction_factor >> 10)


def _reduced_depth(search: AlphaBeta, depth: int, number: int) -> int:
    return max(depth - (_base_reduction(search, depth, number) >> 10), 0)


def spares_checks(search: AlphaBeta, depth: int) -> bool:
    """Whether checks are tried however bad they look. Mates by sacrifice need it, and only a long search can pay."""
    return depth >= _SPARED_CHECK_DEPTH and search.nodes >= _LONG_SEARCH_NODES and search.techniques.extensions


def gives_check(search: AlphaBeta, ply: int, move: int) -> bool:
    child = search.frames[ply + 1]
    search.rules.advance(search.frames[ply].state, move, child.state, child)
    return child.in_check


def quiet_moves_are_futile(search: AlphaBeta, frame: Frame, depth: int, alpha: int, number: int) -> bool:
    """Late move pruning and futility pruning, of every quiet move from the node's `number`-th move on."""
    constants = search.constants
    if frame.in_check:
        return False
    if search.techniques.late_moves and number > (constants.late_move_count + depth * depth) >> (
        not frame.is_improving
    ):
        return True
    reduced = _reduced_depth(search, depth, number)
    futility_score = frame.static_eval + search.margin(constants.futility_margin + constants.futility_per_ply * reduced)
    return search.techniques.futility and reduced <= 7 and futility_score <= alpha and not is_decided(alpha)


def should_prune_move(search: AlphaBeta, frame: Frame, at: int, depth: int, number: int) -> bool:
    """History pruning and SEE pruning of the node's `number`-th move, at index `at`."""
    constants = search.constants
    if frame.moves.gains[at]:
        least = -constants.noisy_see_per_ply * depth
    else:
        reduced = _reduced_depth(search, depth, number)
        if (
            search.techniques.late_moves
            and reduced <= 3
            and frame.histories[at] < -constants.bad_history_per_ply * depth
        ):
            return True
        least = -constants.quiet_see_per_ply * reduced - 20
    return search.techniques.exchanges and not search.rules.see_at_least(frame.state, frame.moves.items[at], least)


def late_move_reduction(search: AlphaBeta, frame: Frame, child: Frame, at: int, depth: int, is_cut_node: bool) -> int:
    """In plies. A reduced move that beats alpha is searched again at full depth."""
    constants = search.constants
    reduction = _base_reduction(search, depth, frame.tried_count)
    if frame.moves.gains[at]:
        reduction -= PLY + (reduction >> 2)
    else:
        first = frame.tried[0]
        reduction += PLY * (frame.moves.gains[first] > 0 and frame.moves.items[first] == frame.hash_move)
    reduction += constants.reduction_cut_node * is_cut_node - constants.reduction_was_pv * frame.was_pv
    reduction += constants.reduction_not_improving * (not frame.is_improving) - PLY * child.in_check
    reduction += (PLY >> 1) * (child.cutoffs > 2)
    reduction -= (PLY >> 1) * (abs(frame.static_eval - frame.raw_eval) > search.margin(_LARGE_CORRECTION))
    reduction -= int(frame.histories[at] * PLY / constants.reduction_history_per_ply)
    return max(reduction, 0) >> 10
