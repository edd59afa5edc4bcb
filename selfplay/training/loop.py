"""What every kind of training shares: the budget, progress, and recording and rating each generation."""

import abc
import dataclasses
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass

from selfplay.arena.batches import warm_up
from selfplay.arena.players import Player, default_limit
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import read_model
from selfplay.storage.errors import SelfplayError
from selfplay.storage.limits import MAX_GENERATIONS, MAX_SECONDS, real_number, whole_number
from selfplay.training import rating
from selfplay.training.run import Generation, RunFolder, published
from selfplay.training.settings import Settings
from selfplay.workers.pool import Workers

_log = logging.getLogger("selfplay")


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


class TrainingLoop(abc.ABC):
    """Its constructor checks and compiles everything, so that a mistake leaves no folder behind."""

    run: RunFolder
    rating_share = rating.SHARE_OF_TIME

    def __init__(self, settings: Settings, workers: Workers, on_progress: Callable[[Progress], None]) -> None:
        self.settings = settings
        self.workers = workers
        self.on_progress = on_progress
        self.game = settings.start.game
        self._compile()

    @abc.abstractmethod
    def train(self, run: RunFolder, budget: Budget) -> None:
        """Goes on from wherever the run has got to."""

    @abc.abstractmethod
    def _model_of(self, number: int) -> Model:
        """A finished generation's. If its file is damaged or gone, it is made again."""

    @abc.abstractmethod
    def _record_unlisted_generations(self, budget: Budget) -> None:
        """Those that a damaged record has lost. Their figures are measured again, and their times estimated."""

    def _compile(self) -> None:
        """Before the clock starts."""
        models = self.settings.start, rating.baseline_for(self.game)
        limits = self.settings.limit_in(1), default_limit(self.game)
        players = [Player("", limit, model) for model in models for limit in limits]
        warm_up(self.game, [*players, dataclasses.replace(players[0], sees_all=self.settings.recipe.face_up)])

    def _begin(self, run: RunFolder, budget: Budget) -> None:
        self.run = run
        if not run.generations:
            self.settings.start.save(run.model_path(0))
        if run.is_salvaged:
            self._record_unlisted_generations(budget)
        run.save()  # in case it was damaged
        if run.generations and self._has_more(budget):
            _log.info("Resuming the run in %s after generation %d", run.path, len(run.generations))
        elif run.generations:
            _log.info("The run in %s has used this budget; a larger one extends it", run.path)

    def _unlisted_seconds(self) -> float:
        """The time of the generations that a damaged record has lost."""
        total = published(self.run.path).get("seconds")
        return max(total - self._seconds, 0) if isinstance(total, float) and total < 1e12 else 0.0

    def _add_rated(self, generation: Generation, model: Model, budget: Budget) -> None:
        self.run.generations.append(generation)
        rater = rating.Rater(self.run, self._model_of, self.settings.seed, self.workers, self.rating_share)
        rater.rate_latest(model, is_last=not self._has_more(budget), is_timed=math.isfinite(budget.seconds))
        self.run.save()

    def _report_batch(self, budget: Budget, batches: int, games: int, elapsed: float) -> bool:
        """Reports on the generation in progress, and says whether there is time for another batch."""
        number = len(self.run.generations) + 1
        self.on_progress(self._progress(budget, number, games, elapsed, batches / self.settings.batches_in(number)))
        return self._seconds + elapsed + elapsed / batches + self._seconds_to_fit < budget.seconds

    def _announce(self, model: Model, budget: Budget) -> None:
        """Publishes and reports the generation that has just been recorded."""
        self._publish(model)
        latest = self.run.generations[-1]
        self.on_progress(dataclasses.replace(self._progress(budget, latest.number, 0, 0, 0), finished=latest))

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

    def _stored_model(self, number: int) -> Model | None:
        try:
            return read_model(self.run.model_path(number), str(self.run.model_path(number)))
        except SelfplayError as error:
            _log.warning("%s; making generation %d's model again", error, number)
        if number > 0:
            return None
        self.settings.start.save(self.run.model_path(0))
        return self.settings.start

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
