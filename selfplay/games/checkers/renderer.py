"""Checkers, with each dark square's number in its corner."""

import re
from collections.abc import Sequence

from markupsafe import Markup

from selfplay.drawing.grid import ChequeredRenderer, stone
from selfplay.drawing.renderer import Path, Spot
from selfplay.drawing.svg import Box, joined, label, tag
from selfplay.games.checkers.notation import SQUARE_OF
from selfplay.rules.position import Position

_NUMBERS = {square: number for number, square in SQUARE_OF.items()}
_CROWN = "m-19 13l-4-25 13 10 10-17 10 17 13-10-4 25z"


class CheckersRenderer(ChequeredRenderer):
    warning = ", with a capture to make"
    dark = "#a97c55"
    offer_colour = "#c9ffd9"

    @property
    def is_turned(self) -> bool:
        return self.seat == 0

    def piece_name(self, mark: str) -> str:
        return f"{'black' if mark.lower() == 'b' else 'white'} {'king' if mark.isupper() else 'man'}"

    def spot(self, name: str, box: Box, mark: str) -> Spot:
        """It is labelled with its number, as moves are written."""
        return super().spot(str(_NUMBERS.get(self.grid.cell(name), "light square")), box, mark)

    def comment(self, before: Position, move: int, after: Position) -> str:
        path = self.path(before, move)
        mover, arrived = (
            self.cells(before, ())[self.grid.cell(path[0])],
            self.cells(after, ())[self.grid.cell(path[-1])],
        )
        played = f"{self.subject(before.facts.turn)} played {self.move_name(before, move)}"
        return f"{played} and crowned a king" if mover != arrived else ""

    def refusal(self, position: Position, path: Path) -> str:
        if position.facts.in_check:
            return "a capture must be finished" if len(path) > 2 else "you must capture when you can"
        if len(path) == 1:
            return super().refusal(position, path)
        return "a piece steps diagonally to an empty square, and a man only forwards"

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
