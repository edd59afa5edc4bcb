"""The self-play loop: play a generation's games, fit the weights to the last few generations, rate the result."""

import dataclasses
import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from selfplay.arena.batches import warm_up
from selfplay.arena.players import Player
from selfplay.arena.records import PlayedGames
from selfplay.evaluation.evaluator import new_recorder
from selfplay.evaluation.model import Model
from selfplay.regression.design import Design, compiled_passes
from selfplay.regression.fitting import Fitter, mean_loss
from selfplay.regression.rows import Rows, Samples, compiled_pack, pack_rows
from selfplay.storage.errors import SelfplayError
from selfplay.training import rating
from selfplay.training.piece_values import compiled_measure, piece_values
from selfplay.training.run import Generation, RunFolder
from selfplay.training.run_games import RunGames
from selfplay.training.settings import Settings, sampling_seed
from selfplay.training.targets import compiled_gather, samples_from
from selfplay.workers.pool import Workers

_log = logging.getLogger("selfplay")

VALIDATION_SHARE = 20  # One game in so many is never trained on.
# Each fit starts from the last, so none needs to finish the job.
_FIT_STEPS = 60
_FIT_TOLERANCE = 0.05
_INCREMENTAL_FIT_STEPS = 8


@dataclass(frozen=True)
class Budget:
    """For the whole run, counting what earlier starts did. It ends at whichever comes first."""

    seconds: float = math.inf
    generations: float = math.inf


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
    training: list[Rows] = field(default_factory=list)
    validation: list[Rows] = field(default_factory=list)
    some_samples: Samples | None = None
    batches: int = 0
    games: int = 0
    positions: int = 0
    nodes: int = 0
    draws: int = 0


