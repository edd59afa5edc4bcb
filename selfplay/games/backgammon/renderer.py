"""A backgammon board, with the near side's home at the bottom right. The points have the near side's numbers."""

from collections.abc import Iterable, Iterator

from markupsafe import Markup

from selfplay.drawing.grid import INK, stone
from selfplay.drawing.renderer import DrawnRenderer, Marks, Path, Spot
from selfplay.drawing.svg import Box, joined, label, tag
from selfplay.games.backgammon.board import BAR, OFF, Board
from selfplay.games.backgammon.display import pips
from selfplay.games.backgammon.notation import Step, steps_of
from selfplay.games.backgammon.steps import Men, dice_of, orders_of_play
from selfplay.rules.position import Position

_POINT = 64
_TALL = 310
_GAP = 90
_EDGE = 14
_TOP = 48
_PILE = 5  # men that are drawn on a point; more are shown by a number
_WOOD = "#6f5138"
_FELT = "#f0e2c6"
_TRIANGLES = ("#b5553c", "#b99a6b")
_PIPS = {1: (4,), 2: (2, 6), 3: (2, 4, 6), 4: (0, 2, 6, 8), 5: (0, 2, 4, 6, 8), 6: (0, 2, 3, 5, 6, 8)}


def _column(index: int, is_near: bool) -> Box:
    """Columns 0 to 5 and 7 to 12 are points, 6 is the bar and 13 is the tray."""
    x = _EDGE + _POINT * index + _EDGE * (index == 13)
    return Box(x, _TOP + (_TALL + _GAP) * is_near, _POINT, _TALL)


def _point_box(point: int) -> Box:
    index = 12 - point if point <= 12 else point - 13
    return _column(index + (index > 5), is_near=point <= 12)


_POINTS = {str(point): _point_box(point) for point in range(1, BAR)}
_BOXES = _POINTS | {
    "bar": _column(6, is_near=False),  # beside the points on which its men come in
    "off": _column(13, is_near=True),
    "their bar": _column(6, is_near=True),
    "their off": _column(13, is_near=False),
}


def _spot_name(point: int, is_ours: bool) -> str:
    if point in (BAR, OFF):
        return ("" if is_ours else "their ") + ("bar" if point == BAR else "off")
    return str(point if is_ours else BAR - point)


_POINT_OF = {_spot_name(point, is_ours=True): point for point in range(BAR + 1)}


def _board(position: Position) -> Board:
    assert isinstance(position.state, Board)
    return position.state


class BackgammonRenderer(DrawnRenderer):
    width = 14 * _POINT + 3 * _EDGE
    height = 2 * (_TOP + _TALL) + _GAP

    @property
    def near(self) -> int:
        return self.seat or 0

    def seat_name(self, seat: int) -> str:
        return f"{('Black', 'White')[seat]} ({self.game.seat_name(seat)})"

    def path(self, position: Position, move: int) -> Path:
        return self._path_of(position, steps_of(move))

    def ways(self, position: Position) -> dict[Path, int]:
        orders = orders_of_play(_board(position), position.move_codes)
        return {self._path_of(position, steps): move for steps, move in orders.items()}

    def _path_of(self, position: Position, steps: Iterable[Step]) -> Path:
        is_ours = position.facts.turn == self.near
        return tuple(_spot_name(point, is_ours) for step in steps for point in step) or ("pass",)

    def places(self) -> dict[str, Box]:
        return _POINTS

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        return {name: Spot(box) for name, box in _BOXES.items()}

    def held(self, picked: Path) -> Path:
        return picked[-1:] if len(picked) % 2 else ()

    def backdrop(self) -> Markup:
        frame = Box(0, _TOP - _EDGE, self.width, self.height - 2 * (_TOP - _EDGE))
        halves = (Box(_column(index, False).x, _TOP, 6 * _POINT, 2 * _TALL + _GAP) for index in (0, 7))
        trays = (_BOXES[name].rect("#a5825d", rx=4) for name in ("off", "their off"))
        parts = [frame.rect(_WOOD, rx=10), *(half.rect(_FELT) for half in halves), *trays]
        for name, box in _POINTS.items():
            is_near = int(name) <= 12
            base, reach = (box.y + _TALL, 15 - _TALL) if is_near else (box.y, _TALL - 15)
            outline = f"M{box.x + 2:g} {base:g}l30 {reach}l30 {-reach}z"
            parts.append(tag("path", d=outline, fill=_TRIANGLES[int(name) % 2]))
            parts.append(label(name, box.centre[0], self.height - 16 if is_near else 16, 24, INK))
        return joined(parts)

    def scene(self, position: Position, marks: Marks) -> Markup:
        board = _board(position)
        points = [_POINT_OF[name] for name in marks.picked]
        steps = list(zip(points[::2], points[1::2]))
        men = Men.of(board, self.near).after(steps)
        return joined([*self._side(men.ours, True), *self._side(men.theirs, False), *self._dice(board, steps)])

    def _side(self, counts: tuple[int, ...], is_ours: bool) -> Iterator[Markup]:
        is_black = (self.near == 0) == is_ours
        for point, count in enumerate(counts):
            yield from (_borne_off if point == OFF else _pile)(_BOXES[_spot_name(point, is_ours)], count, is_black)
        x, y = _BOXES["off"].centre[0] - 2, self.height / 2 + (28 if is_ours else -28)
        yield label(pips(counts), x, y, 25, _FELT, font_weight=600)
        yield label("pips" * is_ours, x, self.height / 2, 19, _FELT)

    def _dice(self, board: Board, steps: list[Step]) -> Iterator[Markup]:
        """The dice that are still to be played, on the mover's right."""
        dice = dice_of(board)
        for source, target in steps:
            dice.remove(min(die for die in dice if die >= source - target))
        middle = _column(10 if board.turn == self.near else 3, False).x
        for place, die in enumerate(dice):
            box = Box(middle + 76 * (place - len(dice) / 2) + 6, self.height / 2 - 32, 64, 64)
            yield _die(box, die, is_black=board.turn == 0)


def _pile(box: Box, count: int, is_black: bool) -> Iterator[Markup]:
    for place in range(min(count, _PILE)):
        offset = 60 * place if box.y == _TOP else _TALL - 60 * (place + 1)
        slot = Box(box.x, box.y + offset, _POINT, 60)
        yield stone(slot, is_black, 29)
        if place == _PILE - 1 and count > _PILE:
            yield label(count, *slot.centre, 30, "#fff" if is_black else "#222", font_weight=600)


def _borne_off(box: Box, count: int, is_black: bool) -> Iterator[Markup]:
    for place in range(count):
        offset = 4 + 20 * place if box.y == _TOP else _TALL - 21 - 20 * place
        yield Box(box.x + 4, box.y + offset, _POINT - 8, 17).rect("#22252a" if is_black else "#fbfaf6", rx=4)


def _die(box: Box, number: int, is_black: bool) -> Markup:
    face, pip = ("#22252a", "#fff") if is_black else ("#fff", "#22252a")
    pips = (Box(box.x + 15 + 17 * (at % 3), box.y + 15 + 17 * (at // 3), 0, 0) for at in _PIPS[number])
    drawn = box.rect(face, rx=12, stroke="#15171a", stroke_width=2) + joined(one.circle(6, pip) for one in pips)
    return tag("g", drawn, class_="die", role="img", aria_label=f"a die showing {number}")


RENDERER = BackgammonRenderer
