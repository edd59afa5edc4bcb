"""The Renderer: how a game is drawn, and its moves named and clicked. The base class shows text and buttons.

A *spot* is the name of something to click: a square, a point, a card. A move is made by clicking a *path* of spots.
A spot that the drawing has no place for, such as "pass", becomes a button.
"""

from collections.abc import Collection, Mapping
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
_COUNTED = "#d81b9a"


@dataclass(frozen=True)
class Spot:
    box: Box
    is_vacant: bool = False  # It is then offered with a dot, rather than a frame.
    label: str = ""  # for a screen reader; by default the spot's name


@dataclass(frozen=True)
class Marks:
    """What is pointed out on a drawing."""

    last: Path = ()
    picked: Path = ()  # the move so far
    hinted: Path = ()
    offered: Collection[str] | None = None  # what may be clicked next; None if the drawing is only to look at
    shortcuts: Collection[str] = ()  # what may be clicked instead of several spots
    draggable: Collection[str] = ()
    counted: Collection[str] = ()  # These get a frame, which the page shows for the term that counts them.


class Renderer:
    """A game's own renderer overrides whatever it can do better. `seat` is the viewer's, if there is one."""

    lists_chance = True  # whether the outcomes of chance belong in the list of moves
    warning = ""  # what a player is told when the game's `in_check` hook holds

    def __init__(self, game: Game, seat: int | None = None) -> None:
        self.game = game
        self.seat = seat

    # Words

    def seat_name(self, seat: int) -> str:
        return self.game.seat_name(seat)

    @property
    def seat_names(self) -> list[str]:
        return [self.seat_name(seat) for seat in range(self.game.players)]

    def subject(self, seat: int) -> str:
        """The seat as the subject of a sentence: "You" for the viewer."""
        return "You" if seat == self.seat else self.seat_name(seat)

    def move_name(self, position: Position, move: int) -> str:
        """The move as a player would write it."""
        return position.move_text(move)

    def move_number(self, position: Position) -> int:
        """The number at which a list of moves from this position starts."""
        return 1

    def comment(self, before: Position, move: int, after: Position) -> str:
        """A sentence, with no full stop, for a move or an outcome of chance whose name does not say it all; else ""."""
        who = self.subject(before.facts.turn)
        name = self.move_name(before, move)
        describe = self.game.display.comment
        if describe and (words := describe(before.state, move, after.state)):
            return f"{who} {'got' if before.mover is None else 'played'} {name}: {words}"
        if name == "pass":
            return f"{who} {'had no move, and ' * (len(before.move_codes) == 1)}passed"
        return ""

    def summary(self, position: Position) -> str:
        """Sentences on how the game stands, such as the score, if the drawing does not show it."""
        return ""

    def refusal(self, position: Position, path: Path) -> str:
        """The rule that forbids the last spot of this path, as a clause; "" if there is nothing to say."""
        return ""

    # Input

    def read_position(self, text: str) -> Position:
        """A position that the viewer has pasted."""
        return self.game.position(text)

    def position_text(self, position: Position) -> str:
        """Text to copy, which `read_position` turns into the same position."""
        return position.exact_text()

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

    def shortcuts(self, position: Position, picked: Path, ways: Mapping[Path, int]) -> dict[str, Path]:
        """Other spots that may be clicked after `picked`, each with the spots that it stands for."""
        return {}

    def held(self, picked: Path) -> Path:
        """Those of the picked spots that stay lit."""
        return picked

    # Drawing

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        return {}

    def places(self) -> dict[str, Box]:
        """The spots on which a piece can stand."""
        return {}

    def without(self, position: Position, place: str) -> Position | None:
        """The position with a place emptied, to see which terms count it; None if it is empty, or cannot be."""
        return None

    def diagram(self, position: Position) -> str:
        """The position for a terminal. A game that says nothing of how it looks shows the fields of its state."""
        game = self.game
        if game.draw or game.display.diagrams or game.write_position or (game.grid and game.cells):
            return position.diagram()
        fields = {name: np.asarray(getattr(position.state, name)).tolist() for name in fields_of(game.state)}
        return "\n".join(f"{name.replace('_', ' ')}: {value}" for name, value in fields.items())

    def picture(self, position: Position, marks: Marks, backdrop: Markup | None = None) -> Markup:
        """The position as HTML. A page with many pictures can draw the backdrop once, and pass a reference to it."""
        return tag("pre", self.diagram(position), class_="diagram")

    def backdrop(self) -> Markup:
        """The part that never changes."""
        return NOTHING

    def legend(self) -> Markup:
        """The key to the drawing's marks, as HTML."""
        return NOTHING


class DrawnRenderer(Renderer):
    """A renderer that draws SVG, in which a square or a card is about 100 units wide."""

    width: float
    height: float
    offer_colour = "#1b8a4c"
    last_colour = "#ffd93b"

    def scene(self, position: Position, marks: Marks) -> Markup:
        """The pieces, after as much of a move as has been picked. Those made with `movable` follow a drag."""
        raise NotImplementedError

    def picture(self, position: Position, marks: Marks, backdrop: Markup | None = None) -> Markup:
        spots = self.spots(position, marks.picked)
        lit = dict.fromkeys(marks.last, self.last_colour) | dict.fromkeys(self.held(marks.picked), _PICKED)
        hinted = [spots[name].box.inset(3) for name in dict.fromkeys(marks.hinted) if name in spots]
        counted = {name: spots[name].box.inset(5) for name in marks.counted}
        return self.framed(
            self.backdrop() if backdrop is None else backdrop,
            *(spots[name].box.rect(colour, opacity=0.45) for name, colour in lit.items() if name in spots),
            self.scene(position, marks),
            NOTHING if marks.offered is None else joined(self._target(*item, marks) for item in spots.items()),
            *(box.rect("none", stroke=_HINTED, stroke_width=8, rx=8, class_="hinted") for box in hinted),
            *(box.rect("none", stroke=_COUNTED, stroke_width=10, rx=8, data_counted=at) for at, box in counted.items()),
            role="img" if marks.offered is None else "group",
        )

    def framed(self, *layers: Markup, role: str = "img") -> Markup:
        return drawing(self.width, self.height, *layers, class_="board", role=role, aria_label=self.game.name)

    def _target(self, name: str, spot: Spot, marks: Marks) -> Markup:
        """What takes a spot's clicks and focus."""
        kinds = {"offered": marks.offered or (), "shortcut": marks.shortcuts, "draggable": marks.draggable}
        classes = [kind for kind, names in kinds.items() if name in names]
        is_marked = "offered" in classes or ("shortcut" in classes and bool(marks.picked))
        return tag(
            "g",
            self._offer(spot) if is_marked else NOTHING,
            spot.box.rect("transparent"),
            data_spot=name,
            class_=" ".join(classes) or None,
            role="button",
            tabindex=-1,
            aria_label=(spot.label or name) + ", legal" * is_marked,
            aria_pressed="true" if name in self.held(marks.picked) else None,
        )

    def _offer(self, spot: Spot) -> Markup:
        if spot.is_vacant:
            return spot.box.circle(13, self.offer_colour, opacity=0.75)
        return spot.box.inset(3).rect("none", stroke=self.offer_colour, stroke_width=4, rx=8, opacity=0.85)


def movable(piece: Markup, spot: str, marks: Marks) -> Markup:
    """A piece, labelled so that the page can move it with the pointer."""
    return tag("g", piece, data_piece=spot) if spot in (*marks.draggable, *(marks.offered or ())) else piece
