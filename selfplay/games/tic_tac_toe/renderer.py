"""Noughts and crosses on paper."""

from markupsafe import Markup

from selfplay.drawing.grid import GridRenderer, ruling
from selfplay.drawing.svg import Box, tag
from selfplay.games.tic_tac_toe.game import Board
from selfplay.rules.position import Position


class TicTacToeRenderer(GridRenderer):
    offer_colour = "#bfdcca"

    def without(self, position: Position, place: str) -> Position | None:
        assert isinstance(position.state, Board)
        marks = [int(cells) & ~(1 << self.grid.cell(place)) for cells in position.state.marks]
        return Position(self.game, Board(marks=marks)) if marks != list(position.state.marks) else None

    def surface(self) -> Markup:
        return self.area.rect("#fbf8f1", rx=8) + ruling(self.area, "#57534a", 3, edges=False)

    def piece(self, mark: str, box: Box) -> Markup:
        if mark.upper() != "X":
            return box.circle(26, "none", stroke="#2f7fd1", stroke_width=9)
        outline = f"M{box.x + 26:g} {box.y + 26:g}l48 48m0-48l-48 48"
        return tag("path", d=outline, stroke="#d9483b", stroke_width=9, stroke_linecap="round")


RENDERER = TicTacToeRenderer
