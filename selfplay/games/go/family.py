"""Go with parameters: `go:size=13,komi=6.5`."""

import importlib

from selfplay.games import go
from selfplay.games.go.notation import read_komi
from selfplay.rules.contract import Game
from selfplay.rules.parameters import Parameters, package_with
from selfplay.storage.errors import SelfplayError, quoted, unknown

_SIZES = {str(size): size for size in range(7, 20)}


def game_named(name: str, parameters: Parameters) -> Game:
    given = dict(parameters)
    if others := given.keys() - {"size", "komi"}:
        raise SelfplayError(unknown("parameter of go:", min(others), ("komi", "size")))
    width = _SIZES.get(given.get("size", str(go.WIDTH)))
    if width is None:
        raise SelfplayError(f"Go's size must be from 7 to 19, not {quoted(given['size'])}")
    komi = read_komi(given["komi"]) if "komi" in given else go.KOMI
    is_usual = (width, komi) == (go.WIDTH, go.KOMI)
    package = go.__name__ if is_usual else package_with(go.__name__, WIDTH=width, KOMI=komi)
    game: Game = importlib.import_module(f"{package}.game").GAME
    return game
