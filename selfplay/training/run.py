"""A run's folder. docs/runs.md describes its files."""

import functools
import hashlib
import json
import logging
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from selfplay.arena.records import PlayedGames
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import read_model, reference_to, stored_game
from selfplay.evaluation.strategy import PROPORTIONAL
from selfplay.rules.contract import Game, Recipe
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import PathText, read_json, read_text, write_file
from selfplay.storage.limits import MAX_GAMES
from selfplay.training.batch_file import checked_body, read_batch, write_batch

_log = logging.getLogger("selfplay")

FORMAT = "selfplay-run"
VERSION = 1
RECORD = "run.json"
_SPARE_RECORD = "generations/record.json"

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
    exploitability: _Real | None = None  # of a mixed strategy, in a game that is small enough
    # Its rating, from all the run's matches together; see curve.py.
    elo: _Real = 0.0
    elo_error: _Real = 0.0
    # Its own match, which has no games if there was no time for one.
    opponent: int = 0  # a generation; 0 for the baseline
    score: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.5
    match_games: _Count = 0
    match_seconds: _Real = 0.0
    match_limit: dict[str, _Count] = field(default_factory=dict)  # such as {"nodes": 2000}
    effective_games: Annotated[float, msgspec.Meta(ge=0, lt=1e30)] = 0.0  # see MatchResult


class DamagedRecordError(SelfplayError):
    """A run's record cannot be read. Training with the run's own command makes it again."""


@dataclass
class RunFolder:
    path: Path
    settings: dict[str, Any]
    command: str  # that reproduces the run, less its budget
    baseline: str  # the model that Elo is measured from
    defaults: dict[str, Any]  # the game's Recipe when the run began
    generations: list[Generation]
    is_salvaged: bool = False  # from a damaged record, so the folder may hold more generations than are listed

    @classmethod
    def open(cls, path: PathText) -> "RunFolder":
        """If the record is damaged, this warns and reads its spare copy or, failing that, what is left of it."""
        folder = Path(path).parent if Path(path).name == RECORD else Path(path)
        if not is_run(folder):
            raise SelfplayError(f"this is not a run's folder: it has no {RECORD}", path)
        try:
            run = cls._read(folder, RECORD)
        except DamagedRecordError as error:
            return cls._recovered(folder, error)
        with suppress(SelfplayError):
            spare = cls._read(folder, _SPARE_RECORD)
            if spare.settings != run.settings and spare.owns_its_games():
                _log.warning("%s: its settings are not those of the run's games; using its copy", folder / RECORD)
                return spare
        return run

    @classmethod
    def _read(cls, folder: Path, name: str) -> "RunFolder":
        try:
            document = read_json(folder / name)
        except SelfplayError as error:
            raise DamagedRecordError(error.cause, error.path, error.line) from None
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise DamagedRecordError(f'not a run: it must be a JSON object with "format": "{FORMAT}"', folder / name)
        if (version := document.get("version")) != VERSION:
            kind = SelfplayError if isinstance(version, int) else DamagedRecordError
            raise kind(
                f"the run has format version {quoted(version)}, and this selfplay reads {VERSION}", folder / name
            )
        return cls._checked(document, folder / name, folder)

    @classmethod
    def _checked(cls, document: dict[str, Any], file: Path, folder: Path) -> "RunFolder":
        try:
            run = msgspec.convert(document | {"path": folder}, cls)
            _check_order(run.generations)
            _check_defaults(run.defaults)
        except (msgspec.ValidationError, ValueError) as error:
            raise DamagedRecordError(f"the run's record is damaged: {error}", file) from None
        return run

    @classmethod
    def _recovered(cls, folder: Path, error: DamagedRecordError) -> "RunFolder":
        with suppress(SelfplayError):
            run = cls._read(folder, _SPARE_RECORD)
            _log.warning("%s; using its copy", error)
            return run
        command = published(folder).get("command")
        advice = f"; the run's own command makes it again: {command} --out {shlex.quote(str(folder))}" * bool(command)
        with suppress(SelfplayError):
            run = cls._checked(_readable_part(read_text(folder / RECORD)), folder / RECORD, folder)
            if run.owns_its_games():
                _log.warning("%s; only %d generations' figures are left in it%s", error, len(run.generations), advice)
                return run
        raise DamagedRecordError(error.cause + advice, error.path, error.line)

    def save(self) -> None:
        document = {"format": FORMAT, "version": VERSION, "command": self.command, "baseline": self.baseline}
        document |= {"settings": self.settings, "defaults": self.defaults}
        document |= {"generations": [vars(generation) for generation in self.generations]}
        for name in (RECORD, _SPARE_RECORD):
            write_file(self.path / name, json.dumps(document, indent=1, allow_nan=False) + "\n")

    def stored_batches(self) -> Iterator[tuple[int, int]]:
        """The generation and index of each batch on the disk."""
        files = sorted(self.path.glob("generations/*/*.games"))
        return ((int(file.parent.name), int(file.stem)) for file in files if (file.parent.name + file.stem).isdecimal())

    def owns_its_games(self) -> bool:
        """Whether some stored batch was played with these settings, as its checksum shows."""
        for generation, index in self.stored_batches():
            with suppress(SelfplayError):
                self.check_batch(generation, index)
                return True
        return False

    @functools.cached_property
    def game(self) -> Game:
        return stored_game(self.settings.get("game"), self.path / RECORD)

    def default_recipe(self, game: Game) -> Recipe:
        """The game's, as it was when the run began, so that a release with other defaults still resumes the run."""
        if self.settings.get("game") != reference_to(game) or game.source:  # A file's hash fixes its recipe.
            return game.recipe
        return msgspec.convert(vars(game.recipe) | self.defaults, Recipe)

    def model_path(self, generation: int) -> Path:
        return self.path / "generations" / f"{generation:04}" / "model.json"

    def model_of(self, generation: int) -> Model:
        """Generation 0 is where the run started."""
        if not 0 <= generation <= len(self.generations):
            raise SelfplayError(f"the run has generations 0 to {len(self.generations)}, not {generation}", self.path)
        return read_model(self.model_path(generation), str(self.model_path(generation)))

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

    def adopt_batch(self, generation: int, index: int) -> None:
        """Gives a batch a checksum for these settings, if it can be read at all."""
        with suppress(SelfplayError):
            self.write_batch(generation, index, read_batch(self.batch_path(generation, index), None, self.game))

    def check_batch(self, generation: int, index: int) -> None:
        """Raises if it is missing, or fails its checksum."""
        checked_body(*self._place(generation, index))

    @property
    def keeps_games(self) -> bool:
        return self.settings.get("link") != PROPORTIONAL

    def batches_of(self, generation: int) -> Iterator[PlayedGames]:
        if not self.keeps_games:
            raise SelfplayError("this run learns a mixed strategy from regrets, and keeps no games", self.path)
        return (self.read_batch(generation, index) for index in range(self.generations[generation - 1].batches))


