"""Checking a user's file, whether it holds features or a game."""

import ast
import os
import re

from selfplay.checks.group_check import GroupReport, check_group
from selfplay.checks.position_check import PositionReport, check_position
from selfplay.evaluation.groups import Group, built_in_groups, load_group, load_groups
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import bundled_models, load_model
from selfplay.rules.contract import Game
from selfplay.rules.loader import built_in_games, load_game, names_a_game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, read_text
from selfplay.storage.sources import named_source
from selfplay.training.rating import baseline_for
from selfplay.workers.pool import Workers

_VOCABULARY = re.compile(r"^\s*(?:from|import)\s+selfplay\.vocabulary\.(\w+)", re.MULTILINE)


def holds_game(path: PathText) -> bool:
    """Whether the file makes a `Game(...)`, or is named as only a game can be: with parameters, or not as Python."""
    if names_a_game(os.fspath(path)) and not os.fspath(path).lower().endswith(".py"):
        return True
    try:
        calls = [node.func for node in ast.walk(ast.parse(read_text(path))) if isinstance(node, ast.Call)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False  # Loading it says what is wrong.
    return any("Game" in (getattr(call, "id", None), getattr(call, "attr", None)) for call in calls)


def check_features(path: PathText, game: PathText | None, base: PathText | None) -> tuple[Model, GroupReport]:
    """Also gives the model that they were measured with: `base`, or else the game's best bundled one."""
    group, model = _loaded(path, game, base)
    model = model or _best_model(group.game)
    return model, check_group(group, model, Workers.local())


def check_in_position(
    path: PathText, game: PathText | None, base: PathText | None, text: str
) -> tuple[Position, PositionReport]:
    """What the features in a file, or those that come with the game in it, count in one position."""
    if holds_game(path):
        played = load_game(path)
        groups = load_groups(played, built_in_groups(played))
    else:
        groups = (_loaded(path, game, base)[0],)
        played = groups[0].game
    position = played.position(text or None)
    return position, check_position(groups, position)


def _loaded(path: PathText, game: PathText | None, base: PathText | None) -> tuple[Group, Model | None]:
    if str(path).lower().endswith(".py"):
        named_source(path)  # before the base, which may hold an older text of it
    played = load_game(game or _implied_game(path)) if game or not base else None
    model = load_model(base) if base else None
    if model:
        model = model.for_game(played or model.game)
        played = model.game
    assert played is not None
    try:
        return load_group(played, path), model
    except SelfplayError as error:
        if game or base or not re.search(r"not defined|unknown field", error.cause):
            raise
        hint = f" (it was checked as {played.name}; name another game with --game)"
        raise SelfplayError(error.cause + hint, error.path, error.line) from None


def _implied_game(path: PathText) -> str:
    """The game whose vocabulary the file imports; else chess."""
    found = _VOCABULARY.search(read_text(path)) if str(path).lower().endswith(".py") else None
    name = found[1].replace("_", "-") if found else ""
    return name if name in built_in_games() else "chess"


def _best_model(game: Game) -> Model:
    learned = f"{game.name}/learned"
    return load_model(learned) if game.is_built_in and learned in bundled_models() else baseline_for(game)
