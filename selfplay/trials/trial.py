"""A trial of a change to a model's features: fit both versions to the same games, then play them against each other."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from selfplay.arena.match import Match, play_match
from selfplay.arena.openings import Book
from selfplay.arena.players import Player
from selfplay.arena.results import MatchResult, elo_text
from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.layout import Layout, Placed
from selfplay.evaluation.model import Model
from selfplay.native.random import derive_seed
from selfplay.regression.design import Design, Vector
from selfplay.regression.fitting import Fitter, loss_name, row_losses
from selfplay.regression.rows import Rows, Samples, pack_rows
from selfplay.regression.standard_errors import standard_errors
from selfplay.regression.validation import mean_and_error
from selfplay.search.limit import Limit
from selfplay.storage.limits import MAX_GAMES
from selfplay.training.self_play import SelfPlay
from selfplay.trials.change import Change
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
_NODES_A_MILLISECOND = 2000  # roughly, to size the table by
_SHARE_HELD_OUT = 0.1  # so many more games are played, after the last fit
_FEWEST_HELD_OUT = 20
_SHARE_FOR_LEARNING = 0.3  # of the progress


@dataclass(frozen=True)
class Weight:
    name: str
    value: float
    error: float  # one standard error
    is_new: bool = False  # whether the base lacks its term

    @property
    def rank(self) -> tuple[bool, float]:
        """Sorts new terms first, and then the weights that are surest not to be zero."""
        return not self.is_new, -abs(self.value) / (self.error or np.inf)


@dataclass(frozen=True)
class HeldOutLoss:
    """The mean for a position of games that neither version was fitted to."""

    candidate: float
    control: float
    error: float  # one standard error of the difference
    games: int
    name: str  # of the loss

    def __str__(self) -> str:
        return (
            f"Held-out loss ({self.name}, {self.games:,} games): candidate {self.candidate:.6f}, control "
            f"{self.control:.6f}; change {self.candidate - self.control:+z.6f}, standard error {self.error:.6f}"
        )


class _Learner:
    """One version of the model, and its own rows of the shared positions."""

    def __init__(self, start: Model, frozen: tuple[str, ...] = ()) -> None:
        self.start = start
        self.model = start
        self._frozen = frozen
        self._recorder = new_recorder(start.layout)
        self._batches: list[list[Rows]] = []

    def _fitter(self, steps: int = 0) -> Fitter:
        recipe = self.start.game.recipe
        return Fitter(
            prior=self.start,
            freeze=self._frozen,
            penalty=recipe.penalty,
            smoothing=recipe.smoothing,
            tol=_TOLERANCE,
            max_iter=steps,
        )

    def _design(self, batches: Sequence[list[Rows]], threads: int = 1) -> Design:
        return Design.of(self.start.layout, [rows for batch in batches for rows in batch], threads)

    def add(self, samples: Samples) -> None:
        self._batches += [pack_rows(self._recorder, samples)] * bool(len(samples))

    def fit(self, steps: int, threads: int) -> None:
        self.model = self._fitter(steps).fit(self._design(self._batches, threads), self.model)

    def losses(self, samples: Samples) -> Vector:
        return row_losses(self.model, self._design([pack_rows(self._recorder, samples)]))

    def terms_of(self, names: Iterable[str]) -> list[Placed]:
        """Those that are named, or whose groups are."""
        wanted = set(names)
        terms = [placed for name, placed in self.model.layout.terms.items() if name not in self._frozen]
        return [placed for placed in terms if wanted & {placed.name, placed.name.rpartition(".")[0]}]

    def weights_of(self, terms: Sequence[Placed], are_new: bool = False) -> list[Weight]:
        if not terms:
            return []
        layout = self.model.layout
        asked = np.concatenate([np.arange(placed.columns.start, placed.columns.stop) for placed in terms])
        firsts = range(0, len(self._batches), _CHUNKS_A_PART)
        parts = [self._design(self._batches[first : first + _CHUNKS_A_PART]) for first in firsts]
        errors = standard_errors(self._fitter(), self.model, parts, asked)
        return [
            Weight(_column_name(layout, at), float(self.model.vector[at]), error, are_new)
            for at, error in errors.items()
        ]


def _column_name(layout: Layout, column: int) -> str:
    placed = next(placed for placed in layout.terms.values() if column < placed.columns.stop)
    entry, phase = divmod(column - placed.first_column, placed.phases)
    return placed.entry_name(entry) + (f"@{layout.phases[phase]}" if placed.phases > 1 else "")


@dataclass(frozen=True)
class Fitted:
    candidate: Model
    control: Model
    weights: list[Weight]  # of the added groups, new terms first; or else the control's of what is dropped
    games: int
    held_out: HeldOutLoss | None  # None if the games gave too few positions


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
    on_progress: Callable[[float, str], object]
    interims: list[InterimResult] = field(default_factory=list)

    def learn(self, games: int) -> Fitted:
        base = self.change.base
        source = SelfPlay.quick(base.game, self.book, derive_seed(self.seed, 1))
        candidate, control = learners = _Learner(self.change.candidate(), self.change.dropped_terms), _Learner(base)
        done = 0
        for share in _FITS_AFTER:
            numbers = range(done, round(share * games))
            players = [candidate.model, control.model] if done else [base]
            for samples in source.samples(players, numbers, self.workers):
                for learner in learners:
                    learner.add(samples)
                done = int(samples.games.max(initial=done))
                self.on_progress(_SHARE_FOR_LEARNING * done / games, f"learning from game {done:,} of {games:,}")
            for learner in learners:
                learner.fit(_STEPS_OF_LAST_FIT if share == 1 else _STEPS_OF_EARLY_FITS, self.workers.count)
            done = numbers.stop
        # Each version plays half, since a game's targets lean towards the opinions of its player.
        half = max(round(_SHARE_HELD_OUT * games), _FEWEST_HELD_OUT) // 2
        fresh = (
            samples
            for learner, first in zip(learners, (games, games + half))
            for samples in source.samples([learner.model], range(first, first + half), self.workers)
        )
        held_out = _held_out_loss(candidate, control, fresh)
        return Fitted(candidate.model, control.model, self._weights(candidate, control), games, held_out)

    def _weights(self, candidate: _Learner, control: _Learner) -> list[Weight]:
        if not self.change.added:
            return control.weights_of(control.terms_of(self.change.dropped))
        terms = candidate.terms_of(group.name for group in self.change.added)
        new = list(filter(self.change.is_new, terms))
        return candidate.weights_of(new, are_new=True) + candidate.weights_of([one for one in terms if one not in new])

    def play(self, fitted: Fitted, limit: Limit, seconds: float, resolution: float) -> MatchResult:
        """Until the evidence is final or the time is up."""
        game = fitted.control.game
        milliseconds = limit.movetime or (limit.nodes or 0) / _NODES_A_MILLISECOND
        table = min(_HASH_MEGABYTES_A_MILLISECOND * max(milliseconds, 1), _MOST_HASH_MEGABYTES)
        match = Match(
            game=game,
            players=(
                Player("candidate", limit, fitted.candidate, hash_megabytes=table),
                Player("control", limit, fitted.control, hash_megabytes=table),
            ),
            games=MAX_GAMES,
            book=self.book,
            opening_plies=min(game.recipe.match_opening_plies, 2 if len(self.book) > 1 else game.max_plies),
            adjudicates=game.recipe.adjudicate and game.is_duel,
            seed=derive_seed(self.seed, 2),
        )
        started = time.perf_counter()

        def should_stop(result: MatchResult) -> bool:
            is_late = time.perf_counter() - started >= seconds
            since_last = result.games - (self.interims[-1].games if self.interims else 0)
            if since_last < ROUNDS_BETWEEN_LOOKS * game.team_count and not is_late:
                return False
            self.interims.append(InterimResult(result.games, result.elo, result.elo_low, result.elo_high))
            fraction = _SHARE_FOR_LEARNING + (1 - _SHARE_FOR_LEARNING) * result.seconds / seconds
            self.on_progress(fraction, f"{result.games:,} games, Elo {elo_text(result.elo)}")
            return is_late or Evidence.of(result, resolution).is_final or result.only_repeats

        return play_match(match, self.workers, should_stop)


def _held_out_loss(candidate: _Learner, control: _Learner, batches: Iterable[Samples]) -> HeldOutLoss | None:
    parts = [(candidate.losses(samples), control.losses(samples), samples.games) for samples in batches]
    ours, theirs, games = map(np.concatenate, zip(*parts))
    error = mean_and_error(ours - theirs, games)[1] if len(games) else None
    if error is None:
        return None
    name = loss_name(control.model.link)
    return HeldOutLoss(float(ours.mean()), float(theirs.mean()), error, len(np.unique(games)), name)
