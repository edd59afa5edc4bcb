"""What a feature group does on real positions: how often it fires, what it costs, and whether it is new."""

import dataclasses
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from selfplay.checks.repeats import Counts
from selfplay.checks.timing import advice_on_containers
from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.groups import Group, built_in_groups, load_groups, try_out
from selfplay.evaluation.layout import Layout, Placed
from selfplay.evaluation.model import Model
from selfplay.evaluation.per_piece import is_per_piece, verify_per_piece
from selfplay.evaluation.strategy import PROPORTIONAL, check_action_features
from selfplay.regression.design import Design
from selfplay.regression.rows import Rows, Samples, pack_rows
from selfplay.rules.contract import CHANCE
from selfplay.rules.position import Position
from selfplay.rules.random_positions import position_from, random_states
from selfplay.search.limit import Limit
from selfplay.search.session import Session
from selfplay.training.regret_sampling import RegretSampler
from selfplay.training.self_play import SelfPlay
from selfplay.workers.pool import Workers

_RANDOM_POSITIONS = 30_000
_GAMES = 300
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
    axes: str  # their sizes, and which are ordered
    counted: float  # the share of positions in which either side counts it
    adds_up_to: str  # the single count that a table's sum repeats, if there is one


@dataclass(frozen=True)
class GroupReport:
    name: str
    positions: int
    terms: list[TermReport]
    is_steady: bool  # whether a position always gives the same counts
    advice: list[str]  # on what would be faster
    nanoseconds: float | None = None  # that it adds to a node; a mixed strategy has no search
    slowdown: float | None = None  # as a share of the base's time for a node


def check_group(group: Group, base: Model, workers: Workers) -> GroupReport:
    """Raises for a fault. It is measured in the base's games, and compared with the base's and the built-in groups."""
    game = group.game
    if game.observe and "action" in group.reads and (base.is_strategy or "action" not in group.terms):
        return _check_action_group(group)
    states = random_states(game, _RANDOM_POSITIONS, seed=1)
    try_out(group, states)
    if is_per_piece(group):
        verify_per_piece(group, states)
    batches = list(SelfPlay.quick(game).samples([base], range(_GAMES), workers))
    samples = Samples(*map(np.concatenate, zip(*(vars(batch).values() for batch in batches))))

    known = {other.name: other for other in (*load_groups(game, built_in_groups(game)), *base.layout.groups)}
    others = Layout(game, [other for other in known.values() if other is not group])
    own = Layout(game, [group])
    counts = _counts(own, samples)
    everything = [*others.terms.values(), *own.terms.values()]
    together = Counts(
        sparse.hstack([_counts(others, samples), counts], format="csc"),
        [placed.name for placed in everything],
        [placed.term.size for placed in everything],
    )
    by_either = abs(_counts(own, samples, own_only=True))
    if game.is_duel:
        by_either += abs(_counts(own, dataclasses.replace(samples, viewers=1 - samples.viewers), own_only=True))
    terms = [
        _term_report(placed, counts, by_either, together.repeats(at), together.adds_up_to(at))
        for at, placed in enumerate(own.terms.values(), len(others.terms))
    ]
    is_steady = (_counts(own, samples) != counts).nnz == 0
    positions = _RANDOM_POSITIONS + len(samples)
    advice = advice_on_containers([group.score])
    return GroupReport(group.name, positions, terms, is_steady, advice, *_cost(group, base, samples))


def _check_action_group(group: Group) -> GroupReport:
    """A mixed strategy's features, for every action at each decision of random games."""
    layout = Layout(group.game, [group])
    check_action_features(layout)
    sampler = RegretSampler(layout)

    def counts_for(seat: int) -> Any:
        sampler.play(Model(layout, link=PROPORTIONAL), _RANDOM_POSITIONS, seat, seed=1)
        return _matrix(layout, [sampler.regrets])

    by_seat = [counts_for(seat) for seat in range(group.game.players)]
    counts = sparse.vstack(by_seat, format="csc")
    together = Counts(counts, list(layout.terms), [placed.term.size for placed in layout.terms.values()])
    terms = [
        _term_report(placed, counts, counts, together.repeats(at), together.adds_up_to(at))
        for at, placed in enumerate(layout.terms.values())
    ]
    is_steady = (counts_for(0) != by_seat[0]).nnz == 0
    return GroupReport(group.name, counts.shape[0], terms, is_steady, advice_on_containers([group.record]))


def _counts(layout: Layout, samples: Samples, own_only: bool = False) -> Any:
    return _matrix(layout, pack_rows(new_recorder(layout, own_only, multiplied=False), samples))


def _matrix(layout: Layout, chunks: list[Rows]) -> Any:
    """It is sparse, with a column for each slot."""
    for chunk in chunks:
        np.asarray(chunk.phases)[:] = 0
    return Design(chunks, np.arange(layout.slot_count, dtype=np.int32)[:, None], tapered=False).matrix()


def _term_report(placed: Placed, counts: Any, by_either: Any, repeats: str, adds_up_to: str) -> TermReport:
    slots = slice(placed.first_slot, placed.first_slot + placed.term.size)
    net = counts[:, slots].tocsc()
    rows = max(counts.shape[0], 1)
    return TermReport(
        name=placed.name,
        entries=placed.term.size,
        entries_seen=int(np.count_nonzero(np.diff(net.indptr))),
        fires=len(np.unique(net.indices)) / rows,
        largest=float(np.abs(net.data).max(initial=0)),
        repeats=repeats,
        axes=" × ".join(map(str, placed.term.axes)),
        counted=len(np.unique(by_either[:, slots].tocsc().indices)) / rows,
        adds_up_to=adds_up_to,
    )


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
