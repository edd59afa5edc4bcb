"""Forward pruning and reductions. Each can miss a move.

Margins are in Elo (see AlphaBeta.ticks_per_elo), so they follow the model's scale.
"""

import math

from selfplay.native.structs import Int16, Table
from selfplay.search.context import AlphaBeta
from selfplay.search.ordering import skip_quiet_moves
from selfplay.search.scores import is_decided
from selfplay.search.searcher import Frame

_REVERSE_FUTILITY_MARGIN_PER_PLY = 75
_RAZORING_MARGIN_PER_PLY = 260
_FUTILITY_MARGIN = 110
_FUTILITY_MARGIN_PER_PLY = 90
_NULL_MOVE_LEAD_PER_PLY = 190
_BAD_HISTORY_PER_PLY = -3500
_HISTORY_PER_PLY = 8192  # a move with this much history is searched one ply deeper
# in hundredths of a man
_QUIET_SEE_LOSS_PER_PLY = 45
_NOISY_SEE_LOSS_PER_PLY = 95
_SPARED_CHECK_DEPTH = 4
_LONG_SEARCH_NODES = 200_000

PLY = 1024  # reductions are worked out in fractions of a ply
_REDUCTIONS = Table(
    Int16,
    (
        int(PLY * (0.8 + math.log(depth or 1) * math.log(tried or 1) / 2.4))
        for depth in range(64)
        for tried in range(64)
    ),
)


def full_width_plies(root_depth: int, is_last: bool) -> int:
    """How many plies from the root have no forward pruning, so that a deeper search finds every short mate in the end.

    Whoever asks for a fixed depth of three or more expects it to see a mate in two.
    """
    return max((root_depth - 6) // 3, min(root_depth, 3) if is_last else 0)


def depth_to_see(plies: int) -> int:
    """The least depth with so many full-width plies."""
    return 3 * plies + 6


def reverse_futility_prunes(search: AlphaBeta, frame: Frame, depth: int, estimate: int, beta: int) -> bool:
    """Reverse futility. Wrong when the opponent has a threat that Eval does not see."""
    needed = search.margin(_REVERSE_FUTILITY_MARGIN_PER_PLY * (depth - frame.is_improving) + 10)
    return search.techniques.futility and depth <= 8 and estimate - needed >= beta


def razoring_applies(search: AlphaBeta, depth: int, estimate: int, alpha: int) -> bool:
    """Razoring: only a noisy move could help. Wrong when a quiet move wins."""
    return (
        search.techniques.futility
        and depth <= 3
        and estimate + search.margin(_RAZORING_MARGIN_PER_PLY * depth) <= alpha
    )


def null_move_depth(search: AlphaBeta, depth: int, estimate: int, beta: int) -> int:
    """The depth of the null-move search, which is wrong in zugzwang."""
    return depth - 4 - depth // 4 - min((estimate - beta) // search.margin(_NULL_MOVE_LEAD_PER_PLY), 3)


def _base_reduction(depth: int, tried: int) -> int:
    return _REDUCTIONS[64 * min(depth, 63) + min(tried, 63)]


def spares_checks(search: AlphaBeta, depth: int) -> bool:
    """Whether checks are tried however bad they look. Mates by sacrifice need it, and only a long search can pay."""
    return depth >= _SPARED_CHECK_DEPTH and search.nodes >= _LONG_SEARCH_NODES and search.techniques.extensions


def is_spared_check(search: AlphaBeta, ply: int, move: int, depth: int) -> bool:
    if not spares_checks(search, depth):
        return False
    child = search.frames[ply + 1]
    search.rules.advance(search.frames[ply].state, move, child.state, child)
    return child.in_check


def should_prune_move(
    search: AlphaBeta, frame: Frame, at: int, depth: int, alpha: int, seen: int, history: int
) -> bool:
    """SEE, late move, futility and history pruning of the node's `seen`-th move. It may drop all later quiet moves."""
    techniques = search.techniques
    move = frame.moves.items[at]
    if frame.moves.gains[at]:
        return (
            techniques.exchanges
            and depth <= 8
            and not search.rules.see_at_least(frame.state, move, -_NOISY_SEE_LOSS_PER_PLY * depth)
        )
    reduced = max(depth - (_base_reduction(depth, seen) >> 10), 0)
    is_late = techniques.late_moves and seen > (3 + depth * depth) >> (not frame.is_improving)
    futility_score = frame.static_eval + search.margin(_FUTILITY_MARGIN + _FUTILITY_MARGIN_PER_PLY * reduced)
    is_futile = (
        techniques.futility
        and not frame.in_check
        and reduced <= 7
        and futility_score <= alpha
        and not is_decided(alpha)
    )
    if (is_late and not frame.in_check) or is_futile:
        if not spares_checks(search, depth):
            skip_quiet_moves(frame)
        return True
    if techniques.late_moves and reduced <= 3 and history < _BAD_HISTORY_PER_PLY * depth:
        return True
    return techniques.exchanges and not search.rules.see_at_least(
        frame.state, move, -_QUIET_SEE_LOSS_PER_PLY * reduced - 20
    )


def late_move_reduction(
    frame: Frame, child: Frame, at: int, depth: int, history: int, is_pv: bool, is_cut_node: bool
) -> int:
    """In plies. A reduced move that beats alpha is searched again at full depth."""
    reduction = _base_reduction(depth, frame.tried_count)
    if frame.moves.gains[at]:
        reduction -= PLY + (reduction >> 2)
    reduction += PLY * (is_cut_node + (not frame.is_improving) - is_pv - child.in_check)
    return max(reduction - history * PLY // _HISTORY_PER_PLY, 0) >> 10
