"""Alpha-beta as a Searcher: iterative deepening, aspiration windows, and time management."""

import functools
import math

import numpy as np

from selfplay.evaluation.elo import ELO_A_LOGIT
from selfplay.evaluation.model import Model
from selfplay.native.build import Native, build
from selfplay.native.primitives import clear, view_as
from selfplay.search.alphabeta import search_node
from selfplay.search.context import AlphaBeta
from selfplay.search.correction import CORRECTION_SLOTS, fade_per_ply
from selfplay.search.endgame import compiled_solver
from selfplay.search.history import GAINS
from selfplay.search.pruning import full_width_plies
from selfplay.search.scores import INFINITE, is_decided, payoff_of, plies_to_ending
from selfplay.search.searcher import Searcher, as_result
from selfplay.search.transposition import NO_MOVE, new_table

_MAX_ASPIRATION_WINDOW = 600  # Elo
_ASPIRATION_DEPTH = 4
# Ticks to a logit, at least. The plain search stores no scores, so it can afford to lose nothing to rounding.
_GRAIN = 2.0**13
_PLAIN_GRAIN = 2.0**40


def begin(searcher: Searcher) -> None:
    search = view_as(AlphaBeta, searcher)
    search.table.searches += search.nodes == 0 and not search.is_helper
    search.best_move_stability = 0
    search.frames[0].killer = NO_MOVE
    logit = search.scale if search.is_logistic else search.scale * max(search.rules.max_payoff / 8, 0.5)
    search.ticks_a_unit = 2.0 ** math.ceil(math.log2((_PLAIN_GRAIN if search.plain else _GRAIN) / logit))
    search.ticks_per_elo = int(search.ticks_a_unit * logit / ELO_A_LOGIT + 0.5)


def deepen(searcher: Searcher) -> bool:
    search = view_as(AlphaBeta, searcher)
    if search.techniques.endgame and search.solve_ending(searcher):
        _publish(search)
        return False
    move_before = search.best_move
    score_before = search.root_score
    nodes_before = search.nodes
    _aspiration_search(search, search.depth + 1)
    _publish(search)
    if search.is_stopped:
        return False
    search.depth += 1
    search.best_move_stability = search.best_move_stability + 1 if search.best_move == move_before else 0
    has_clock = search.aim_seconds < search.max_seconds
    if has_clock and (search.frames[0].tried_count == 1 or 0 < search.plies_to_ending <= search.depth - 6):
        return False
    return search.may_deepen(_time_factor(search, score_before, search.nodes - nodes_before))


def _aspiration_search(search: AlphaBeta, depth: int) -> None:
    """Searches in a window round the last score, and widens it after each fail high or fail low."""
    is_selective = search.techniques.futility or search.techniques.null_move or search.techniques.reductions
    search.full_width_plies = full_width_plies(depth, depth == search.max_depth) if is_selective else 0
    width = search.margin(search.constants.aspiration_window)
    alpha = -INFINITE
    beta = INFINITE
    if search.techniques.aspiration and depth >= _ASPIRATION_DEPTH and not is_decided(search.root_score):
        alpha = search.root_score - width
        beta = search.root_score + width
    reduction = 0  # A move that fails high is probably best, and needs less proof.
    while True:
        score = search_node(search, 0, depth - reduction, alpha, beta, False)
        if search.is_stopped or alpha < score < beta:
            return
        width += width >> 1
        is_wide = width > search.margin(_MAX_ASPIRATION_WINDOW) or is_decided(score)
        if score <= alpha:
            beta = beta if is_wide else (alpha + beta) // 2 + 1
            alpha = -INFINITE if is_wide else score - width
            reduction = 0
        else:
            beta = INFINITE if is_wide else score + width
            reduction += search.techniques.reductions and reduction < 3 and not is_decided(score)


def _time_factor(search: AlphaBeta, score_before: int, nodes: int) -> float:
    """A move deserves more time if the choice keeps changing, its rivals were hard to refute, or the score fell."""
    if search.depth < 6:
        return 1.0
    instability = 1.3 - 0.08 * min(search.best_move_stability, 6)
    node_factor = 1.9 - 1.3 * search.root_nodes_on_best / max(nodes, 1)
    fall = (score_before - search.root_score) / search.margin(100)
    return instability * node_factor * (1 + min(max(fall, -0.1), 0.5))


def _publish(search: AlphaBeta) -> None:
    score = search.root_score
    if is_decided(score):
        search.score = payoff_of(score)
        search.plies_to_ending = plies_to_ending(score)
        result = as_result(search.score, search.is_logistic)
    else:
        search.score = score / search.ticks_a_unit
        search.plies_to_ending = 0
        result = search.expectation(search.score)
    mover = search.frames[0].mover
    search.expected[mover] = result
    search.expected[1 - mover] = -result


def forget(searcher: Searcher) -> None:
    search = view_as(AlphaBeta, searcher)
    search.table.clear()
    clear(search.butterfly_history)
    clear(search.capture_history)
    clear(search.continuation_history)
    clear(search.correction_history)
    search.best_move = search.root_score = 0
    for frame in search.frames:
        frame.excluded_move = frame.killer = NO_MOVE


@functools.cache
def _compiled() -> dict[str, Native]:
    return build("the search", begin, deepen, forget)


def new_alpha_beta(model: Model, hash_megabytes: float) -> Searcher:
    hooks = model.game.hooks
    kinds = hooks.kinds
    corrections = len(hooks.structures) + 1 if "correction" in hooks.selective else 0
    return AlphaBeta(
        table=new_table(hash_megabytes),
        fade_per_ply=fade_per_ply(hooks.draw_warning_plies),
        most_reversible_plies=hooks.draw_warning_plies - 1 if hooks.draw_warning_plies else INFINITE,
        quiescence_plies=hooks.quiescence_plies or INFINITE,
        butterfly_history=np.zeros(2 << hooks.butterfly_bits, np.int16),
        capture_history=np.zeros(kinds * GAINS, np.int16),
        continuation_history=np.zeros((kinds + 1) * kinds, np.int16),
        correction_history=np.zeros(corrections * CORRECTION_SLOTS, np.int16),
        **_compiled(),
        **compiled_solver(model.game),
    )
