"""A trial of a change to a model's features: fit both versions to the same games, then play them at equal time."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from selfplay.arena.match import Match, play_match
from selfplay.arena.openings import Book
from selfplay.arena.players import Player
from selfplay.arena.results import MatchResult, elo_text
from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.groups import Group
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.native.random import derive_seed
from selfplay.regression.design import Design
from selfplay.regression.fitting import Fitter
from selfplay.regression.rows import Rows, Samples, pack_rows
from selfplay.regression.standard_errors import standard_errors
from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.limits import MAX_GAMES
from selfplay.training.self_play import SelfPlay
from selfplay.trials.verdict import ROUNDS_BETWEEN_LOOKS, Evidence
from selfplay.workers.pool import Workers

# The shares of the games after which both versions are fitted. The base plays the first games, and then the two
# versions take turns, so that each meets the positions to which its own mistakes lead.
_FITS_AFTER = (0.2, 0.5, 1.0)
_STEPS_OF_EARLY_FITS = 40
_STEPS_OF_LAST_FIT = 200
_TOLERANCE = 0.02
_CHUNKS_A_PART = 10
_HASH_MEGABYTES_A_MILLISECOND = 0.25
_MOST_HASH_MEGABYTES = 16


@dataclass(frozen=True)
class Weight:
    name: str
    value: float
    error: float  # one standard error


@dataclass(frozen=True)
class Change:
    """Groups to add to a base, and to drop from it. A group with the name of one in the base takes its place."""

    base: Model
    added: tuple[Group, ...]
    dropped: tuple[str, ...]

    @classmethod
    def of(cls, base: Model, added: Sequence[Group], dropped: Iterable[str]) -> "Change":
        names = {name.lower(): name for name in base.features}
        wanted = [name.strip().lower().removesuffix(".py") for name in dropped]
        for name in wanted:
            if name not in names:
                raise SelfplayError(f"cannot drop from {base.name} the {unknown('group', name, base.features)}")
        for group in added:
            if any(own.name == group.name and own.source == group.source for own in base.layout.groups):
                raise SelfplayError(f"{base.name} already has {quoted(group.name)}; --drop shows what it is worth")
        if not added and not wanted:
            raise SelfplayError("name a feature file to try, or a group to --drop")
        return cls(base, tuple(added), tuple(names[name] for name in wanted))

    def __str__(self) -> str:
        parts = [("adding", [group.name for group in self.added]), ("dropping", list(self.dropped))]
        return " and ".join(f"{verb} {', '.join(names)}" for verb, names in parts if names)

    def candidate(self) -> Model:
        gone = {name.lower() for name in (*self.dropped, *(group.name for group in self.added))}
        kept = [group for group in self.base.layout.groups if group.name.lower() not in gone]
        return self.base.with_layout(Layout(self.base.game, [*kept, *self.added]))


class _Learner:
    """One version of the model, and its own rows of the shared positions."""

    def __init__(self, start: Model) -> None:
        self.start = self.model = start
        self._recorder = new_recorder(start.layout)
        self._batches: list[list[Rows]] = []

    def _fitter(self, steps: int = 0) -> Fitter:
        recipe = self.start.game.recipe
        return Fitter(
            prior=self.start, penalty=recipe.penalty, smoothing=recipe.smoothing, tol=_TOLERANCE, max_iter=steps
        )

    def _design(self, batches: Sequence[list[Rows]], threads: int = 1) -> Design:
        return Design.of(self.start.layout, [rows for batch in batches for rows in batch], threads)

    def add(self, samples: Samples) -> None:
        self._batches += [pack_rows(self._recorder, samples)] * bool(len(samples))

    def fit(self, steps: int, threads: int) -> None:
        self.model = self._fitter(steps).fit(self._design(self._batches, threads), self.model)

    def weights_of(self, groups: Iterable[str]) -> list[Weight]:
        layout = self.model.layout
        wanted = set(groups)
        terms = [placed for name, placed in layout.terms.items() if name.rpartition(".")[0] in wanted]
        asked = np.concatenate([np.arange(placed.columns.start, placed.columns.stop) for placed in terms])
        firsts = range(0, len(self._batches), _CHUNKS_A_PART)
        parts = [self._design(self._batches[first : first + _CHUNKS_A_PART]) for first in firsts]
        errors = standard_errors(self._fitter(), self.model, parts, asked)
        return [Weight(_column_name(layout, at), float(self.model.vector[at]), error) for at, error in errors.items()]


def _column_name(layout: Layout, column: int) -> str:
    placed = next(placed for placed in layout.terms.values() if column < placed.columns.stop)
    entry, phase = divmod(column - placed.first_column, placed.phases)
    return placed.entry_name(entry) + (f"@{layout.phases[phase]}" if placed.phases > 1 else "")


@dataclass(frozen=True)
class Fitted:
    candidate: Model
    control: Model
    weights: list[Weight]  # of the added groups or, if there are none, the control's of the dropped ones
    games: int


@dataclass(frozen=True)
class InterimResult:
    """The match's Elo after so many games."""

    games: int
    elo: float
    elo_low: float
    elo_high: float


