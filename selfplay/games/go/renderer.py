"""Stones on the crossings of a wooden board."""

from markupsafe import Markup

from selfplay.drawing.grid import CELL, StonesRenderer, ruling
from selfplay.drawing.svg import joined

from .notation import GRID, star_points

_LINES = "#5b4423"
_STAR_POINTS = star_points() if GRID.width >= 15 else star_points()[:4] + star_points()[8:]


class GoRenderer(StonesRenderer):
    offer_colour = "#1b8a4c70"  # faint, since nearly every point is offered
    last_colour = "#d9281b"  # Yellow would be lost on the wood.

    def surface(self) -> Markup:
        stars = [box for name, box in self.places().items() if name in _STAR_POINTS and self.grid == self.game.grid]
        lines = ruling(self.area.inset(CELL / 2), _LINES, 2.5)
        return self.area.inset(-4).rect("#e5bf78", rx=8) + lines + joined(box.circle(7, _LINES) for box in stars)


RENDERER = GoRenderer
