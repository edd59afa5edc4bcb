"""A feature group: one Python file, ours or a user's, loaded and compiled in the same way."""

import ast
import functools
import importlib
import inspect
import operator
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from selfplay.evaluation.accumulators import Record, Slots, Sum, TaperedSum, terms_of
from selfplay.evaluation.own_features import own_features
from selfplay.evaluation.terms import Features, Term
from selfplay.evaluation.views import Views, compiled_fill_views, new_views, view_of
from selfplay.native.build import Native, build
from selfplay.native.fingerprint import Fingerprint
from selfplay.native.primitives import inline, local, view_as, words_of
from selfplay.native.random import mix
from selfplay.native.structs import Block, Span, Struct, bytes_of, word_numbers
from selfplay.rules.compiled import Facts
from selfplay.rules.contract import Game
from selfplay.rules.random_positions import States, position_from, random_states
from selfplay.storage.errors import SelfplayError, unknown
from selfplay.storage.files import BUNDLED, PathText, read_text
from selfplay.storage.sources import Source, named_source

_POSITIONS_AT_LOAD = 3000


class CacheEntry(Struct):
    """A group's sums for one position, from the first seat's side."""

    key: int
    early: float
    late: float


class GroupWeights(Struct):
    """What a group's compiled code needs to score a position."""

    weights: Span[float]  # [slot][phase] in a tapered game, else [phase][slot]
    cache: Span[CacheEntry]  # a power of two of them