class Trainer:
    """Runs the loop. Its constructor checks and compiles everything, so that a mistake leaves no folder behind."""

    run: RunFolder
    games: RunGames

    def __init__(self, settings: Settings, workers: Workers, on_progress: Callable[[Progress], None]) -> None:
        self.settings = settings
        self.workers = workers
        self.on_progress = on_progress
        self.game = settings.start.game
        self.layout = settings.start.layout
        self.fitter = fitter_for(settings)
        self.recorder = new_recorder(self.layout)
        self._window: dict[int, _TrainingRows] = {}  # by generation; it is all that grows with the games
        self._compile()

    def _compile(self) -> None:
        """Before the clock starts."""
        limit = self.settings.limit_in(1)
        warm_up(
            self.game, [Player("", limit, model) for model in (self.settings.start, rating.baseline_for(self.game))]
        )
        for built in (compiled_gather, compiled_pack, compiled_passes):
            built()
        if self.game.pieces:
            compiled_measure(self.game)

    def train(self, run: RunFolder, budget: Budget) -> None:
        """Goes on from wherever the run has got to."""
        self.run = run
        self.games = RunGames(run, self.settings, self.workers)
        done = len(run.generations)
        if not done:
            self.settings.start.save(run.model_path(0))
        has_more = self._has_more(budget)
        if done and has_more:
            _log.info("Resuming the run in %s after generation %d", run.path, done)
        elif done:
            _log.info("The run in %s has used this budget; a larger one extends it", run.path)
        self.games.mend(self._model_of)
        model = self._model_of(done)
        self._publish(model)
        if done and has_more:
            self._model_of(run.generations[-1].opponent)  # The rating will need it.
            self._slide_window(done + 1, is_whole=False)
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
        was_cut_short = last.batches < self.settings.batches_in(last.number)
        least = 2 * self._seconds_to_fit + (last.seconds if was_cut_short else 0)
        return budget.seconds - self._seconds > max(least, budget.seconds / 50 if was_cut_short else 0)

    def _model_of(self, number: int) -> Model:
        """A finished generation's. If its file is damaged or gone, the stored games give it again."""
        first = number
        while (model := self._stored_model(first)) is None:
            first -= 1
        for past in self.run.generations[first:number]:
            rows = self._stored_rows(past)
            self._slide_window(past.number, is_whole=past.batches == self.settings.batches_in(past.number))
            model = self.fitter.fit(self._designs(rows)[0], model)
            self._window[past.number] = rows
            model.save(self.run.model_path(past.number))
        return model

    def _stored_model(self, number: int) -> Model | None:
        try:
            return self.run.model_of(number)
        except SelfplayError as error:
            _log.warning("%s; making generation %d's model again", error, number)
        if number > 0:
            return None
        self.settings.start.save(self.run.model_path(0))
        return self.settings.start

    def _slide_window(self, number: int, is_whole: bool) -> None:
        """Keeps, or reads, the earlier generations that this one's fit sees. One that the clock cut short is extra."""
        earlier = self.run.generations[max(number - 1 - self.settings.recipe.window + is_whole, 0) : number - 1]
        self._window = {past.number: self._window.get(past.number) or self._stored_rows(past) for past in earlier}

    def _stored_rows(self, past: Generation) -> _TrainingRows:
        rows = _TrainingRows(past.number)
        model = self._model_of(past.number - 1)
        count = min(past.batches, self.settings.batches_in(past.number))
        with self.games.batches(model, past.number, count) as batches:
            for played in batches:
                self._add_rows(played, model, rows)
        return rows

    def _designs(self, latest: _TrainingRows) -> tuple[Design, Design]:
        """For training and for validation."""
        window = [*self._window.values(), latest]
        threads = self.workers.count
        training = Design.of(self.layout, [chunk for one in window for chunk in one.training], threads)
        return training, Design.of(self.layout, [chunk for one in window for chunk in one.validation], threads)

    def _next_generation(self, model: Model, budget: Budget) -> Model:
        started = time.perf_counter()
        number = len(self.run.generations) + 1
        rows = self._play(model, number, budget, started)
        self._slide_window(number, is_whole=rows.batches == self.settings.batches_in(number))

        fit_started = time.perf_counter()
        training, validation = self._designs(rows)
        self._window[number] = rows
        model = self.fitter.fit(training, model)
        training_loss = mean_loss(model, training)
        validation_loss = mean_loss(model, validation)
        values = piece_values(model, rows.some_samples) if rows.some_samples else {}
        model.save(self.run.model_path(number))
        seconds = time.perf_counter() - started
        fit_seconds = time.perf_counter() - fit_started

        spent_on_matches = sum(past.match_seconds for past in self.run.generations)
        allowed = rating.SHARE_OF_TIME * (self._seconds + seconds) - spent_on_matches
        generation = Generation(
            **{name: getattr(rows, name) for name in ("number", "batches", "games", "positions", "nodes", "draws")},
            **vars(rating.rate(self.run, self.settings, model, rows.games, allowed, self.workers)),
            training_loss=training_loss,
            validation_loss=validation_loss,
            seconds=seconds,
            fit_seconds=fit_seconds,
            piece_values=values,
        )
        self.run.generations.append(generation)
        self.run.save()
        self._publish(model)
        self.on_progress(dataclasses.replace(self._progress(budget, number, 0, 0, 0), finished=generation))
        return model

    def _play(self, model: Model, number: int, budget: Budget, started: float) -> _TrainingRows:
        rows = _TrainingRows(number)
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
        rows.training += pack_rows(self.recorder, samples.where(~is_held_out))
        rows.validation += pack_rows(self.recorder, samples.where(is_held_out))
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
        Model(model.layout, model.vector, model.link, model.scale, about=about).save(self.run.path / "model.json")


def fitter_for(settings: Settings) -> Fitter:
    recipe = settings.recipe
    return Fitter(
        prior=settings.start,
        penalty=recipe.penalty,
        smoothing=recipe.smoothing,
        freeze=settings.freeze,
        estimator=settings.estimator,
        tol=_FIT_TOLERANCE,
        max_iter=_INCREMENTAL_FIT_STEPS if recipe.incremental else _FIT_STEPS,
        incremental=recipe.incremental,
    )
