"""Kuhn poker's entry in the game contract."""

import dataclasses

from selfplay.games.poker import hand, leduc, notation
from selfplay.rules.contract import Game

GAME: Game = dataclasses.replace(
    leduc.GAME,
    name="kuhn",
    max_payoff=2,
    start=hand.start_kuhn,
    read_position=lambda text: notation.read_position(GAME, text),
)
