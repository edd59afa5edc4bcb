"""A variant's board. Pieces of chess have their own outlines, and any other is a lettered disc. Hands lie beside it."""

import functools
from collections.abc import Mapping
from importlib import resources

from markupsafe import Markup

from selfplay.drawing.grid import CELL, INK, ChequeredRenderer
from selfplay.drawing.renderer import Marks, Path, Spot, movable
from selfplay.drawing.svg import NOTHING, Box, drawing, joined, label, tag
from selfplay.games.variants.geometry import squares_in
from selfplay.games.variants.variant import BLACK, WHITE
from selfplay.rules.contract import Game
from selfplay.rules.grid import Grid
from selfplay.rules.position import Position

from . import fen, notation
from .board import Board, is_drop, origin_of, special_of, target_of
from .game import variant_of

_OUTLINES = Markup(resources.files("selfplay.games.chess").joinpath("pieces.svg").read_text(encoding="utf-8"))
_SHAPES = {"pawn": "p", "knight": "n", "bishop": "b", "rook": "r", "queen": "q", "king": "k", "commoner": "k"}
_COLOURS = ({"fill": "#fffdf7", "color": "#1d1b18"}, {"fill": "#35322e", "color": "#e9e2d2"})
_NO_PROMOTION = "no promotion"


def _board(position: Position) -> Board:
    assert isinstance(position.state, Board)
    return position.state