@dataclass(frozen=True, kw_only=True)
class Trial:
    change: Change
    book: Book
    seed: int
    workers: Workers
    on_progress: Callable[[float, str], None]
    interims: list[InterimResult] = field(default_factory=list)

    def learn(self, games: int) -> Fitted:
        base = self.change.base
        source = SelfPlay.quick(base.game, self.book, derive_seed(self.seed, 1))
        candidate, control = learners = _Learner(self.change.candidate()), _Learner(base)
        done = 0
        for share in _FITS_AFTER:
            numbers = range(done, round(share * games))
            players = [candidate.model, control.model] if done else [base]
            for samples in source.samples(players, numbers, self.workers):
                for learner in learners:
                    learner.add(samples)
                done = int(samples.games.max(initial=done))
                self.on_progress(done / games, f"learning from game {done:,} of {games:,}")
            for learner in learners:
                learner.fit(_STEPS_OF_LAST_FIT if share == 1 else _STEPS_OF_EARLY_FITS, self.workers.count)
            done = numbers.stop
        added = [group.name for group in self.change.added]
        weights = candidate.weights_of(added) if added else control.weights_of(self.change.dropped)
        return Fitted(candidate.model, control.model, weights, games)

    def play(self, fitted: Fitted, movetime: float, seconds: float, resolution: float) -> MatchResult:
        """Until the evidence is final or the time is up."""
        game = fitted.control.game
        limit = Limit(movetime=movetime)
        table = min(_HASH_MEGABYTES_A_MILLISECOND * max(movetime, 1), _MOST_HASH_MEGABYTES)
        match = Match(
            game=game,
            players=(
                Player("candidate", limit, fitted.candidate, hash_megabytes=table),
                Player("control", limit, fitted.control, hash_megabytes=table),
            ),
            games=MAX_GAMES,
            book=self.book,
            opening_plies=min(game.recipe.match_opening_plies, 2 if len(self.book.starts) > 1 else game.max_plies),
            adjudicates=game.recipe.adjudicate and game.is_duel,
            seed=derive_seed(self.seed, 2),
        )
        started = time.perf_counter()

        def should_stop(result: MatchResult) -> bool:
            is_late = time.perf_counter() - started >= seconds
            since_last = result.games - (self.interims[-1].games if self.interims else 0)
            if since_last < ROUNDS_BETWEEN_LOOKS * game.players and not is_late:
                return False
            self.interims.append(InterimResult(result.games, result.elo, result.elo_low, result.elo_high))
            self.on_progress(min(result.seconds / seconds, 1), f"{result.games:,} games, Elo {elo_text(result.elo)}")
            return is_late or Evidence.of(result, resolution).is_final or only_repeats(result)

        return play_match(match, self.workers, should_stop)


def only_repeats(result: MatchResult) -> bool:
    """Whether the game is so small that further rounds would hardly ever be new."""
    return sum(result.pairs) > 10 * result.distinct_rounds
