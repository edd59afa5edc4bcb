"""Whom a person can play against: one model, or any generation of a run."""

import os
from contextlib import suppress
from pathlib import Path

from selfplay.drawing.pages import signed
from selfplay.drawing.ratings import rating_in_words
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.storage.errors import SelfplayError
from selfplay.training.run import RunFolder


class Opponents:
    def __init__(self, name: str) -> None:
        self.name = name
        self._model = load_model(name)
        self.game = self._model.game
        is_run = os.path.isfile(Path(name, "run.json"))  # noqa: PTH113 (unlike Path's, it never raises on a strange name)
        self._run = RunFolder.open(name) if is_run else None

    def run(self) -> RunFolder | None:
        """The run as it is now, since it may still be training; None if the opponent is one model."""
        if self._run:
            with suppress(SelfplayError):  # If its folder has gone, the games that are open can go on.
                self._run = RunFolder.open(self.name)
        return self._run

    def latest(self) -> int | None:
        run = self.run()
        return len(run.generations) if run else None

    def model(self, generation: int | None) -> Model:
        """A generation's model, by default the latest."""
        if run := self.run():
            return run.model_of(len(run.generations) if generation is None else generation)
        if generation is not None:
            raise SelfplayError("only a run's folder has generations to choose from", self.name)
        return self._model

    def generations(self) -> dict[str, object]:
        """The Generation menu: its entries, the latest first, and what their Elo means."""
        run = self.run()
        if run is None:
            return {"generations": [], "rating": ""}
        rated = [
            (one.number, f"{one.number}: Elo {signed(one.elo, 100)} ± {one.elo_error:.0f}") for one in run.generations
        ]
        return {"generations": [*reversed(rated), (0, "0: before any learning")], "rating": rating_in_words(run)}
