"""Discs on green baize."""

from markupsafe import Markup

from selfplay.drawing.grid import StonesRenderer, ruling


class OthelloRenderer(StonesRenderer):
    offer_colour = "#d8f5df"

    def surface(self) -> Markup:
        return self.area.inset(-4).rect("#1c4732", rx=6) + self.area.rect("#2f8a5b") + ruling(self.area, "#1c4732", 3)


RENDERER = OthelloRenderer
