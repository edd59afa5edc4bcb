"""Oh Hell with every hand face up."""

import dataclasses

from selfplay.games.oh_hell import game, notation
from selfplay.rules.contract import Game

GAME: Game = dataclasses.replace(
    game.GAME,
    name="oh-hell-open",
    variant_of="oh-hell",
    observe=None,
    sample=None,
    read_position=lambda text: notation.read_position(GAME, text),
    recipe=dataclasses.replace(game.GAME.recipe, most_games=10_000, lambda_=0.7),
)
