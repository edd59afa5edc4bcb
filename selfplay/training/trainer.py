"""The self-play loop: play a generation's games, fit the weights to the last few generations, rate the result."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from selfplay.arena.records import PlayedGames
from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.regression.design import Design, compiled_passes
from selfplay.regression.fitting import Fitter, mean_loss
from selfplay.regression.rows import Rows, Samples, compiled_pack, pack_rows
from selfplay.training.loop import Budget, Progress, TrainingLoop
from selfplay.training.piece_values import compiled_measure, piece_values
from selfplay.training.run import Generation, RunFolder
from selfplay.training.run_games import RunGames
from selfplay.training.settings import Settings, sampling_seed
from selfplay.training.targets import compiled_gather, samples_from
from selfplay.workers.pool import Workers

VALIDATION_SHARE = 20  # One game in so many is never trained on.
# Each fit starts from the last, so none needs to finish the job.
_FIT_TOLERANCE = 0.05
_INCREMENTAL_FIT_STEPS = 8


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


class Trainer(TrainingLoop):
    """Learns Eval from the results of games."""

    games: RunGames

    def __init__(self, settings: Settings, workers: Workers, on_progress: Callable[[Progress], None]) -> None:
        super().__init__(settings, workers, on_progress)
        self._fitter = self._fitter_for(settings.start.layout)
        self._window: dict[int, _TrainingRows] = {}  # by generation; it is all that grows with the games

    def _compile(self) -> None:
        """LLVM frees the interpreter's lock, so it optimises one program while another is being translated."""
        with ThreadPoolExecutor(1) as other_thread:
            learning = other_thread.submit(self._compile_learning)
            super()._compile()
            learning.result()

    def _compile_learning(self) -> None:
        new_recorder(self.settings.start.layout)
        for built in (compiled_gather, compiled_pack, compiled_passes):
            built()
        if self.game.pieces:
            compiled_measure(self.game)

    def train(self, run: RunFolder, budget: Budget) -> None:
        self.games = RunGames(run, self.settings, self.workers)
        self._begin(run, budget)
        done = len(run.generations)
        self.games.mend(self._model_of)
        model = self._model_of(done)
        self._publish(model)
        if done and self._has_more(budget):
            self._slide_window(done + 1, model.layout, is_whole=False)
        while self._has_more(budget):
            model = self._next_generation(model, budget)

    def _record_unlisted_generations(self, budget: Budget) -> None:
        counts = {number: index + 1 for number, index in self.run.stored_batches()}
        folders = [file.parent.name for file in self.run.path.glob("generations/*/model.json")]
        numbers = range(len(self.run.generations) + 1, max(map(int, filter(str.isdecimal, folders)), default=0) + 1)
        batches = {number: counts.get(number) or self.settings.batches_in(number) for number in numbers}
        unlisted = self._unlisted_seconds()
        for number in numbers:
            model = self._model_of(number - 1)
            rows = self._stored_rows(number, batches[number], model.layout)
            model = self._stored_model(number) or self._fit(model, rows)
            self._hold(model.layout, rows)
            self._record(model, budget, unlisted * batches[number] / sum(batches.values()), fit_seconds=0.0)

    def _model_of(self, number: int) -> Model:
        first = number
        while (model := self._stored_model(first)) is None:
            first -= 1
        for past in self.run.generations[first:number]:
            model = self._fit(model, self._stored_rows(past.number, past.batches, model.layout))
        return model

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
        self._record(model, budget, now - started, now - fit_started)
        self._announce(model, budget)
        return model

    def _record(self, model: Model, budget: Budget, seconds: float, fit_seconds: float) -> None:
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
        self._add_rated(generation, model, budget)

    def _play(self, model: Model, number: int, budget: Budget, started: float) -> _TrainingRows:
        rows = _TrainingRows(number, model.layout)
        with self.games.batches(model, number, self.settings.batches_in(number)) as batches:
            for played in batches:
                self._add_rows(played, model, rows)
                if not self._report_batch(budget, rows.batches, rows.games, time.perf_counter() - started):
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
