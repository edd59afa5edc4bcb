"""Chooses a game's renderer. The report, the page for play and the notebook all draw through it."""

from selfplay.drawing.diagrams import DiagramsRenderer
from selfplay.drawing.grid import GridRenderer
from selfplay.drawing.renderer import Renderer
from selfplay.rules.contract import Game


def renderer_of(game: Game, seat: int | None = None) -> Renderer:
    """The renderer that shows the game from a seat's side of the table or, with no seat, as a book would."""
    generic = DiagramsRenderer if game.display.diagrams else GridRenderer if game.grid and game.cells else Renderer
    return game.part("renderer.RENDERER", generic)(game, seat)