class Group:
    def __init__(self, game: Game, name: str, declared: Features, source: Source | None) -> None:
        self.game = game
        self.name = name
        self.declared = declared
        self.terms = declared.terms
        self.source = source  # None for a built-in group
        self.first_slots: dict[str, int] = {}
        self.slot_count = 0
        for term_name, term in self.terms.items():
            self.first_slots[term_name] = self.slot_count
            self.slot_count += term.size

    @property
    def text(self) -> str:
        """Of the file that defines it; empty for a group that is made for a game."""
        if source := self.source or self.game.source:
            return source.text
        file = _folder(self.game) / f"{self.name}.py"
        return read_text(file) if file.is_file() else ""

    def __reduce__(self) -> tuple[Any, ...]:
        return load_group, (self.game, self.source or self.name)

    @functools.cached_property
    def reads(self) -> set[str]:
        """The fields and methods of a side that the code, or any method it calls, mentions. Extra ones cost speed."""
        side = view_of(self.game).side
        return Fingerprint(self.declared.describe, self.declared.multipliers, side).names & set(dir(side))

    @property
    def wants_detail(self) -> bool:
        view = view_of(self.game)
        return any(name in view.costly or inspect.isfunction(getattr(view.side, name)) for name in self.reads)

    @property
    def is_cached(self) -> bool:
        """Whether it reads only fields that few moves change, such as chess's pawns."""
        is_symmetric = self.game.is_duel and not self.declared.once
        return is_symmetric and bool(self.reads) and self.reads <= set(view_of(self.game).slow)

    @functools.cached_property
    def score(self) -> Native:
        """(views, viewer, weights): the group's part of Eval."""
        return build(f"the features in {self.name}", self._score_function(), checked=True)["score"]

    @functools.cached_property
    def record(self) -> Native:
        """(views, viewer, record): adds the group's counts to a Record."""
        return build(f"the features in {self.name}, for learning", self._record_function(), checked=True)["record"]

    @functools.cached_property
    def multiplier(self) -> Native:
        """(views): the smallest factor that the group's multipliers give, for any seat."""
        side = view_of(self.game).side
        least: Callable[[Any, Any], float] = _no_factor
        for function in self.declared.multipliers:
            least = _smaller_of(least, function)
        out_of_range = f"a multiplier in {self.name} gave a factor that is not from 0 to 1"

        def factor(views: Views) -> float:
            found = 1.0
            for pair in views.seats:
                found = min(found, least(view_as(side, pair.us), view_as(side, pair.them)))
            if found < 0:
                raise SelfplayError(out_of_range)
            return found

        return build(f"the multipliers in {self.name}", factor, checked=True)["factor"]

    def _count_function(self) -> Callable[[Views, int, Any], None]:
        side = view_of(self.game).side
        describe = self.declared.describe
        slots = Slots(
            tuple((name, self.first_slots[name], term.shape, _labels(term)) for name, term in self.terms.items())
        )

        @inline
        def count(views: Views, seat: int, accumulator: Any) -> None:
            pair = views.seats[seat]
            describe(view_as(side, pair.us), view_as(side, pair.them), terms_of(slots, accumulator))

        return count

    def _seats_function(self) -> Callable[[Views, int], tuple[int, int]]:
        is_duel = self.game.is_duel
        once = self.declared.once

        def seats(views: Views, viewer: int) -> tuple[int, int]:
            """The first and last seat to describe. All but the viewer count against it."""
            if not is_duel:
                return viewer, viewer
            return (views.turn, views.turn) if once else (0, 1)

        return seats

    def _record_function(self) -> Callable[..., None]:
        count = self._count_function()
        seats = self._seats_function()

        def record(views: Views, viewer: int, accumulator: Record) -> None:
            first, last = seats(views, viewer)
            for seat in range(first, last + 1):
                accumulator.sign = 1.0 if seat == viewer else -1.0
                if seat == viewer or not accumulator.own_only:
                    count(views, seat, accumulator)

        return record

    def _score_function(self) -> Callable[..., float]:
        count = self._count_function()
        seats = self._seats_function()
        view = view_of(self.game)
        slot_count = self.slot_count
        is_cached = self.is_cached
        is_tapered = view.tapered
        side = view.side
        summing = TaperedSum if is_tapered else Sum
        slow_words = word_numbers(side, self.reads) if is_cached else (0,)

        @inline
        def add_up(views: Views, viewer: int, weights: GroupWeights, total: CacheEntry) -> None:
            first, last = seats(views, viewer)
            early = late = 0.0
            for seat in range(first, last + 1):
                accumulator = local(summing)
                accumulator.weights = weights.weights[0 if is_tapered else int(views.phase) * slot_count :]
                count(views, seat, accumulator)
                early += accumulator.early if seat == viewer else -accumulator.early
                late += accumulator.late if seat == viewer else -accumulator.late
            total.early, total.late = early, late

        def recall(views: Views, weights: GroupWeights) -> CacheEntry:
            key = 1 if is_tapered else 1 + int(views.phase)
            ours, theirs = words_of(view_as(side, views.seats[0].us)), words_of(view_as(side, views.seats[1].us))
            for word in slow_words:
                key = mix(key ^ ours[word]) + theirs[word]
            key = mix(key)
            entry = weights.cache[key & len(weights.cache) - 1]
            if entry.key != key:
                add_up(views, 0, weights, entry)
                entry.key = key
            return entry

        def score(views: Views, viewer: int, weights: GroupWeights) -> float:
            if is_cached:
                total = recall(views, weights)
                sign = 1.0 - 2.0 * viewer
            else:
                total = local(CacheEntry)
                sign = 1.0
                add_up(views, viewer, weights, total)
            return sign * (total.early + (total.late - total.early) * views.phase if is_tapered else total.early)

        return score


def _no_factor(us: Any, them: Any) -> float:
    return 1.0


def _smaller_of(first: Callable[[Any, Any], float], second: Callable[[Any, Any], float]) -> Callable[[Any, Any], float]:
    """It gives -1 for a factor of the second that is out of range."""

    def smaller(us: Any, them: Any) -> float:
        factor = float(second(us, them))
        return min(first(us, them), factor if 0 <= factor <= 1 else -1.0)

    return smaller


def _labels(term: Term) -> tuple[tuple[str, ...], ...]:
    """Those that are written out, for each axis."""
    return tuple(axis.labels if isinstance(axis.labels, tuple) else () for axis in term.axes)


