"""Bridge with every hand face up: double dummy."""

import dataclasses

from selfplay.games.bridge import game, pbn
from selfplay.rules.contract import Game

GAME: Game = dataclasses.replace(
    game.GAME,
    name="bridge-open",
    variant_of="bridge",
    observe=None,
    sample=None,
    read_position=lambda text: pbn.read_position(GAME, text),
    recipe=dataclasses.replace(game.GAME.recipe, depth=5, face_up=False, most_games=4000),
)
