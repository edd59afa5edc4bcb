"""The training loop for a mixed strategy. A batch is one iteration of regression CFR.

Its games are not stored. Each generation keeps the regressions' state instead, from which the next one follows.
"""

import dataclasses
import itertools
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from selfplay.evaluation.model import Model
from selfplay.evaluation.strategy import PROPORTIONAL, check_action_features
from selfplay.native.random import derive_seed
from selfplay.search.exploitability import exploitability, is_small_enough
from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError
from selfplay.training.loop import Budget, Progress, TrainingLoop
from selfplay.training.regret_sampling import RegretSampler
from selfplay.training.regrets import RegretState
from selfplay.training.run import Generation, RunFolder
from selfplay.training.settings import REGRET, Settings
from selfplay.workers.pool import Workers

_log = logging.getLogger("selfplay")

_GAMES_AN_ITERATION = 1000


@dataclass(frozen=True, kw_only=True)
class RegretSettings(Settings):
    target: str = REGRET

    def __post_init__(self) -> None:
        super().__post_init__()
        check_action_features(self.start.layout)

    def batch_size(self, generation: int) -> int:
        """A small generation still lets each seat explore."""
        return min(_GAMES_AN_ITERATION, max(self.games_in(generation) // self.start.game.players, 1))


@dataclass
class _Counts:
    batches: int = 0
    games: int = 0
    positions: int = 0
    nodes: int = 0


class RegretTrainer(TrainingLoop):
    def __init__(self, settings: Settings, workers: Workers, on_progress: Callable[[Progress], None]) -> None:
        super().__init__(settings, workers, on_progress)
        self._layout = settings.start.layout
        self._sampler = RegretSampler(self._layout)
        self._iterate(RegretState.empty(self._layout.column_count), 1, _Counts())  # A faulty feature fails here.
        self._is_small = is_small_enough(self.game)

    def train(self, run: RunFolder, budget: Budget) -> None:
        self._begin(run, budget)
        self._publish(self._model_of(len(run.generations)))
        state = self._state_after(len(run.generations))
        while self._has_more(budget):
            number = len(run.generations) + 1
            started = time.perf_counter()
            counts = self._play(state, number, budget, started)
            model = self._store(state, number)
            self._record(model, budget, counts, time.perf_counter() - started)
            self._announce(model, budget)

    def _play(self, state: RegretState, number: int, budget: Budget, started: float) -> _Counts:
        counts = _Counts()
        while counts.batches < self.settings.batches_in(number):
            self._iterate(state, number, counts)
            if not self._report_batch(budget, counts.batches, counts.games, time.perf_counter() - started):
                break
        return counts

    def _iterate(self, state: RegretState, number: int, counts: _Counts) -> None:
        """The seats take turns to explore."""
        sampler = self._sampler
        state.iterations += 1
        current = Model(self._layout, state.regrets.weights, PROPORTIONAL)
        explorer = state.iterations % self.game.players
        seed = derive_seed(self.settings.seed, state.iterations)
        counts.games += sampler.play(current, self.settings.batch_size(number), explorer, seed)
        counts.batches += 1
        counts.positions += len(sampler.regrets.ends)
        counts.nodes += sampler.nodes
        state.regrets.add(self._layout, sampler.regrets, state.iterations)
        state.average.add(self._layout, sampler.strategy, state.iterations)
        state.regrets.solve()

    def _store(self, state: RegretState, number: int) -> Model:
        model = Model(self._layout, state.average.solve(), PROPORTIONAL)
        state.save(self._state_path(number))
        model.save(self.run.model_path(number))
        return model

    def _record(self, model: Model, budget: Budget, counts: _Counts, seconds: float) -> None:
        generation = Generation(
            number=len(self.run.generations) + 1,
            **dataclasses.asdict(counts),
            draws=0,
            seconds=seconds,
            fit_seconds=0.0,
            training_loss=None,
            validation_loss=None,
            exploitability=exploitability(model, Limit()).exploitability if self._is_small else None,
        )
        self._add_rated(generation, model, budget)

    def _record_unlisted_generations(self, budget: Budget) -> None:
        """Their states say how many iterations they had."""
        done = len(self.run.generations)
        states = [self._state_after(done)]
        while self._state_path(done + len(states)).exists() and (state := self._stored_state(done + len(states))):
            states.append(state)
        seconds = self._unlisted_seconds() / max(states[-1].iterations - states[0].iterations, 1)
        for number, (before, after) in enumerate(itertools.pairwise(states), done + 1):
            batches = after.iterations - before.iterations
            counts = _Counts(batches, batches * self.settings.batch_size(number))
            self._record(self._store(after, number), budget, counts, batches * seconds)

    def _model_of(self, number: int) -> Model:
        return self._stored_model(number) or self._store(self._state_after(number), number)

    def _state_path(self, number: int) -> Path:
        return self.run.model_path(number).with_name("regrets.npz")

    def _stored_state(self, number: int) -> RegretState | None:
        if number == 0:
            return RegretState.empty(self._layout.column_count)
        try:
            return RegretState.load(self._state_path(number), self._layout.column_count)
        except SelfplayError as error:
            _log.warning("%s; playing generation %d again", error, number)
            return None

    def _state_after(self, number: int) -> RegretState:
        """If its file is damaged or gone, the seed gives it again."""
        first = number
        while (state := self._stored_state(first)) is None:
            first -= 1
        for past in self.run.generations[first:number]:
            for _ in range(past.batches):
                self._iterate(state, past.number, _Counts())
            self._store(state, past.number)
        return state
