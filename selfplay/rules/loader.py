"""Finds a game: a built-in one, one that another package adds through an entry point, or one in a user's file."""

import copyreg
import dataclasses
import functools
import importlib
import importlib.metadata
import os
import pkgutil
import re
from types import ModuleType
from typing import Protocol, TypeVar, cast

from selfplay.rules.contract import Game, part_of
from selfplay.rules.definition import Definition
from selfplay.rules.game_file import game_from_file, game_from_module
from selfplay.rules.parameters import Parameters, name_with, read_parameters
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import PathText
from selfplay.storage.sources import Source, named_source

T = TypeVar("T")
_BUILT_IN = "selfplay.games"  # the package of the built-in games, and the group of other packages' entry points


class _Family(Protocol):
    """A package's module `family`, which makes games on demand."""

    def game_named(self, name: str, parameters: Parameters) -> Game:
        """For a name in the package's FAMILY."""

    def game_in_file(self, path: str, name: str, parameters: Parameters) -> Game:
        """For a file with one of the suffixes in the package's FILES."""

    def game_from(self, definition: Definition) -> Game:
        """Such a game again, from what a stored file holds."""


@functools.cache
def _packages() -> list[ModuleType]:
    found = pkgutil.iter_modules(importlib.import_module(_BUILT_IN).__path__, f"{_BUILT_IN}.")
    return [importlib.import_module(package.name) for package in found]


@functools.cache
def built_in_games() -> dict[str, str]:
    """The module of each, by name. It is not imported until its game is asked for."""
    return {name: f"{package.__name__}.{module}" for package in _packages() for name, module in package.GAMES.items()}


def _families(listed: str) -> dict[str, str]:
    return {key: f"{package.__name__}.family" for package in _packages() for key in getattr(package, listed, ())}


def _entry_points() -> dict[str, importlib.metadata.EntryPoint]:
    return {entry.name.lower(): entry for entry in importlib.metadata.entry_points(group=_BUILT_IN)}


def _split(text: str) -> tuple[str, str, str]:
    """A name or a path, the game's name in that file if it holds several, and the parameters."""
    suffixes = "|".join(map(re.escape, (".py", *_families("FILES"))))
    file = re.match(rf".*?({suffixes})(?=:|$)", text, re.IGNORECASE | re.DOTALL)
    place = file[0] if file else text.partition(":")[0]
    rest = text[len(place) + 1 :]
    section, _, parameters = rest.partition(":") if file and file[1].lower() != ".py" else ("", "", rest)
    return place, section, parameters


def names_a_file(text: str) -> bool:
    """Whether a game's name is that of a file, with or without parameters."""
    return _split(text)[0].lower().endswith((".py", *_families("FILES")))


def names_a_game(text: str) -> bool:
    """Whether `load_game` would know where to look."""
    name = _split(text)[0].lower()
    return names_a_file(text) or name in built_in_games() or name in _families("FAMILY") or name in _entry_points()


def load_game(name: PathText | Source | Definition | Game) -> Game:
    """A game by its name, a .py file or `FILE.ini:NAME`, any of which may be followed by `:name=value,...`."""
    if isinstance(name, Game):
        return name
    if isinstance(name, Source):
        return game_from_file(name)
    if isinstance(name, Definition):
        return _reader_of(name.file).game_from(name)
    place, section, given = _split(os.fspath(name))
    parameters = read_parameters(given)
    if place.lower().endswith(".py"):
        return game_from_file(dataclasses.replace(named_source(place), parameters=parameters))
    if not names_a_file(place):
        return _named(place, parameters)
    return _reader_of(place).game_in_file(place, section, parameters)


def _reader_of(file: str) -> _Family:
    for suffix, module in _families("FILES").items():
        if file.lower().endswith(suffix):
            return cast(_Family, importlib.import_module(module))
    raise SelfplayError(f"no game is read from a file such as {quoted(file)}")


def _named(text: str, parameters: Parameters) -> Game:
    name = text.lower()
    module = built_in_games().get(name)
    if name in _families("FAMILY") and (parameters or not module):
        return cast(_Family, importlib.import_module(_families("FAMILY")[name])).game_named(name, parameters)
    if not module and name not in _entry_points():
        known = dict.fromkeys([*built_in_games(), *_families("FAMILY"), *_entry_points()])
        files = " or ".join(["a .py file", *(f"FILE{suffix}:NAME" for suffix in _families("FILES"))])
        raise SelfplayError(f"unknown game {quoted(text)}; choose from {', '.join(known)}, or give {files}")
    if parameters:
        raise SelfplayError(f"{name} has no parameters")
    if module:
        return cast(Game, importlib.import_module(module).GAME)
    return game_from_module(_entry_points()[name].module, name)


def family_part(game: Game, name: str, default: T) -> T:
    """As `Game.part`, but from the package that makes the game's variants, if that is another than its own."""
    family = _families("FAMILY").get(game.name)
    return part_of(family.rpartition(".")[0], name, default) if family and not game.source else game.part(name, default)


def name_to_load(game: Game) -> str:
    """What a user would type for the game."""
    if game.definition:
        return f"{game.definition.path or game.definition.file}:{game.definition.name}"
    return name_with(game.source.path, game.source.parameters) if game.source else game.name


# A game is sent to another process by its name or its file's text, and loaded again there.
copyreg.pickle(Game, lambda game: (load_game, (game.source or game.definition or game.name,)))
