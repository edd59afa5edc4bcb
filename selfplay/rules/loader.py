"""Finds a game: a built-in one, one that another package adds through an entry point, or one in a user's file."""

import copyreg
import functools
import importlib
import importlib.metadata
import os
import pkgutil

from selfplay.rules.contract import Game
from selfplay.rules.game_file import game_from_file, game_from_module
from selfplay.storage.errors import SelfplayError, unknown
from selfplay.storage.files import PathText
from selfplay.storage.sources import Source, named_source

_BUILT_IN = "selfplay.games"  # the package of the built-in games, and the group of other packages' entry points


@functools.cache
def built_in_games() -> dict[str, str]:
    """The module of each, by name. It is not imported until its game is asked for."""
    packages = pkgutil.iter_modules(importlib.import_module(_BUILT_IN).__path__, f"{_BUILT_IN}.")
    return {
        name: f"{package.name}.{module}"
        for package in packages
        for name, module in importlib.import_module(package.name).GAMES.items()
    }


def _entry_points() -> dict[str, importlib.metadata.EntryPoint]:
    return {entry.name.lower(): entry for entry in importlib.metadata.entry_points(group=_BUILT_IN)}


def names_a_game(text: str) -> bool:
    """Whether `load_game` would know where to look."""
    name = text.lower()
    return name.endswith(".py") or name in built_in_games() or name in _entry_points()


def load_game(name: PathText | Source | Game) -> Game:
    """A game by its name, or the game in a .py file."""
    if isinstance(name, Game):
        return name
    if isinstance(name, Source):
        return game_from_file(name)
    text = os.fspath(name)
    if text.lower().endswith(".py"):
        return game_from_file(named_source(text))
    if module := built_in_games().get(text.lower()):
        game: Game = importlib.import_module(module).GAME
        return game
    if entry := _entry_points().get(text.lower()):
        return game_from_module(entry.module, text.lower())
    raise SelfplayError(unknown("game", text, [*built_in_games(), *_entry_points()]) + ", or give a .py file")


# A game is sent to another process by its name or its file's text, and loaded again there.
copyreg.pickle(Game, lambda game: (load_game, (game.source or game.name,)))
