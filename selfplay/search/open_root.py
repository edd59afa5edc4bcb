"""Expectiminimax or max-n as a Searcher, in a game where nothing is hidden: iterative deepening at the root."""

import math

from selfplay.native.primitives import clear, view_as
from selfplay.rules.contract import CHANCE
from selfplay.search.expected_value import ExpectedValueSearch
from selfplay.search.move_lists import list_root_moves, rank_of, sort_by_rank, try_first
from selfplay.search.searcher import Searcher


def begin(searcher: Searcher) -> None:
    list_root_moves(view_as(ExpectedValueSearch, searcher))


def deepen(searcher: Searcher) -> bool:
    search = view_as(ExpectedValueSearch, searcher)
    root = search.frames[0]
    search.met_horizon = False
    if root.mover == CHANCE:
        search.value_of(search, 0, search.depth + 1, root.turn, -math.inf)
        if not search.is_stopped:
            search.publish(search.values_at(0))
    else:
        _choose(search, search.depth + 1)
    if search.is_stopped:
        return False
    search.depth += 1
    return not search.is_settled() and search.may_deepen(1.0)


def _choose(search: ExpectedValueSearch, depth: int) -> None:
    """The last iteration's choice goes first, so a move that beats it stands even if the search is then stopped."""
    root = search.frames[0]
    best = -math.inf
    if depth == 2:  # Only depth 1 gives every move an exact value.
        sort_by_rank(search, root.moves)
    if depth > 1:
        try_first(root.moves, search.best_move)
    for at in range(root.moves.count):
        if best >= search.top or search.must_stop():
            return
        move = root.played_kind = root.moves.items[at]
        search.advance(0, move)
        value = search.value_of(search, 1, depth - 1, root.mover, best)
        root.moves.ranks[at] = rank_of(search, max(value, -search.top))
        if value > best and not search.is_stopped:
            best = value
            _adopt(search, move)


def _adopt(search: ExpectedValueSearch, move: int) -> None:
    child = search.frames[1]
    search.publish(search.values_at(1))
    search.best_move = search.best_line[0] = move
    for at in range(child.pv_length):
        search.best_line[at + 1] = child.pv[at]
    search.best_line_length = child.pv_length + 1


def forget(searcher: Searcher) -> None:
    clear(view_as(ExpectedValueSearch, searcher).replies)
