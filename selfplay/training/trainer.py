"""The self-play loop: play a generation's games, fit the weights to the last few generations, rate the result."""

import dataclasses
import logging
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from selfplay.arena.batches import warm_up
from selfplay.arena.players import Player, default_limit
from selfplay.arena.records import PlayedGames
from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import read_model
from selfplay.regression.design import Design, compiled_passes
from selfplay.regression.fitting import Fitter, mean_loss
from selfplay.regression.rows import Rows, Samples, compiled_pack, pack_rows
from selfplay.storage.errors import SelfplayError
from selfplay.storage.limits import MAX_GENERATIONS, MAX_SECONDS, real_number, whole_number
from selfplay.training import rating
from selfplay.training.piece_values import compiled_measure, piece_values
from selfplay.training.run import Generation, RunFolder, published
from selfplay.training.run_games import RunGames
from selfplay.training.settings import Settings, sampling_seed
from selfplay.training.targets import compiled_gather, samples_from
from selfplay.workers.pool import Workers

_log = logging.getLogger("selfplay")

VALIDATION_SHARE = 20  # One game in so many is never trained on.
# Each fit starts from the last, so none needs to finish the job.
_FIT_TOLERANCE = 0.05
_INCREMENTAL_FIT_STEPS = 8


@dataclass(frozen=True)
class Budget:
    """For the whole run, counting what earlier starts did. It ends at whichever comes first."""

    seconds: float = math.inf
    generations: float = math.inf

    @classmethod
    def of(cls, minutes: float | None, generations: int | None) -> "Budget":
        """One minute by default."""
        if minutes is not None:
            real_number("minutes", minutes, 1e-4, MAX_SECONDS / 60)
        if generations is None:
            return cls(60 * (minutes or 1), MAX_GENERATIONS)
        return cls(60 * (minutes or math.inf), whole_number("generations", generations, 1, MAX_GENERATIONS))


@dataclass(frozen=True)
class Progress:
    generation: int
    games: int
    seconds: float
    fraction: float  # of the budget
    finished: Generation | None = None  # set once, when the generation has been rated


@dataclass
class _TrainingRows:
    """One generation's rows for the regression, and the counts of its games."""

    number: int
    layout: Layout
    training: list[Rows] = field(default_factory=list)
    validation: list[Rows] = field(default_factory=list)
    some_samples: Samples | None = None
    batches: int = 0
    games: int = 0
    positions: int = 0
    nodes: int = 0
    draws: int = 0

    def __post_init__(self) -> None:
        self.recorder = new_recorder(self.layout)


