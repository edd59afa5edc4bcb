"""Checking a user's file, whether it holds features or a game."""

import ast
import re

from selfplay.checks.group_check import GroupReport, check_group
from selfplay.evaluation.groups import load_group
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import bundled_models, load_model
from selfplay.rules.contract import Game
from selfplay.rules.loader import built_in_games, load_game
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, read_text
from selfplay.training.rating import baseline_for
from selfplay.workers.pool import Workers

_VOCABULARY = re.compile(r"^\s*(?:from|import)\s+selfplay\.vocabulary\.(\w+)", re.MULTILINE)


def holds_game(path: PathText) -> bool:
    """Whether the file makes a `Game(...)`."""
    try:
        calls = [node.func for node in ast.walk(ast.parse(read_text(path))) if isinstance(node, ast.Call)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False  # Loading it says what is wrong.
    return any("Game" in (getattr(call, "id", None), getattr(call, "attr", None)) for call in calls)


def check_features(path: PathText, game: PathText | None, base: PathText | None) -> tuple[Model, GroupReport]:
    """Also gives the model that they were measured with: `base`, or else the game's best bundled one."""
    model = load_model(base) if base else _best_model(load_game(game or _implied_game(path)))
    if game and load_game(game) is not model.game:
        raise SelfplayError(f"{model.name} is a model of {model.game.name}, not of {game}")
    try:
        group = load_group(model.game, path)
    except SelfplayError as error:
        if game or base or not re.search(r"not defined|unknown field", error.cause):
            raise
        hint = f" (it was checked as {model.game.name}; name another game with --game)"
        raise SelfplayError(error.cause + hint, error.path, error.line) from None
    return model, check_group(group, model, Workers.local())


def _implied_game(path: PathText) -> str:
    """The game whose vocabulary the file imports; else chess."""
    found = _VOCABULARY.search(read_text(path)) if str(path).lower().endswith(".py") else None
    name = found[1].replace("_", "-") if found else ""
    return name if name in built_in_games() else "chess"


def _best_model(game: Game) -> Model:
    learned = f"{game.name}/learned"
    return load_model(learned) if game.is_built_in and learned in bundled_models() else baseline_for(game)
