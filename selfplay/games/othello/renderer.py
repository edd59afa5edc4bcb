"""Discs on green baize."""

from markupsafe import Markup

from selfplay.drawing.grid import StonesRenderer, ruling
from selfplay.drawing.renderer import Path
from selfplay.rules.position import Position


class OthelloRenderer(StonesRenderer):
    offer_colour = "#d8f5df"

    def summary(self, position: Position) -> str:
        cells = self.cells(position, ())
        black, white, empty = map(cells.count, ("X", "O", ""))
        is_won = position.result is not None and black != white
        return f"Discs: Black {black}, White {white}." + f" Empty squares go to the winner: {empty}." * (
            is_won and empty > 0
        )

    def refusal(self, position: Position, path: Path) -> str:
        if path == ("pass",):
            return "you may pass only when you have no move"
        flips_none = "a disc must flip at least one of the other colour" * (path[-1] in self.grid.names)
        return super().refusal(position, path) or flips_none

    def without(self, position: Position, place: str) -> Position | None:
        text = str(position)
        cell = self.grid.cell(place)
        return None if text[cell] == "-" else self.game.position(f"{text[:cell]}-{text[cell + 1 :]}")

    def surface(self) -> Markup:
        return self.area.inset(-4).rect("#1c4732", rx=6) + self.area.rect("#2f8a5b") + ruling(self.area, "#1c4732", 3)


RENDERER = OthelloRenderer
