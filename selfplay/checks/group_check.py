"""What a feature group does on real positions: how often it fires, what it costs, and whether it is new."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.groups import Group, built_in_groups, load_groups, try_out
from selfplay.evaluation.layout import Layout, Placed
from selfplay.evaluation.model import Model
from selfplay.regression.design import Design
from selfplay.regression.rows import Samples, pack_rows
from selfplay.regression.standard_errors import Columns, most_alike
from selfplay.rules.contract import CHANCE
from selfplay.rules.position import Position
from selfplay.rules.random_positions import position_from, random_states
from selfplay.search.engine import Session
from selfplay.search.limit import Limit
from selfplay.training.self_play import SelfPlay
from selfplay.workers.pool import Workers

_RANDOM_POSITIONS = 30_000
_GAMES = 300
_MOST_ENTRIES = 200  # of a term, that are compared with others
_MOST_OTHERS = 500
_LEAST_FIRINGS = 30  # With fewer, a likeness may be chance.
_SAME = 1e-9  # of the sum of squares, left unexplained
_TIMED_POSITIONS = 12
_MILLISECONDS_EACH = 8
_REPEATS = 5


@dataclass(frozen=True)
class TermReport:
    name: str
    entries: int
    entries_seen: int
    fires: float  # the share of positions in which it is not zero, once the opponent's count is taken off
    largest: float
    repeats: str  # how it follows from other terms, if it does


@dataclass(frozen=True)
class GroupReport:
    name: str
    positions: int
    terms: list[TermReport]
    is_steady: bool  # whether a position always gives the same counts
    nanoseconds: float  # that it adds to a node
    slowdown: float  # as a share of the base's time for a node


def check_group(group: Group, base: Model, workers: Workers) -> GroupReport:
    """Raises for a fault. It is measured in the base's games, and compared with the base's and the built-in groups."""
    game = group.game
    try_out(group, random_states(game, _RANDOM_POSITIONS, seed=1))
    batches = list(SelfPlay.quick(game).samples([base], range(_GAMES), workers))
    samples = Samples(*map(np.concatenate, zip(*(vars(batch).values() for batch in batches))))

    known = {other.name: other for other in (*load_groups(game, built_in_groups(game)), *base.layout.groups)}
    others = Layout(game, [other for other in known.values() if other is not group])
    own = Layout(game, [group])
    counts = _counts(own, samples)
    together = sparse.hstack([_counts(others, samples), counts], format="csc")
    terms = [_term_report(placed, together, others, own) for placed in own.terms.values()]
    is_steady = (_counts(own, samples) != counts).nnz == 0
    return GroupReport(group.name, _RANDOM_POSITIONS + len(samples), terms, is_steady, *_cost(group, base, samples))


def _counts(layout: Layout, samples: Samples) -> Any:
    """A sparse matrix with a column for each slot."""
    chunks = pack_rows(new_recorder(layout), samples)
    for chunk in chunks:
        np.asarray(chunk.phases)[:] = 0
    return Design(chunks, np.arange(layout.slot_count, dtype=np.int32)[:, None], tapered=False).matrix()


def _term_report(placed: Placed, together: Any, others: Layout, own: Layout) -> TermReport:
    """`together` has the columns of `others`, then those of `own`. A term is compared with all that come before it."""
    first = others.slot_count + placed.first_slot
    counts = together[:, first : first + placed.term.size]
    firings = np.diff(counts.indptr)
    common = np.argsort(-firings, kind="stable")[:_MOST_ENTRIES]
    sources, is_copy = _explanation(together, first + common[firings[common] >= _LEAST_FIRINGS], np.arange(first))
    names = [
        others.slot_name(at) if at < others.slot_count else own.slot_name(at - others.slot_count) for at in sources
    ]
    listed = list(dict.fromkeys(name.partition("[")[0] for name in names))
    repeats = (
        ("a multiple of " if is_copy else "a weighted sum of ") + ", ".join(listed[:4]) + ", ..." * (len(listed) > 4)
    )
    fires = len(np.unique(counts.indices)) / max(counts.shape[0], 1)
    largest = float(np.abs(counts.data).max(initial=0))
    return TermReport(placed.name, placed.term.size, int(np.sum(firings > 0)), fires, largest, repeats * bool(listed))


def _explanation(matrix: Any, asked: Columns, earlier: Columns) -> tuple[list[int], bool]:
    """The earlier columns that give all those asked about, if any do, and whether one is enough for each."""
    others = most_alike(matrix, asked, earlier, _MOST_OTHERS)
    if not len(asked) or not len(others):
        return [], False
    wanted, given = matrix[:, asked].toarray(), matrix[:, others].toarray()
    wanted, given = wanted / linalg.norm(wanted, axis=0), given / linalg.norm(given, axis=0)
    cosines = given.T @ wanted
    if np.all(np.abs(cosines).max(axis=0) > 1 - _SAME):
        return others[np.argmax(np.abs(cosines) > 1 - _SAME, axis=0)].tolist(), True
    shares = linalg.pinvh(given.T @ given, rtol=1e-10) @ cosines
    if np.any(np.sum((wanted - given @ shares) ** 2, axis=0) > _SAME):
        return [], False
    parts = np.abs(shares).sum(axis=1)
    return others[[at for at in np.argsort(-parts) if parts[at] > 0.01 * parts.max()]].tolist(), False


def _cost(group: Group, base: Model, samples: Samples) -> tuple[float, float]:
    """With weights of zero the group changes no search, so the two differ only in time. The best times are taken."""
    game = base.game
    kept = [other for other in base.layout.groups if other.name.lower() != group.name.lower()]
    plain = base.with_layout(Layout(game, kept))
    sessions = [Session(model, 1) for model in (plain, plain.with_layout(Layout(game, [*kept, group])))]
    nodes = 0
    seconds = np.zeros(2)
    for row in samples.states[:: len(samples) // _TIMED_POSITIONS + 1]:
        position = position_from(game, row)
        while position.facts.mover == CHANCE:
            position = position.after(position.move_codes[0])
        if position.move_codes:
            limit = Limit(nodes=max(sessions[0].think(position, Limit(movetime=_MILLISECONDS_EACH)).nodes, 1))
            seconds += np.min([[_timed(one, position, limit) for one in sessions] for _ in range(_REPEATS)], axis=0)
            nodes += sessions[0].searcher.nodes
    extra = max(float(seconds[1] - seconds[0]), 0.0)
    return 1e9 * extra / max(nodes, 1), extra / (float(seconds[0]) or 1.0)


def _timed(session: Session, position: Position, limit: Limit) -> float:
    session.new_game(0)
    started = time.perf_counter()
    session.think(position, limit)
    return time.perf_counter() - started