class VariantRenderer(ChequeredRenderer):
    def __init__(self, game: Game, seat: int | None = None, grid: Grid | None = None) -> None:
        super().__init__(game, seat, grid)
        self.variant = variant_of(game)
        self.pieces_by_letter = {piece.letter: piece for piece in self.variant.pieces}
        self.warning = ", who must capture or is in check" if self.variant.must_capture else ", in check"
        if self.variant.must_capture and not self.variant.kinds("king") and not self.variant.pseudo_royal_kinds:
            self.warning = ", who must capture"
        self.board_width = self.width
        self.hand_boxes = self._hand_boxes() if self.variant.piece_drops and grid is None else {}
        self.width = max([self.width, *(box.x + box.width + 4 for box in self.hand_boxes.values())])

    def _hand_boxes(self) -> dict[str, Box]:
        """By letter. Each colour's start from its own edge of the board."""
        letters = [piece.letter for piece in self.variant.pieces if piece.name != "king"]
        rows = max(self.grid.height * 5 // 8, 1)
        size = self.grid.height * CELL / (2 * rows)
        boxes = {}
        for colour in (WHITE, BLACK):
            for at, letter in enumerate(letters):
                column, row = divmod(at, rows)
                row = row if colour == (WHITE if self.is_turned else BLACK) else 2 * rows - 1 - row
                box = Box(self.board_width + column * size - self.margin / 2, self.margin + row * size, size, size)
                boxes[letter if colour else letter.upper()] = box
        return boxes

    @property
    def area(self) -> Box:
        return Box(0, 0, self.board_width, self.height).inset(self.margin)

    @property
    def is_turned(self) -> bool:
        return self.seat == BLACK

    def move_name(self, position: Position, move: int) -> str:
        return notation.san_text(self.variant, position, move)

    def move_number(self, position: Position) -> int:
        return _board(position).move_number

    def piece_name(self, mark: str) -> str:
        piece = self.pieces_by_letter.get(mark.lower())
        return f"{'white' if mark.isupper() else 'black'} {piece.name if piece else mark}"

    def summary(self, position: Position) -> str:
        return " ".join(fen.notes(self.variant, _board(position)))

    def legend(self) -> Markup:
        cell = Box(0, 0, CELL, CELL)
        keys = [
            tag("span", drawing(CELL, CELL, self.piece(piece.letter.upper(), cell)), f"{piece.name} ({piece.betza})")
            for piece in self.variant.pieces
            if piece.name not in _SHAPES
        ]
        return tag("p", *keys, class_="legend") if keys else NOTHING

    def refusal(self, position: Position, path: Path) -> str:
        board = _board(position)
        mark = self.cells(position, ())[self.grid.cell(path[0])] if path and path[0] in self.grid.names else None
        if mark is not None and (not mark or mark.islower() != position.facts.turn):
            return "first choose one of your own pieces"
        if len(path) > 2:
            return "choose the piece that it becomes"
        if board.must_capture:
            return "a capture is possible, so you must make one"
        if board.checkers:
            return "you are in check, and that does not end it"
        if mark is None or len(path) < 2:
            return "" if mark is None else "that piece has no move now"
        piece = self.pieces_by_letter[mark.lower()]
        return f"the {piece.name} ({piece.betza}) cannot go there{', or it would expose the king' * bool(board.royals)}"

    def path(self, position: Position, move: int) -> Path:
        if is_drop(move):
            return f"{self.variant.letters[special_of(move) - 1].upper()}@", self.grid.names[target_of(move)]
        text = position.move_text(move)
        origin = self.grid.names[origin_of(move)]
        letter = notation.promotion_letter(self.variant, move)
        target = text[len(origin) : len(text) - len(letter)]
        choices = self._choices(position, (origin, target))
        choice = self.pieces_by_letter[letter].name if letter else _NO_PROMOTION
        return origin, self.grid.names[target_of(move)] if origin == target else target, *[choice] * bool(choices)

    def shortcuts(self, position: Position, picked: Path, ways: Mapping[Path, int]) -> dict[str, Path]:
        """The king and then its rook castle."""
        castlings = (path for path, move in ways.items() if notation.is_castling(_board(position), move))
        rooks = {self.grid.names[target_of(ways[path])]: path[1:] for path in castlings if path[:1] == picked}
        return {rook: rest for rook, rest in rooks.items() if rest != (rook,)}

    def diagram(self, position: Position) -> str:
        lines = position.diagram().splitlines()
        *ranks, files = lines[: self.grid.height + 1]
        turned = [line[:3] + line[3:][::-1] for line in [*reversed(ranks), files]]
        return "\n".join(turned + lines[len(turned) :] if self.is_turned else lines)

    def surface(self) -> Markup:
        flags = functools.reduce(int.__or__, map(self.variant.squares, self.variant.flag_region))
        goals = [self.boxes[square] for square in squares_in(flags)] if self.grid == self.game.grid else []
        return _OUTLINES + super().surface() + joined(box.rect("#2f7fd1", opacity=0.3) for box in goals)

    def piece(self, mark: str, box: Box) -> Markup:
        colours = _COLOURS[mark.islower()]
        piece = self.pieces_by_letter.get(mark.lower())
        if piece is None or piece.name not in _SHAPES:
            disc = box.circle(0.36 * box.width, colours["fill"], stroke="#1d1b18", stroke_width=3)
            return disc + label(mark.upper(), *box.centre, 0.46 * box.width, colours["color"], font_weight=700)
        place = f"translate({box.x:g} {box.y:g}) scale({box.width / CELL:g})"
        return tag("use", href=f"#selfplay-chess-{_SHAPES[piece.name]}", transform=place, **colours)

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        held = fen.hand_of(self.variant, _board(position), position.facts.turn) if self.hand_boxes else ""
        hand = {
            f"{mark.upper()}@": Spot(self.hand_boxes[mark], label=f"{self.piece_name(mark)} in hand") for mark in held
        }
        choices = {name: Spot(box) for name, (_, box) in self._choices(position, picked).items()}
        covered = [spot.box for spot in choices.values()]
        squares = {name: one for name, one in super().spots(position, picked).items() if one.box not in covered}
        return squares | hand | choices

    def scene(self, position: Position, marks: Marks) -> Markup:
        drawn = [super().scene(position, marks)]
        held = "".join(fen.hand_of(self.variant, _board(position), colour) for colour in (WHITE, BLACK))
        for mark, box in self.hand_boxes.items():
            is_movers = mark.islower() == position.facts.turn
            drawn.append(self._in_hand(mark, held.count(mark), box, marks if is_movers else Marks()))
        if choices := self._choices(position, marks.picked):
            drawn.append(self.area.rect("#000", opacity=0.4))
            drawn += [box.rect("#fff", rx=8) + self.piece(mark, box) for mark, box in choices.values()]
        return joined(drawn)

    def _in_hand(self, mark: str, count: int, box: Box, marks: Marks) -> Markup:
        if not count:
            return tag("g", self.piece(mark, box), opacity=0.12)
        number = label(
            count, box.x + 0.88 * box.width, box.y + 0.2 * box.height, 0.32 * box.width, INK, font_weight=700
        )
        return movable(self.piece(mark, box), f"{mark.upper()}@", marks) + number

    def _choices(self, position: Position, picked: Path) -> dict[str, tuple[str, Box]]:
        """What a piece may become after these two clicks, with a place for each near its target but not on it."""
        if len(picked) != 2 or not set(picked) <= set(self.grid.names):
            return {}
        origin, target = map(self.grid.cell, picked)
        moves = [move for move in position.move_codes if (origin_of(move), target_of(move)) == (origin, target)]
        letters = [notation.promotion_letter(self.variant, move) for move in reversed(moves)]
        if not any(letters):
            return {}
        width = self.grid.width
        places = sorted(
            set(range(self.grid.size)) - {target}, key=lambda at: (abs(at % width - target % width), abs(at - target))
        )
        marks = [letter or self.cells(position, ())[origin] for letter in letters]
        marks = [mark.lower() if position.facts.turn else mark.upper() for mark in marks]
        names = [self.pieces_by_letter[letter].name if letter else _NO_PROMOTION for letter in letters]
        return {name: (mark, self.boxes[at]) for name, mark, at in zip(names, marks, places)}


RENDERER = VariantRenderer