def _folder(game: Game) -> Path:
    return BUNDLED / "features" / (game.variant_of or game.name)


def built_in_groups(game: Game) -> list[str]:
    """The groups that need no path: ours for the game, or those that come with a user's game."""
    if not game.is_built_in:
        return list(own_features(game))
    return sorted(file.stem for file in _folder(game).glob("*.py"))


def load_group(game: Game, name: PathText | Source | Group) -> Group:
    """A built-in group by name, or the group in a .py file."""
    if isinstance(name, Group):
        return name
    if isinstance(name, Source):
        return _from_source(game, name, is_built_in=False)
    text = os.fspath(name).strip()
    if text.lower().endswith(".py"):
        return _from_source(game, named_source(text), is_built_in=False)
    if text.lower() not in built_in_groups(game):
        raise SelfplayError(unknown(f"{game.name} feature group", text, built_in_groups(game)) + ", or give a .py file")
    if not game.is_built_in:
        return _own_group(game, text.lower())
    return _from_source(game, Source.read(_folder(game) / f"{text.lower()}.py"), is_built_in=True)


def load_groups(game: Game, names: str | Iterable[PathText | Source | Group]) -> tuple[Group, ...]:
    """Several groups; text is split at commas."""
    listed = [name for name in names.split(",") if name.strip()] if isinstance(names, str) else names
    return tuple(load_group(game, name) for name in listed)


@functools.cache
def _own_group(game: Game, name: str) -> Group:
    return Group(game, name, own_features(game)[name], None)


@functools.cache
def _from_source(game: Game, source: Source, is_built_in: bool) -> Group:
    vocabulary = importlib.import_module(game.vocabulary)
    module = source.run({name: getattr(vocabulary, name) for name in vocabulary.__all__} | dict(game.constants))
    found = list(dict.fromkeys(value for value in vars(module).values() if isinstance(value, Features)))
    if not found:
        raise SelfplayError("it has no function marked with @features(...)", source.path)
    try:
        declared = functools.reduce(operator.add, found)
    except SelfplayError as error:
        raise SelfplayError(error.cause, source.path) from None
    group = Group(game, Path(source.name).stem, declared, None if is_built_in else source)
    if not is_built_in:
        try_out(group, random_states(game, _POSITIONS_AT_LOAD))
    return group


def try_out(group: Group, states: States) -> None:
    """Runs a group for every seat of these positions, so that a fault shows now and not in the middle of a run."""
    game = group.game
    score = group.score
    fill_views = compiled_fill_views(game)
    views = new_views(game, group.wants_detail)
    state = game.state()
    facts = Facts()
    weights = GroupWeights(weights=np.zeros(group.slot_count * len(view_of(game).phases)), cache=Block(CacheEntry, 1))
    shared = [bytes_of(part) for seat in views.seats for part in (seat.us, seat.them)] + [bytes_of(state)]
    for row in states:
        bytes_of(state)[:] = row
        game.rules.inspect(state, facts)
        fill_views(state, facts.turn, views)
        before = b"".join(map(bytes, shared))
        try:
            for seat in range(1 if game.is_duel else game.players):
                score(views, seat, weights)
            if group.declared.multipliers:
                group.multiplier(views)
        except SelfplayError as error:
            where = f", in the position {position_from(game, row)}" if game.write_position else ""
            raise SelfplayError(
                error.cause + where, error.path or getattr(group.source, "path", None), error.line
            ) from None
        if b"".join(map(bytes, shared)) != before:
            raise _changes_the_position(group)


def _changes_the_position(group: Group) -> SelfplayError:
    cause = "a feature must not change the position, which other groups read too; work on a variable of your own"
    source = group.source or group.game.source
    if source is None:
        return SelfplayError(cause, group.name)
    lines = [
        node.lineno
        for node in ast.walk(ast.parse(source.text))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and node.attr in group.reads
    ]
    return SelfplayError(cause, source.path, min(lines, default=None))
