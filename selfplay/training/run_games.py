"""A run's games: stored as they finish, and played again from their seeds if they are damaged."""

import collections
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from selfplay.arena.batches import play_batch
from selfplay.arena.records import PlayedGames
from selfplay.evaluation.model import Model
from selfplay.storage.errors import SelfplayError
from selfplay.training.run import RunFolder
from selfplay.training.settings import Settings
from selfplay.workers.pool import Workers

_log = logging.getLogger("selfplay")


@dataclass(frozen=True)
class RunGames:
    run: RunFolder
    settings: Settings
    workers: Workers

    @contextmanager
    def batches(self, model: Model, generation: int, count: int) -> Iterator[Iterator[PlayedGames]]:
        """The generation's first `count` batches, in order. `model` plays those that are missing or damaged."""
        missing = [index for index in range(count) if not self._is_intact(generation, index, may_be_missing=True)]
        with self._playing(model, generation, missing) as fresh:
            yield (next(fresh) if at in missing else self.run.read_batch(generation, at) for at in range(count))

    def mend(self, model_of: Callable[[int], Model]) -> None:
        """Plays each damaged batch of the finished generations again, and each missing one in the window."""
        first_needed = len(self.run.generations) + 1 - self.settings.recipe.window
        for past in self.run.generations:
            indices = range(min(past.batches, self.settings.batches_in(past.number)))
            is_needed = past.number >= first_needed
            wanted = [index for index in indices if is_needed or self.run.batch_path(past.number, index).exists()]
            if damaged := [index for index in wanted if not self._is_intact(past.number, index)]:
                with self._playing(model_of(past.number - 1), past.number, damaged) as fresh:
                    collections.deque(fresh, maxlen=0)

    @contextmanager
    def _playing(self, model: Model, generation: int, indices: Sequence[int]) -> Iterator[Iterator[PlayedGames]]:
        def stored(index: int, played: PlayedGames) -> PlayedGames:
            self.run.write_batch(generation, index, played)
            return played

        with self.workers.map(play_batch, (self.settings.batch(model, generation, at) for at in indices)) as fresh:
            yield map(stored, indices, fresh)

    def _is_intact(self, generation: int, index: int, may_be_missing: bool = False) -> bool:
        """Warns if it is not."""
        try:
            self.run.check_batch(generation, index)
        except SelfplayError as error:
            if not may_be_missing or self.run.batch_path(generation, index).exists():
                _log.warning("%s; playing it again", error)
            return False
        return True
