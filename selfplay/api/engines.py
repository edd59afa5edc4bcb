"""Games, models and the engine."""

import os
from collections.abc import Iterable

from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.rules.contract import Game
from selfplay.rules.loader import load_game
from selfplay.rules.position import Position
from selfplay.search.engine import Engine
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.sources import named_source

__all__ = ["Engine", "Model", "Position", "SelfplayError", "game", "load"]


def game(name: PathText) -> Game:
    """A built-in game by name, or your own by the path of its .py file. `.position()` gives its start."""
    return load_game(name)


def load(model: PathText, *, trust: PathText | Iterable[PathText] = ()) -> Model:
    """A model from its file, from a run's folder, or by a bundled name such as `chess/learned`.

    A model that uses Python files of its own loads only if they are named in `trust`, or were trusted before.
    """
    for path in [trust] if isinstance(trust, str | os.PathLike) else trust:
        named_source(path)
    return load_model(model)
