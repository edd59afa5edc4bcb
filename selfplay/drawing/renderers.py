"""Chooses a game's renderer. The report, the page for play and the notebook all draw through it."""

from selfplay.drawing.grid import GridRenderer
from selfplay.drawing.renderer import Renderer
from selfplay.rules.contract import Game


def renderer_of(game: Game, seat: int | None = None) -> Renderer:
    """From a seat's side of the table or, with none, as a diagram in a book would be."""
    generic = GridRenderer if game.grid and game.cells else Renderer
    return game.part("renderer.RENDERER", generic)(game, seat)
