"""Stones on the crossings of a wooden board."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from selfplay.drawing.grid import CELL, StonesRenderer, ruling
from selfplay.drawing.renderer import Marks, Path
from selfplay.drawing.svg import joined
from selfplay.rules.position import Position

from .notation import GRID, star_points

_LINES = "#5b4423"
_STAR_POINTS = star_points() if GRID.width >= 15 else star_points()[:4] + star_points()[8:]


class GoRenderer(StonesRenderer):
    offer_colour = "#1b8a4c70"  # faint, since nearly every point is offered
    last_colour = "#d9281b"  # Yellow would be lost on the wood.

    def comment(self, before: Position, move: int, after: Position) -> str:
        theirs = "OX"[before.facts.turn]
        captured = self.cells(before, ()).count(theirs) - self.cells(after, ()).count(theirs)
        who = self.subject(before.facts.turn)
        name = self.move_name(before, move)
        if captured:
            return f"{who} played {name} and captured {captured} stone{'s' * (captured > 1)}"
        return f"{who} passed" * (name == "pass")

    def summary(self, position: Position) -> str:
        board: Any = position.state
        if not board.passes:
            return f"Area scoring, with a komi of {board.komi:g}. Two passes in a row end the game."
        cells = self.cells(position, ())
        owners = list(self._territory(cells).values())
        black, white = (cells.count(mark) + owners.count(mark) for mark in "XO")
        parts = [f"{cells.count(mark)} stones + {owners.count(mark)} territory" for mark in "XO"]
        score = f"Black {black} ({parts[0]}), White {white + board.komi:g} ({parts[1]} + {board.komi:g} komi)."
        if position.result is not None:
            margin = abs(black - white - board.komi)
            return f"{score} The margin is {margin:g}. Dead stones are not removed: every stone counts as alive."
        return f"Another pass ends the game at {score} Capture dead stones first, or they count as alive."

    def refusal(self, position: Position, path: Path) -> str:
        if len(path) != 1 or path[0] not in self.grid.names:
            return ""
        cells = list(self.cells(position, ()))
        point = self.grid.cell(path[0])
        if cells[point]:
            return f"{path[0]} is taken"
        cells[point] = "XO"[position.facts.turn]
        enemies = [other for other in self._neighbours(point) if cells[other] not in ("", cells[point])]
        captures = any("" not in self._region(cells, enemy)[1] for enemy in enemies)
        if captures or "" in self._region(cells, point)[1]:
            return "the ko rule forbids repeating an earlier board, so play elsewhere first"
        return "it would be suicide, as the stone would have no liberty"

    def without(self, position: Position, place: str) -> Position | None:
        board: Any = position.state
        cells = [mark or "." for mark in self.cells(position, ())]
        point = self.grid.cell(place)
        if cells[point] == ".":
            return None
        cells[point] = "."
        width = self.grid.width
        rows = ["".join(cells[first : first + width]) for first in reversed(range(0, len(cells), width))]
        return self.game.position(f"{'/'.join(rows)} {'XO'[position.facts.turn]} komi={board.komi:.15g}")

    def _neighbours(self, point: int) -> list[int]:
        width = self.grid.width
        beside = [other for other in (point - 1, point + 1) if other // width == point // width]
        return beside + [other for other in (point - width, point + width) if 0 <= other < self.grid.size]

    def _region(self, cells: Sequence[str], point: int) -> tuple[list[int], set[str]]:
        """The chain, or the empty region, that holds a point; and the marks that border it."""
        region = [point]
        border = set()
        for member in region:
            for other in self._neighbours(member):
                if cells[other] != cells[point]:
                    border.add(cells[other])
                elif other not in region:
                    region.append(other)
        return region, border

    def _territory(self, cells: Sequence[str]) -> dict[int, str]:
        """The empty points that only one colour reaches, with that colour."""
        owners: dict[int, str] = {}
        for point, mark in enumerate(cells):
            if not mark and point not in owners:
                region, border = self._region(cells, point)
                owners |= dict.fromkeys(region, border.pop() if len(border) == 1 else "")
        return {point: mark for point, mark in owners.items() if mark}

    def scene(self, position: Position, marks: Marks) -> Markup:
        """After a pass, small squares show whose territory each point would be."""
        board: Any = position.state
        owners = self._territory(self.cells(position, ())) if board.passes else {}
        squares = (
            self.boxes[point].inset(31).rect("#22252a" if mark == "X" else "#fbfaf6", class_="territory")
            for point, mark in owners.items()
        )
        return super().scene(position, marks) + joined(squares)

    def surface(self) -> Markup:
        stars = [box for name, box in self.places().items() if name in _STAR_POINTS and self.grid == self.game.grid]
        lines = ruling(self.area.inset(CELL / 2), _LINES, 2.5)
        return self.area.inset(-4).rect("#e5bf78", rx=8) + lines + joined(box.circle(7, _LINES) for box in stars)


RENDERER = GoRenderer
