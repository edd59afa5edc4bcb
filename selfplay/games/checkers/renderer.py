"""Checkers, with each dark square's number in its corner."""

import re
from collections.abc import Sequence

from markupsafe import Markup

from selfplay.drawing.grid import ChequeredRenderer, stone
from selfplay.drawing.renderer import Path
from selfplay.drawing.svg import Box, joined, label, tag
from selfplay.games.checkers.notation import SQUARE_OF
from selfplay.rules.position import Position

_CROWN = "m-19 13l-4-25 13 10 10-17 10 17 13-10-4 25z"


class CheckersRenderer(ChequeredRenderer):
    warning = ", with a capture to make"
    dark = "#a97c55"
    offer_colour = "#c9ffd9"

    @property
    def is_turned(self) -> bool:
        return self.seat == 0

    def places(self) -> dict[str, Box]:
        return {self.grid.names[square]: self.boxes[square] for square in SQUARE_OF.values()}

    def path(self, position: Position, move: int) -> Path:
        numbers = re.findall(r"\d+", position.move_text(move))
        return tuple(self.grid.names[SQUARE_OF[int(number)]] for number in numbers)

    def cells(self, position: Position, picked: Path) -> Sequence[str]:
        """In the middle of a capture, the piece stands where it has got to."""
        cells = list(super().cells(position, picked))
        if len(picked) > 1:
            first, latest = self.grid.cell(picked[0]), self.grid.cell(picked[-1])
            cells[first], cells[latest] = "", cells[first]
        return cells

    def backdrop(self) -> Markup:
        corners = ((number, self.boxes[square]) for number, square in SQUARE_OF.items())
        return self.surface() + joined(label(number, box.x + 15, box.y + 14, 18, "#fff") for number, box in corners)

    def piece(self, mark: str, box: Box) -> Markup:
        if mark.lower() not in ("b", "w"):
            return super().piece(mark, box)
        is_black = mark.lower() == "b"
        x, y = box.centre
        if mark.isupper():
            top = tag("path", d=f"M{x:g} {y + 2:g}{_CROWN}", fill="#f2c14e" if is_black else "#b9801a")
        else:
            top = box.circle(24, "none", stroke="#565b64" if is_black else "#cfc9ba", stroke_width=3)
        return stone(box, is_black, 37) + top

    def pattern_mark(self, letter: str) -> str:
        return {"x": "b", "o": "w"}.get(letter, letter)


RENDERER = CheckersRenderer
