"""The planner of self-play, as checks/group_check.py calls it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from selfplay.arena.openings import Book
from selfplay.evaluation.model import Model
from selfplay.regression.rows import Samples
from selfplay.training.self_play import SelfPlay
from selfplay.workers.pool import Workers


@dataclass(frozen=True)
class QuickGames:
    book: Book
    seed: int

    def samples(self, models: Sequence[Model], numbers: range, workers: Workers) -> Iterator[Samples]:
        return SelfPlay.quick(models[0].game, self.book, self.seed).samples(models, numbers, workers)