class Trainer:
    """Runs the loop. Its constructor checks and compiles everything, so that a mistake leaves no folder behind."""

    run: RunFolder
    games: RunGames
    rating_share = rating.SHARE_OF_TIME

    def __init__(self, settings: Settings, workers: Workers, on_progress: Callable[[Progress], None]) -> None:
        self.settings = settings
        self.workers = workers
        self.on_progress = on_progress
        self.game = settings.start.game
        self._fitter = self._fitter_for(settings.start.layout)
        self._window: dict[int, _TrainingRows] = {}  # by generation; it is all that grows with the games
        self._compile()

    def _compile(self) -> None:
        """Before the clock starts."""
        models = self.settings.start, rating.baseline_for(self.game)
        limits = self.settings.limit_in(1), default_limit(self.game)
        warm_up(self.game, [Player("", limit, model) for model in models for limit in limits])
        new_recorder(self.settings.start.layout)
        for built in (compiled_gather, compiled_pack, compiled_passes):
            built()
        if self.game.pieces:
            compiled_measure(self.game)

    def train(self, run: RunFolder, budget: Budget) -> None:
        """Goes on from wherever the run has got to."""
        self.run = run
        self.games = RunGames(run, self.settings, self.workers)
        if not run.generations:
            self.settings.start.save(run.model_path(0))
        if run.is_salvaged:
            self._record_unlisted_generations(budget)
        done = len(run.generations)
        run.save()  # in case it was damaged
        has_more = self._has_more(budget)
        if done and has_more:
            _log.info("Resuming the run in %s after generation %d", run.path, done)
        elif done:
            _log.info("The run in %s has used this budget; a larger one extends it", run.path)
        self.games.mend(self._model_of)
        model = self._model_of(done)
        self._publish(model)
        if done and has_more:
            self._slide_window(done + 1, model.layout, is_whole=False)
        while self._has_more(budget):
            model = self._next_generation(model, budget)

    @property
    def _seconds(self) -> float:
        return sum(generation.seconds for generation in self.run.generations)

    @property
    def _seconds_to_fit(self) -> float:
        return 1.2 * self.run.generations[-1].fit_seconds if self.run.generations else 0.0

    def _has_more(self, budget: Budget) -> bool:
        if not self.run.generations:
            return True
        if len(self.run.generations) >= budget.generations:
            return False
        last = self.run.generations[-1]
        left = budget.seconds - self._seconds
        if self._is_whole(last.number, last.batches) or math.isinf(left):
            return left > 2 * self._seconds_to_fit
        return left > max(2 * self._seconds_to_fit + last.seconds, budget.seconds / 50)

    def _is_whole(self, number: int, batches: int) -> bool:
        """Whether a generation played all its games, rather than being cut short by the clock."""
        return batches >= self.settings.batches_in(number)

    def _record_unlisted_generations(self, budget: Budget) -> None:
        """Those that a damaged record has lost. Their figures are measured again, and their times estimated."""
        counts = {number: index + 1 for number, index in self.run.stored_batches()}
        folders = [file.parent.name for file in self.run.path.glob("generations/*/model.json")]
        numbers = range(len(self.run.generations) + 1, max(map(int, filter(str.isdecimal, folders)), default=0) + 1)
        batches = {number: counts.get(number) or self.settings.batches_in(number) for number in numbers}
        total = published(self.run.path).get("seconds")
        unlisted = max(total - self._seconds, 0) if isinstance(total, float) and total < 1e12 else 0.0
        for number in numbers:
            model = self._model_of(number - 1)
            rows = self._stored_rows(number, batches[number], model.layout)
            model = self._stored_model(number) or self._fit(model, rows)
            self._hold(model.layout, rows)
            self._record(model, budget, unlisted * batches[number] / sum(batches.values()), fit_seconds=0.0)

    def _model_of(self, number: int) -> Model:
        """A finished generation's. If its file is damaged or gone, the stored games give it again."""
        first = number
        while (model := self._stored_model(first)) is None:
            first -= 1
        for past in self.run.generations[first:number]:
            model = self._fit(model, self._stored_rows(past.number, past.batches, model.layout))
        return model

    def _stored_model(self, number: int) -> Model | None:
        try:
            return read_model(self.run.model_path(number), str(self.run.model_path(number)))
        except SelfplayError as error:
            _log.warning("%s; making generation %d's model again", error, number)
        if number > 0:
            return None
        self.settings.start.save(self.run.model_path(0))
        return self.settings.start

    def _slide_window(self, number: int, layout: Layout, is_whole: bool) -> None:
        """Keeps, or reads, the earlier generations that this one's fit sees. One that the clock cut short is extra."""
        earlier = self.run.generations[max(number - 1 - self.settings.recipe.window + is_whole, 0) : number - 1]
        self._window = {at: rows for at, rows in self._window.items() if rows.layout.groups == layout.groups}
        kept = self._window
        self._window = {
            past.number: kept.get(past.number) or self._stored_rows(past.number, past.batches, layout)
            for past in earlier
        }

    def _hold(self, layout: Layout, latest: _TrainingRows) -> None:
        """Makes the window end with this generation, and hold the features of this layout."""
        self._slide_window(latest.number, layout, self._is_whole(latest.number, latest.batches))
        is_current = latest.layout.groups == layout.groups
        self._window[latest.number] = latest if is_current else self._stored_rows(latest.number, latest.batches, layout)

    def _stored_games(self, model: Model, number: int, count: int) -> Iterator[PlayedGames]:
        with self.games.batches(model, number, min(count, self.settings.batches_in(number))) as batches:
            yield from batches

    def _stored_rows(self, number: int, batches: int, layout: Layout) -> _TrainingRows:
        rows = _TrainingRows(number, layout)
        model = self._model_of(number - 1)
        for played in self._stored_games(model, number, batches):
            self._add_rows(played, model, rows)
        return rows

    def design(self, layout: Layout, held_out: bool = False) -> Design:
        """The window's rows for training, or those for validation."""
        chunks = [chunk for rows in self._window.values() for chunk in (rows.validation if held_out else rows.training)]
        return Design.of(layout, chunks, self.workers.count)

    def _fitter_for(self, layout: Layout) -> Fitter:
        settings = self.settings
        recipe = settings.recipe
        return Fitter(
            prior=settings.start.with_layout(layout),
            penalty=recipe.penalty,
            smoothing=recipe.smoothing,
            freeze=settings.freeze,
            estimator=settings.estimator,
            tol=_FIT_TOLERANCE,
            max_iter=_INCREMENTAL_FIT_STEPS if recipe.incremental else recipe.fit_steps,
            incremental=recipe.incremental,
        )

    def _with_new_features(self, model: Model, number: int, batches: int) -> Model:
        """A subclass may change the features once a generation's games are stored, and before it is fitted."""
        return model

    def _fit(self, previous: Model, rows: _TrainingRows) -> Model:
        """Makes and stores a generation's model."""
        start = self._with_new_features(previous, rows.number, rows.batches)
        self._hold(start.layout, rows)
        if self._fitter.prior.layout.groups != start.layout.groups:
            self._fitter = self._fitter_for(start.layout)
        fitted = self._fitter.fit(self.design(start.layout), start)
        model = Model(fitted.layout, fitted.vector, fitted.link, fitted.scale, fitted.name, start.about, fitted.search)
        model.save(self.run.model_path(rows.number))
        return model

    def _next_generation(self, model: Model, budget: Budget) -> Model:
        started = time.perf_counter()
        rows = self._play(model, len(self.run.generations) + 1, budget, started)
        fit_started = time.perf_counter()
        model = self._fit(model, rows)
        now = time.perf_counter()
        generation = self._record(model, budget, now - started, now - fit_started)
        self._publish(model)
        self.on_progress(dataclasses.replace(self._progress(budget, rows.number, 0, 0, 0), finished=generation))
        return model

    def _record(self, model: Model, budget: Budget, seconds: float, fit_seconds: float) -> Generation:
        """Measures and rates the generation that ends the window, and adds it to the run's record."""
        started = time.perf_counter()
        rows = self._window[len(self.run.generations) + 1]
        training_loss = mean_loss(model, self.design(model.layout))
        validation_loss = mean_loss(model, self.design(model.layout, held_out=True))
        values = piece_values(model, rows.some_samples) if rows.some_samples else {}
        measuring = time.perf_counter() - started
        generation = Generation(
            **{name: getattr(rows, name) for name in ("number", "batches", "games", "positions", "nodes", "draws")},
            training_loss=training_loss,
            validation_loss=validation_loss,
            seconds=seconds + measuring,
            fit_seconds=fit_seconds + measuring,
            piece_values=values,
        )
        self.run.generations.append(generation)
        rater = rating.Rater(self.run, self._model_of, self.settings.seed, self.workers, self.rating_share)
        rater.rate_latest(model, is_last=not self._has_more(budget), is_timed=math.isfinite(budget.seconds))
        self.run.save()
        return self.run.generations[-1]

    def _play(self, model: Model, number: int, budget: Budget, started: float) -> _TrainingRows:
        rows = _TrainingRows(number, model.layout)
        planned = self.settings.batches_in(number)
        with self.games.batches(model, number, planned) as batches:
            for played in batches:
                self._add_rows(played, model, rows)
                elapsed = time.perf_counter() - started
                self.on_progress(self._progress(budget, number, rows.games, elapsed, rows.batches / planned))
                if self._seconds + elapsed + elapsed / rows.batches + self._seconds_to_fit >= budget.seconds:
                    break
        return rows

    def _add_rows(self, played: PlayedGames, model: Model, rows: _TrainingRows) -> None:
        seed = sampling_seed(self.settings.seed, rows.number, rows.batches)
        samples = samples_from(self.game, played, self.settings.sampling_in(rows.number), seed, rows.games)
        rows.some_samples = rows.some_samples or samples
        if self.settings.target == "treestrap":
            from selfplay.training.treestrap import tree_samples

            samples = tree_samples(model, samples, self.settings.limit_in(rows.number), seed)
        is_held_out = samples.games % VALIDATION_SHARE == 1
        rows.training += pack_rows(rows.recorder, samples.where(~is_held_out))
        rows.validation += pack_rows(rows.recorder, samples.where(is_held_out))
        rows.batches += 1
        rows.games += len(played)
        rows.positions += len(samples)
        rows.nodes += int(played.nodes.sum())
        rows.draws += int(np.sum(~played.payoffs.any(axis=1)))

    def _progress(self, budget: Budget, number: int, games: int, elapsed: float, part: float) -> Progress:
        seconds = self._seconds + elapsed
        games += sum(past.games for past in self.run.generations)
        fraction = max(seconds / budget.seconds, (len(self.run.generations) + part) / budget.generations)
        return Progress(number, games, seconds, min(fraction, 1.0))

    def _publish(self, model: Model) -> None:
        """Writes the run's model.json, with how it was made."""
        generations = self.run.generations
        about = {"command": self.run.command, "generations": len(generations)}
        about |= {"games": sum(past.games for past in generations), "seconds": round(self._seconds, 1)}
        latest = Model(model.layout, model.vector, model.link, model.scale, about=about, search=model.search)
        latest.save(self.run.path / "model.json")
