"""Solves the end of a game exactly, for any game whose hook `moves_left` says how near the end is.

This is alpha-beta with no depth and no Eval at its leaves. It is compiled for each game, with the rules inlined, and
tries first the moves that leave the opponent the least freedom, since those make the smallest trees. Its scores are
payoffs for the side to move, in steps. It first settles who wins, so that a search cut short can still play to win.
"""

import functools
from collections.abc import Callable
from typing import Any

from selfplay.native.build import Native, build
from selfplay.native.primitives import copy, inline, local, view_as
from selfplay.rules.contract import Game, Moves
from selfplay.search.context import AlphaBeta, update_pv
from selfplay.search.quiescence import is_cutoff
from selfplay.search.scores import MAX_PLY, ending
from selfplay.search.searcher import Frame, Searcher
from selfplay.search.transposition import EXACT, LOWER_BOUND, NO_EVAL, NO_MOVE, UPPER_BOUND, Entry, pack_move
from selfplay.storage.errors import SelfplayError

_STEPS_PER_POINT = 64
_INFINITE = 2**29
_KEY_SALT = 0x5851F42D4C957F2D  # keeps these scores apart from alpha-beta's in the table that they share
# With this many moves left or more, it pays to sort the moves, to use the table, and to ask Eval about the order.
_SORTED_FROM = 4
_STORED_FROM = 7
_EVALUATED_FROM = 11
_ELO_PER_FREEDOM = 4
# Solving n moves costs about as much as an ordinary search to depth n / 2 or, further from the end, n - 8.
_MOST_PLIES_GAINED = 8
_INDEX_BITS = 16
_FIRST = -(2**40)
_TRIED = 2**62

_Solve = Callable[[AlphaBeta, int, int, int], int]


def _next_move(frame: Frame) -> int:
    """The untried move of the lowest rank."""
    moves = frame.moves
    lowest = _TRIED
    for rank in moves.ranks[: moves.count]:
        lowest = min(lowest, rank)
    at = lowest & (1 << _INDEX_BITS) - 1
    moves.ranks[at] = _TRIED
    return moves.items[at]


def _move_maker(game: Game) -> Callable[[AlphaBeta, int, int], Any]:
    own = game.state
    play = game.play

    @inline
    def make_move(search: AlphaBeta, ply: int, move: int) -> Any:
        """The state after a move, in the next frame. None of the frame's facts is worked out."""
        child = view_as(own, search.frames[ply + 1].state)
        copy(child, view_as(own, search.frames[ply].state))
        play(child, move)
        return child

    return make_move


def _move_ranker(game: Game, moves_left: Callable[[Any], int]) -> Callable[[AlphaBeta, int, int], None]:
    own = game.state
    mover = game.mover
    add_moves = game.moves
    make_move = _move_maker(game)
    is_over = game.is_over or (lambda state: False)
    estimate_freedom = game.hooks.freedom or (lambda state: 0)
    has_estimate = game.hooks.freedom is not None

    def freedom(state: Any, scratch: Moves) -> int:
        if has_estimate:
            return estimate_freedom(state)
        scratch.count = 0
        if not is_over(state):
            add_moves(state, scratch)
        return 4 * scratch.count

    def rank_moves(search: AlphaBeta, ply: int, hash_move: int) -> None:
        state = view_as(own, search.frames[ply].state)
        moves = search.frames[ply].moves
        after = search.frames[ply + 1]
        for at in range(moves.count):
            rank = 0
            move = moves.items[at]
            if pack_move(move) == hash_move or (ply == 0 and not search.is_allowed(move)):
                rank = _FIRST if pack_move(move) == hash_move else -_FIRST
            elif moves.count > 1:
                child = make_move(search, ply, move)
                rank = freedom(child, after.moves)
                after.mover = mover(child)
                if moves_left(state) >= _EVALUATED_FROM:
                    rank += search.evaluate(after) // search.margin(_ELO_PER_FREEDOM * 4)
                rank = -rank if after.mover == mover(state) else rank
            moves.ranks[at] = rank << _INDEX_BITS | at

    return rank_moves


