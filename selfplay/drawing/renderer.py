"""The Renderer: how a game is drawn, and its moves named and clicked. The base class shows text and buttons.

A *spot* is the name of something to click: a square, a point, a card. A move is made by clicking a *path* of spots.
A spot that the drawing has no place for, such as "pass", becomes a button.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from selfplay.drawing.svg import NOTHING, Box, drawing, joined, tag
from selfplay.native.structs import fields_of
from selfplay.rules.contract import Game
from selfplay.rules.position import Position

Path = tuple[str, ...]

_PICKED = "#2fbf71"
_HINTED = "#1479ff"


@dataclass(frozen=True)
class Spot:
    box: Box
    is_vacant: bool = False  # It is then offered with a dot, rather than a frame.


@dataclass(frozen=True)
class Marks:
    """What is pointed out on a drawing."""

    last: Path = ()
    picked: Path = ()  # the move so far
    hinted: Path = ()
    offered: Collection[str] | None = None  # what may be clicked next; None if the drawing is only to look at


class Renderer:
    lists_chance = True  # whether the outcomes of chance belong in the list of moves
    warning = ""  # what a player is told when the game's `in_check` hook holds

    def __init__(self, game: Game, seat: int | None = None) -> None:
        self.game = game
        self.seat = seat

    def seat_name(self, seat: int) -> str:
        return self.game.seat_name(seat)

    @property
    def seat_names(self) -> list[str]:
        return [self.seat_name(seat) for seat in range(self.game.players)]

    def move_name(self, position: Position, move: int) -> str:
        """The move as a player would write it."""
        return position.move_text(move)

    def path(self, position: Position, move: int) -> Path:
        return (position.move_text(move),)

    def ways(self, position: Position) -> dict[Path, int]:
        """Every path that makes a legal move. None is the beginning of another."""
        paths = {move: self.path(position, move) for move in position.move_codes}
        unfinished = {path[:length] for path in paths.values() for length in range(len(path))}
        ways: dict[Path, int] = {}
        for move, path in paths.items():
            is_unclear = path in unfinished or path in ways
            ways[(f"play {position.move_text(move)}",) if is_unclear else path] = move
        return ways

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        return {}

    def places(self) -> dict[str, Box]:
        """Where a piece can stand, for heat maps."""
        return {}

    def diagram(self, position: Position) -> str:
        """The position for a terminal. A game that says nothing of how it looks shows the fields of its state."""
        game = self.game
        if game.draw or game.write_position or (game.grid and game.cells):
            return position.diagram()
        fields = {name: np.asarray(getattr(position.state, name)).tolist() for name in fields_of(game.state)}
        return "\n".join(f"{name.replace('_', ' ')}: {value}" for name, value in fields.items())

    def picture(self, position: Position, marks: Marks, backdrop: Markup | None = None) -> Markup:
        """The position as HTML. A page with many pictures can draw the backdrop once, and pass a reference to it."""
        return tag("pre", self.diagram(position), class_="diagram")

    def backdrop(self) -> Markup:
        """The part that never changes."""
        return NOTHING


class DrawnRenderer(Renderer):
    """A renderer that draws SVG, in which a square or a card is about 100 units wide."""

    width: float
    height: float
    offer_colour = "#1b8a4c"
    last_colour = "#ffd93b"

    def scene(self, position: Position, marks: Marks) -> Markup:
        """The pieces, after as much of a move as has been picked."""
        raise NotImplementedError

    def picture(self, position: Position, marks: Marks, backdrop: Markup | None = None) -> Markup:
        spots = self.spots(position, marks.picked)
        lit = dict.fromkeys(marks.last, self.last_colour) | dict.fromkeys(self.held(marks.picked), _PICKED)
        hinted = [spots[name].box.inset(3) for name in dict.fromkeys(marks.hinted) if name in spots]
        return self.framed(
            self.backdrop() if backdrop is None else backdrop,
            *(spots[name].box.rect(colour, opacity=0.45) for name, colour in lit.items() if name in spots),
            self.scene(position, marks),
            NOTHING if marks.offered is None else self._targets(spots, marks.offered),
            *(box.rect("none", stroke=_HINTED, stroke_width=8, rx=8, class_="hinted") for box in hinted),
            role="img" if marks.offered is None else "group",
        )

    def held(self, picked: Path) -> Path:
        """Those of the picked spots that stay lit."""
        return picked

    def framed(self, *layers: Markup, role: str = "img") -> Markup:
        return drawing(self.width, self.height, *layers, class_="board", role=role, aria_label=self.game.name)

    def _targets(self, spots: dict[str, Spot], offered: Collection[str]) -> Markup:
        return joined(
            tag("g", self._offer(spot), spot.box.rect("transparent"), data_spot=name, **_as_button(name))
            if name in offered
            else spot.box.rect("transparent", data_spot=name)
            for name, spot in spots.items()
        )

    def _offer(self, spot: Spot) -> Markup:
        if spot.is_vacant:
            return spot.box.circle(13, self.offer_colour, opacity=0.75)
        return spot.box.inset(3).rect("none", stroke=self.offer_colour, stroke_width=4, rx=8, opacity=0.85)


def _as_button(name: str) -> dict[str, object]:
    return {"class_": "offered", "role": "button", "tabindex": 0, "aria_label": name}
