"""A backgammon board, with the near side's home at the bottom right. The points have the near side's numbers."""

from collections.abc import Iterable, Iterator, Mapping

from markupsafe import Markup

from selfplay.drawing.grid import INK, stone
from selfplay.drawing.removal import copy_of_state
from selfplay.drawing.renderer import DrawnRenderer, Marks, Path, Spot, movable
from selfplay.drawing.svg import Box, joined, label, tag
from selfplay.games.backgammon.board import BAR, MEN, OFF, Board
from selfplay.games.backgammon.display import pips
from selfplay.games.backgammon.notation import Step, read_position, steps_of, with_match_id
from selfplay.games.backgammon.steps import Men, dice_of, orders_of_play
from selfplay.rules.position import Position

_POINT = 64
_TALL = 310
_GAP = 90
_EDGE = 14
_TOP = 48
_PILE = 5  # men that are drawn on a point; more are shown by a number
_COLOURS = ("Black", "White")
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


def _steps(picked: Path) -> list[Step]:
    """The whole steps of the near side's half-made move."""
    points = [_POINT_OF[name] for name in picked]
    return list(zip(points[::2], points[1::2]))


def _dice_left(board: Board, steps: Iterable[Step]) -> list[int]:
    dice = dice_of(board)
    for source, target in steps:
        dice.remove(min(die for die in dice if die >= source - target))
    return dice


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
        return f"{_COLOURS[seat]} ({self.game.seat_name(seat)})"

    def subject(self, seat: int) -> str:
        return "You" if seat == self.seat else _COLOURS[seat]

    def comment(self, before: Position, move: int, after: Position) -> str:
        turn = before.facts.turn
        who = self.subject(turn)
        if before.mover is None:
            return "{} rolled {}-{}".format(who, *divmod(move, 10))
        if not steps_of(move):
            return f"{who} could not move, and passed"
        hits = Men.of(_board(after), turn).theirs[BAR] - Men.of(_board(before), turn).theirs[BAR]
        hit = "" if not hits else " and hit a blot" if hits == 1 else f" and hit {hits} blots"
        return f"{who} played {self.move_name(before, move)}{hit}"

    def refusal(self, position: Position, path: Path) -> str:
        if not all(name in _POINT_OF for name in path):
            return ""
        made = _steps(path[:-1])
        men = Men.of(_board(position), self.near).after(made)
        source, *targets = (_POINT_OF[name] for name in path[2 * len(made) :])
        if men.ours[BAR] and source != BAR:
            return "your man on the bar must come in first"
        if source == OFF or not men.ours[source]:
            return "first choose one of your own men"
        if not targets:
            return "that man has no move with these dice"
        if targets[0] == OFF and any(men.ours[7:]):
            return "all your men must be home before you bear off"
        if targets[0] != OFF and men.theirs[BAR - targets[0]] > 1:
            return f"the {targets[0]} point is blocked"
        if len(self._routes(path[:-1], self.ways(position)).get(path[-1], ())) > 1:
            return "the man may hit on its way there or not, so move it one die at a time"
        return "it does not fit your dice, or would leave a die unplayed that can be played"

    def shortcuts(self, position: Position, picked: Path, ways: Mapping[Path, int]) -> dict[str, Path]:
        """A man may go straight to where several dice take it, unless its routes differ in what they hit."""
        start = Men.of(_board(position), self.near)
        routes = self._routes(picked, ways).items()
        return {end: min(some) for end, some in routes if len({start.after(_steps(picked + one)) for one in some}) == 1}

    def _routes(self, picked: Path, ways: Iterable[Path]) -> dict[str, set[Path]]:
        """For each point that the man in hand can reach, the clicks that take it there."""
        routes: dict[str, set[Path]] = {}
        for path in ways if len(picked) % 2 else ():
            rest = path[len(picked) :] if path[: len(picked)] == picked else ()
            for last in range(0, len(rest), 2):
                routes.setdefault(rest[last], set()).add(rest[: last + 1])
                if rest[last + 1 : last + 2] != rest[last : last + 1]:
                    break
        return routes

    def read_position(self, text: str) -> Position:
        """A position ID alone is read with the viewer on roll."""
        super().read_position(text)  # for its message, if the text is bad
        return Position(self.game, read_position(text.strip().lstrip("\ufeff"), self.near))

    def position_text(self, position: Position) -> str:
        return str(position) if position.facts.turn == self.near else with_match_id(_board(position))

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

    def without(self, position: Position, place: str) -> Position | None:
        """The point's men are borne off."""
        board = copy_of_state(position)
        for seat, point in ((self.near, int(place)), (1 - self.near, BAR - int(place))):
            men = board.men_of(seat)
            if men[point] and men[point] + men[OFF] < MEN:
                men[OFF] += men[point]
                men[point] = 0
                return Position(self.game, board)
        return None

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        men = Men.of(_board(position), self.near).after(_steps(picked))
        contents = {
            _spot_name(point, is_ours): f"{count} {_COLOURS[self.near ^ (not is_ours)].lower()}"
            for is_ours, counts in ((True, men.ours), (False, men.theirs))
            for point, count in enumerate(counts)
            if count
        }
        return {name: Spot(box, label=f"{name}, {contents.get(name, 'empty')}") for name, box in _BOXES.items()}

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
        steps = _steps(marks.picked)
        men = Men.of(board, self.near).after(steps)
        return joined(
            [*self._side(men.theirs, False, marks), *self._dice(board, steps), *self._side(men.ours, True, marks)]
        )

    def _side(self, counts: tuple[int, ...], is_ours: bool, marks: Marks) -> Iterator[Markup]:
        is_black = (self.near == 0) == is_ours
        for point, count in enumerate(counts):
            name = _spot_name(point, is_ours)
            men = list((_borne_off if point == OFF else _pile)(_BOXES[name], count, is_black))
            yield joined([*men[:-1], *(movable(top, name, marks) for top in men[-1:])])
        x, y = _BOXES["off"].centre[0] - 2, self.height / 2 + (28 if is_ours else -28)
        yield label(pips(counts), x, y, 25, _FELT, font_weight=600)
        yield label("pips" * is_ours, x, self.height / 2, 19, _FELT)

    def _dice(self, board: Board, steps: list[Step]) -> Iterator[Markup]:
        """The dice that are still to be played, on the mover's right."""
        dice = _dice_left(board, steps)
        middle = _column(10 if board.turn == self.near else 3, False).x
        for place, die in enumerate(dice):
            box = Box(middle + 76 * (place - len(dice) / 2) + 6, self.height / 2 - 32, 64, 64)
            yield _die(box, die, is_black=board.turn == 0)


def _pile(box: Box, count: int, is_black: bool) -> Iterator[Markup]:
    for place in range(min(count, _PILE)):
        offset = 60 * place if box.y == _TOP else _TALL - 60 * (place + 1)
        slot = Box(box.x, box.y + offset, _POINT, 60)
        number = label(count, *slot.centre, 30, "#fff" if is_black else "#222", font_weight=600)
        yield stone(slot, is_black, 29) + number * (place == _PILE - 1 and count > _PILE)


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