def is_run(folder: Path) -> bool:
    """Even one that has lost its record."""
    return any(os.path.lexists(folder / name) for name in (RECORD, _SPARE_RECORD, "generations/0000/model.json"))


def published(folder: Path) -> dict[str, Any]:
    """What a run's latest model says of how it was made; nothing if it cannot be read."""
    with suppress(SelfplayError, KeyError, TypeError, ValueError):
        return dict(read_json(folder / "model.json")["about"])
    return {}


def _readable_part(text: str) -> dict[str, Any]:
    """The parts of a damaged record that are still whole, with the generations before the first that is not."""

    def values_after(pattern: str) -> Iterator[Any]:
        for found in re.finditer(pattern, text):
            with suppress(ValueError, RecursionError):
                yield json.JSONDecoder().raw_decode(text, found.end())[0]

    keys = ("command", "baseline", "settings", "defaults")
    document = {key: value for key in keys for value in values_after(rf'"{key}":\s*')}
    if isinstance(settings := document.get("settings"), dict):  # They hold every default that the weights depend on.
        groups = settings.get("features")
        built_in = [name for name in groups if isinstance(name, str)] if isinstance(groups, list) else []
        document.setdefault("defaults", settings | {"lambda_": settings.get("lambda"), "features": built_in})
    generations: list[Generation] = []
    with suppress(msgspec.ValidationError, ValueError):
        for entry in values_after(r'(?={\s*"number":)'):
            longer = [*generations, msgspec.convert(entry, Generation)]
            _check_order(longer)
            generations = longer
    return document | {"generations": [vars(one) for one in generations], "is_salvaged": True}


def _check_defaults(defaults: dict[str, Any]) -> None:
    for name, value in vars(msgspec.convert(defaults, Recipe)).items():
        if isinstance(value, int | float) and not 0 <= value < 1e12:
            raise ValueError(f"{name} is {quoted(value)}")


def _check_order(generations: list[Generation]) -> None:
    for number, one in enumerate(generations, 1):
        if one.number != number or not 0 <= one.opponent < number:
            raise ValueError(f"generation {number} is out of order")
        if not set(one.match_limit) <= {"depth", "nodes", "soft_nodes"} or 0 in one.match_limit.values():
            raise ValueError(f"generation {number} has an unknown limit")
        if not 1 <= one.batches <= one.games <= MAX_GAMES:
            raise ValueError(f"generation {number} cannot have {one.games} games in {one.batches} batches")
