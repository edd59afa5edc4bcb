"""Whom a person can play against: one model, or any generation of a run."""

import os
from pathlib import Path

from selfplay.drawing.pages import signed
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.storage.errors import SelfplayError
from selfplay.training.run import RunFolder


class Opponents:
    def __init__(self, name: str) -> None:
        self.name = name
        self._latest = load_model(name)
        self.game = self._latest.game
        is_run = os.path.isfile(Path(name, "run.json"))  # noqa: PTH113 (unlike Path's, it never raises on a strange name)
        self._run = RunFolder.open(name) if is_run else None

    def model(self, generation: int | None) -> Model:
        """By default the latest."""
        if generation is None:
            return self._latest
        if self._run is None:
            raise SelfplayError("only a run's folder has generations to choose from", self.name)
        return self._run.model_of(generation)

    def generations(self) -> list[tuple[int, str]]:
        """Each one's number and description, the latest first."""
        if self._run is None:
            return []
        rated = [(one.number, f"{one.number}: Elo {signed(one.elo, 100)}") for one in reversed(self._run.generations)]
        return [*rated, (0, "0: before any learning")]