def _node_solver(game: Game, moves_left: Callable[[Any], int]) -> _Solve:
    own = game.state
    mover = game.mover
    add_moves = game.moves
    payoff = game.payoff
    is_over = game.is_over or (lambda state: False)
    is_drawn = game.is_drawn or (lambda state: False)
    make_move = _move_maker(game)
    rank_moves = _move_ranker(game, moves_left)

    def solve(search: AlphaBeta, ply: int, alpha: int, beta: int) -> int:
        """Exact between alpha and beta, else a bound. In a window that is not null, the frame gets the best line."""
        frame = search.frames[ply]
        state = view_as(own, frame.state)
        moves = frame.moves
        frame.pv_length = moves.count = 0
        if not is_over(state):
            add_moves(state, moves)
        if moves.count == 0:
            return round(payoff(state, mover(state)) * _STEPS_PER_POINT)
        if ply > 0 and is_drawn(state):
            return 0
        if ply >= MAX_PLY:
            raise SelfplayError("the game goes on for longer than its moves_left says")
        left = moves_left(state)
        if left >= _STORED_FROM or ply == 0:
            return solve_with_table(search, ply, alpha, beta, left)
        if left >= _SORTED_FROM:
            rank_moves(search, ply, NO_MOVE)
        return try_moves(search, ply, alpha, beta, left >= _SORTED_FROM)

    def solve_with_table(search: AlphaBeta, ply: int, alpha: int, beta: int, left: int) -> int:
        frame = search.frames[ply]
        table = search.table
        search.rules.inspect(frame.state, frame)
        key = frame.key ^ _KEY_SALT
        entry = local(Entry)
        table.probe(key, entry)
        if ply > 0 and beta - alpha == 1 and is_cutoff(entry.bound, entry.score, alpha, beta):
            return entry.score
        rank_moves(search, ply, pack_move(search.best_move) if ply == 0 and search.best_line_length else entry.move)
        best = try_moves(search, ply, alpha, beta, True)
        if not search.is_stopped and ply > 0:
            bound = LOWER_BOUND if best >= beta else UPPER_BOUND if best <= alpha else EXACT
            table.store(key, min(left, MAX_PLY), bound, best, NO_EVAL, frame.hash_move, False)
        return best

    @inline
    def try_moves(search: AlphaBeta, ply: int, alpha: int, beta: int, is_ranked: bool) -> int:
        """Leaves in the frame's `hash_move` the move that beat alpha, if any did."""
        frame = search.frames[ply]
        is_pv = beta - alpha > 1
        best = -_INFINITE
        seat = mover(view_as(own, frame.state))
        frame.hash_move = NO_MOVE
        for at in range(frame.moves.count):
            move = _next_move(frame) if is_ranked else frame.moves.items[at]
            if (ply == 0 and not search.is_allowed(move)) or search.must_stop():
                break
            moves_again = mover(make_move(search, ply, move)) == seat
            search.nodes += 1
            is_scouted = is_pv and at > 0
            score = score_move(search, ply, moves_again, alpha, alpha + 1 if is_scouted else beta)
            if is_scouted and score > alpha:
                score = score_move(search, ply, moves_again, alpha, beta)
            if search.is_stopped:
                break
            best = max(best, score)
            if score > alpha:
                alpha = score
                frame.hash_move = pack_move(move)
                if is_pv:
                    update_pv(frame, move, search.frames[ply + 1])
                if score >= beta:
                    break
        return best

    @inline
    def score_move(search: AlphaBeta, ply: int, moves_again: bool, alpha: int, beta: int) -> int:
        return solve(search, ply + 1, alpha, beta) if moves_again else -solve(search, ply + 1, -beta, -alpha)

    return solve


def _adopt_line(search: AlphaBeta, length: int) -> None:
    for at in range(length):
        search.best_line[at] = search.frames[0].pv[at]
    search.best_move = search.best_line[0]
    search.best_line_length = length


def _root_solver(game: Game, moves_left: Callable[[Any], int]) -> Callable[[Searcher], bool]:
    own = game.state
    solve = _node_solver(game, moves_left)

    def solve_ending(searcher: Searcher) -> bool:
        """Takes the place of the next iteration if that would cost as much, and says whether it has."""
        search = view_as(AlphaBeta, searcher)
        root = search.frames[0]
        depth = search.depth + 1
        if depth == 1 or moves_left(view_as(own, root.state)) > depth + min(depth, _MOST_PLIES_GAINED):
            return False
        score = solve(search, 0, -1, 1)
        if not search.is_stopped and score >= 0:
            _adopt_line(search, 1)
        if not search.is_stopped and score != 0:
            alpha, beta = (score - 1, _INFINITE) if score > 0 else (-_INFINITE, score + 1)
            score = solve(search, 0, alpha, beta)
        if not search.is_stopped:
            _adopt_line(search, root.pv_length)
            search.root_score = ending(score / _STEPS_PER_POINT, root.pv_length)
            search.depth = min(max(depth, root.pv_length), search.max_depth)
        return True

    return solve_ending


@functools.cache
def compiled_solver(game: Game) -> dict[str, Native]:
    """The field `solve_ending` of an AlphaBeta; nothing for a game without the hook."""
    if game.hooks.moves_left is None:
        return {}
    solver = _root_solver(game, game.hooks.moves_left)
    return build(f"the endgame search for {game.name}", solver, checked=not game.is_built_in)
