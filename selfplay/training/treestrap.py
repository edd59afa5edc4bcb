"""TreeStrap (Veness et al., 2009): learn from the positions inside the search tree, not only from its root.

Alpha-beta leaves a score or a bound for them in the transposition table. As in that paper, a bound teaches something
only where Eval is on the wrong side of it. Stored games hold no trees, so each root is searched once more.
"""

import numpy as np

from selfplay.evaluation.model import Model
from selfplay.native.build import lazily_built
from selfplay.native.primitives import local, struct_at
from selfplay.native.stopping import new_stop
from selfplay.native.structs import Byte, Float32, Int32, Span, Struct
from selfplay.regression.rows import Samples
from selfplay.rules.contract import State
from selfplay.search.context import AlphaBeta
from selfplay.search.limit import Limit
from selfplay.search.scores import is_decided, payoff_of
from selfplay.search.searcher import as_result
from selfplay.search.setup import new_searcher, set_limit
from selfplay.search.transposition import LOWER_BOUND, NO_MOVE, UPPER_BOUND, Entry, pack_move
from selfplay.storage.errors import SelfplayError

_ONE_ROOT_IN = 4  # of the positions that the other targets would use
_MOST_A_TREE = 8
_HASH_MEGABYTES = 0.25


class _Found(Struct):
    count: int
    room: int  # how far `count` may go for the present tree
    states: Span[Byte]
    turns: Span[Int32]
    targets: Span[Float32]
    roots: Span[int]


def _keep(search: AlphaBeta, ply: int, score: int, found: _Found) -> None:
    frame = search.frames[ply]
    at = found.count
    search.rules.duplicate(frame.state, struct_at(State, found.states, at * search.rules.state_bytes))
    found.turns[at] = frame.mover
    if is_decided(score):
        found.targets[at] = as_result(payoff_of(score), search.is_logistic)
    else:
        found.targets[at] = search.expectation(score / search.ticks_a_unit)
    found.count += 1


def _walk(search: AlphaBeta, ply: int, found: _Found) -> None:
    frame = search.frames[ply]
    entry = local(Entry)
    search.probe(ply, entry)
    if found.count == found.room or ply > search.depth or entry.depth < 1:
        return
    score = entry.score
    moves = frame.moves
    search.rules.moves(frame.state, moves)
    search.rules.note(frame.state, moves, 0)
    is_quiet = not frame.in_check
    for at in range(moves.count):
        is_quiet &= not (entry.move != NO_MOVE and pack_move(moves.items[at]) == entry.move and moves.gains[at] > 0)
    if is_quiet and entry.bound & (LOWER_BOUND if search.evaluate(frame) < score else UPPER_BOUND):
        _keep(search, ply, score, found)
    for move in moves.items[: moves.count]:
        search.advance(ply, move)
        _walk(search, ply + 1, found)


def _collect(search: AlphaBeta, roots: Span[Byte], found: _Found) -> None:
    state_bytes = search.rules.state_bytes
    for root in range(len(roots) // state_bytes):
        search.rules.duplicate(struct_at(State, roots, root * state_bytes), search.frames[0].state)
        search.think()
        first = found.count
        found.room = found.count + _MOST_A_TREE
        _walk(search, 0, found)
        for at in range(first, found.count):
            found.roots[at] = root


compiled_collect = lazily_built("TreeStrap", _collect)


def tree_samples(model: Model, samples: Samples, limit: Limit, seed: int) -> Samples:
    """Positions from the trees under some of these, each with its search value as its target."""
    search = new_searcher(model, _HASH_MEGABYTES, new_stop())
    if not isinstance(search, AlphaBeta):
        raise SelfplayError(f"treestrap needs alpha-beta, which does not search {model.game.name}")
    set_limit(search, model, limit)
    search.random.position = seed
    roots = samples.where(slice(None, None, _ONE_ROOT_IN))
    room = len(roots) * _MOST_A_TREE
    states = np.zeros((room, samples.states.shape[1]), np.uint8)
    turns = np.zeros(room, np.int32)
    targets = np.zeros(room, np.float32)
    origins = np.zeros(room, np.int64)
    found = _Found(states=states.ravel(), turns=turns, targets=targets, roots=origins)
    compiled_collect()(search, roots.states.ravel(), found)
    kept = slice(found.count)
    return Samples(states[kept], turns[kept], turns[kept], targets[kept], roots.games[origins[kept]])
