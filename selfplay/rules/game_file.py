"""A game in a user's file or another package's module: one `Game(...)`, and any feature functions that come with it."""

import dataclasses
import functools
import importlib
import numbers
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from selfplay.rules.board_game import PATTERNS, with_board_defaults
from selfplay.rules.contract import DeclaredFeatures, Game
from selfplay.rules.parameters import name_with
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.sources import Source


@functools.cache
def game_from_file(source: Source) -> Game:
    vocabulary = importlib.import_module(Game.vocabulary)
    defined = vars(source.run({name: getattr(vocabulary, name) for name in vocabulary.__all__}))
    game = _completed(defined, source.path)
    return dataclasses.replace(
        game, name=name_with(game.name or Path(source.name).stem, source.parameters), source=source
    )


@functools.cache
def game_from_module(module: str, name: str) -> Game:
    """For an entry point. The game takes its name, by which stored models find it again."""
    try:
        defined = vars(importlib.import_module(module))
    except ImportError as error:
        raise SelfplayError(f"the game {name} is installed, but cannot be imported: {error}") from None
    return dataclasses.replace(_completed(defined, defined["__file__"]), name=name)


def _completed(defined: dict[str, Any], path: str) -> Game:
    """The one game among a module's names, with its defaults and its feature groups."""
    games = {value for value in defined.values() if isinstance(value, Game)}
    if len(games) != 1:
        cause = f"a game's file must make one game, as in GAME = Game(...), and this makes {len(games)}"
        raise SelfplayError(cause, path)
    try:
        game = with_board_defaults(_with_guards(games.pop(), path))
    except SelfplayError as error:
        raise SelfplayError(error.cause, path) from None
    own = {name.lower(): value for name, value in defined.items() if isinstance(value, DeclaredFeatures)}
    everything = tuple(dict.fromkeys([PATTERNS, *own] if game.piece else own))
    recipe = dataclasses.replace(game.recipe, features=game.recipe.features or everything)
    return dataclasses.replace(game, own_features=own, recipe=recipe)


def _with_guards(game: Game, path: str) -> Game:
    """The functions that run as plain Python report their errors as compiled ones do, and give nothing unchecked."""
    size = game.grid.size if game.grid else 0
    text = ("text", lambda given: isinstance(given, str))
    results: dict[str, tuple[str, Callable[[Any], bool]]] = {
        "move_text": text,
        "write_position": text,
        "draw": text,
        "read_move": ("a move or None", lambda given: given is None or isinstance(given, numbers.Integral)),
        "read_position": (f"a {game.state.__name__}", lambda given: isinstance(given, game.state)),
        "cells": ("a list with a text for each cell of the grid", lambda given: _are_texts(given, size)),
    }
    given = {name: getattr(game, name) for name in results if getattr(game, name) is not getattr(Game, name)}
    guarded: dict[str, Any] = {name: _guarded(name, given[name], *results[name], path) for name in given}
    return dataclasses.replace(game, **guarded)


def _are_texts(given: Any, count: int) -> bool:
    return isinstance(given, Sequence) and len(given) == count and all(isinstance(item, str) for item in given)


def _guarded(
    name: str, function: Callable[..., Any], wanted: str, is_right: Callable[[Any], bool], path: str
) -> Callable[..., Any]:
    def guarded(*arguments: Any) -> Any:
        try:
            result = function(*arguments)
        except SelfplayError:
            raise
        except Exception as error:
            lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == path]
            raise SelfplayError(f"{type(error).__name__}: {error}", path, lines[-1] if lines else None) from None
        if not is_right(result):
            raise SelfplayError(f"{name} must give {wanted}, not {quoted(result)}", path)
        return result

    return guarded
