"""A run's folder. docs/runs.md describes its files."""

import functools
import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from selfplay.arena.records import PlayedGames
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model, resolve_reference
from selfplay.rules.contract import Game, Recipe
from selfplay.rules.loader import load_game
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import PathText, read_json, write_file
from selfplay.storage.limits import MAX_GAMES
from selfplay.training.batch_file import checked_body, read_batch, write_batch

FORMAT = "selfplay-run"
VERSION = 1
RECORD = "run.json"

_Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
_Real = Annotated[float, msgspec.Meta(gt=-1e30, lt=1e30)]


@dataclass(frozen=True, kw_only=True)
class Generation:
    """What one round of self-play and fitting did."""

    number: int
    batches: int
    games: int
    positions: _Count
    nodes: _Count
    draws: _Count
    seconds: _Real  # of self-play and fitting
    fit_seconds: _Real
    training_loss: _Real | None
    validation_loss: _Real | None
    piece_values: dict[str, _Real] = field(default_factory=dict)
    # Its rating against the baseline, by a match with that or with an earlier generation.
    elo: _Real
    elo_error: _Real
    opponent: int  # a generation; 0 for the baseline
    score: _Real
    match_games: _Count
    match_seconds: _Real


@dataclass
class RunFolder:
    path: Path
    settings: dict[str, Any]
    command: str  # that reproduces the run, less its budget
    baseline: str  # the model that Elo is measured from
    defaults: dict[str, Any]  # the game's Recipe when the run began
    generations: list[Generation]

    @classmethod
    def open(cls, path: PathText) -> "RunFolder":
        file = Path(path) if Path(path).name == RECORD else Path(path, RECORD)
        if not os.path.isfile(file):  # noqa: PTH113 (unlike Path's, it never raises on a strange name)
            raise SelfplayError(f"this is not a run's folder: it has no {RECORD}", path)
        document = read_json(file)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise SelfplayError(f'not a run: it must be a JSON object with "format": "{FORMAT}"', file)
        if document.get("version") != VERSION:
            raise SelfplayError(
                f"the run has format version {quoted(document.get('version'))}, and this selfplay reads {VERSION}", file
            )
        try:
            run = msgspec.convert(document | {"path": file.parent}, cls)
            _check_order(run.generations)
        except (msgspec.ValidationError, ValueError) as error:
            raise SelfplayError(f"the run's record is damaged: {error}", file) from None
        return run

    def save(self) -> None:
        document = {"format": FORMAT, "version": VERSION, "command": self.command, "baseline": self.baseline}
        document |= {"settings": self.settings, "defaults": self.defaults}
        document |= {"generations": [vars(generation) for generation in self.generations]}
        write_file(self.path / RECORD, json.dumps(document, indent=1, allow_nan=False) + "\n")

    @functools.cached_property
    def game(self) -> Game:
        return load_game(resolve_reference(self.settings.get("game"), self.path / RECORD))

    def default_recipe(self, game: Game) -> Recipe:
        """The game's, as it was when the run began, so that a release with other defaults still resumes the run."""
        if self.settings.get("game") != game.name:  # A user's game is fixed by its hash.
            return game.recipe
        try:
            recipe = msgspec.convert(vars(game.recipe) | self.defaults, Recipe)
            for name, value in vars(recipe).items():
                if isinstance(value, int | float) and not 0 <= value < 1e12:
                    raise ValueError(f"{name} is {quoted(value)}")
        except (msgspec.ValidationError, ValueError) as error:
            raise SelfplayError(f"the run's record is damaged: {error}", self.path / RECORD) from None
        return recipe

    def model_path(self, generation: int) -> Path:
        return self.path / "generations" / f"{generation:04}" / "model.json"

    def model_of(self, generation: int) -> Model:
        """Generation 0 is where the run started."""
        if not 0 <= generation <= len(self.generations):
            raise SelfplayError(f"the run has generations 0 to {len(self.generations)}, not {generation}", self.path)
        return load_model(self.model_path(generation))

    def batch_path(self, generation: int, index: int) -> Path:
        return self.model_path(generation).with_name(f"{index:05}.games")

    @functools.cached_property
    def _digest(self) -> str:
        return hashlib.sha256(json.dumps(self.settings, sort_keys=True).encode()).hexdigest()

    def _place(self, generation: int, index: int) -> tuple[Path, str]:
        return self.batch_path(generation, index), f"{self._digest} {generation} {index}"

    def write_batch(self, generation: int, index: int, played: PlayedGames) -> None:
        write_batch(*self._place(generation, index), self.game, played)

    def read_batch(self, generation: int, index: int) -> PlayedGames:
        return read_batch(*self._place(generation, index), self.game)

    def check_batch(self, generation: int, index: int) -> None:
        """Raises if it is missing, or fails its checksum."""
        checked_body(*self._place(generation, index))

    def batches_of(self, generation: int) -> Iterator[PlayedGames]:
        return (self.read_batch(generation, index) for index in range(self.generations[generation - 1].batches))


def _check_order(generations: list[Generation]) -> None:
    for number, one in enumerate(generations, 1):
        if one.number != number or not 0 <= one.opponent < number:
            raise ValueError(f"generation {number} is out of order")
        if not 1 <= one.batches <= one.games <= MAX_GAMES:
            raise ValueError(f"generation {number} cannot have {one.games} games in {one.batches} batches")
