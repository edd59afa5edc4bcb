"""Chess. The pieces are outlines in pieces.svg, so they need no font."""

from collections.abc import Mapping
from importlib import resources

from markupsafe import Markup

from selfplay.drawing.grid import ChequeredRenderer, stone
from selfplay.drawing.renderer import Marks, Path, Spot
from selfplay.drawing.svg import Box, joined, tag
from selfplay.games.chess import san
from selfplay.games.chess.board import Board
from selfplay.games.chess.refusals import broken_rule
from selfplay.rules.position import Position

_PIECES = Markup(resources.files(__package__).joinpath("pieces.svg").read_text(encoding="utf-8"))
_PROMOTIONS = {"q": "queen", "r": "rook", "b": "bishop", "n": "knight"}
_NAMES = _PROMOTIONS | {"k": "king", "p": "pawn"}
_CASTLINGS = {"e1": {"a1": "c1", "h1": "g1"}, "e8": {"a8": "c8", "h8": "g8"}}  # [king][rook]: the king's target
_WHITE = {"fill": "#fffdf7", "color": "#1d1b18"}
_BLACK = {"fill": "#35322e", "color": "#e9e2d2"}


class ChessRenderer(ChequeredRenderer):
    warning = ", in check"

    @property
    def is_turned(self) -> bool:
        return self.seat == 1

    def move_name(self, position: Position, move: int) -> str:
        assert isinstance(position.state, Board)
        return san.write_moves(position.state, [move])[0]

    def move_number(self, position: Position) -> int:
        assert isinstance(position.state, Board)
        return position.state.move_number

    def piece_name(self, mark: str) -> str:
        return f"{'white' if mark.isupper() else 'black'} {_NAMES.get(mark.lower(), mark)}"

    def refusal(self, position: Position, path: Path) -> str:
        if len(path) > 2 or not set(path) <= set(self.grid.names):
            return "choose the piece that the pawn becomes" * (len(path) == 3)
        return broken_rule(position, self.cells(position, ()), [self.grid.cell(name) for name in path])

    def shortcuts(self, position: Position, picked: Path, ways: Mapping[Path, int]) -> dict[str, Path]:
        """The king and then its rook castle."""
        if len(picked) != 1 or self.cells(position, ())[self.grid.cell(picked[0])].lower() != "k":
            return {}
        castlings = _CASTLINGS.get(picked[0], {})
        return {rook: (target,) for rook, target in castlings.items() if (*picked, target) in ways}

    def path(self, position: Position, move: int) -> Path:
        text = position.move_text(move)
        return text[:2], text[2:4], *(_PROMOTIONS[letter] for letter in text[4:])

    def diagram(self, position: Position) -> str:
        if not self.is_turned:
            return position.diagram()
        *ranks, files = position.diagram().splitlines()
        return "\n".join(line[:3] + line[3:][::-1] for line in [*reversed(ranks), files])

    def surface(self) -> Markup:
        return _PIECES + super().surface()

    def piece(self, mark: str, box: Box) -> Markup:
        if mark.lower() not in "pnbrqk":
            return stone(box, mark != "x", 36)
        colours = _WHITE if mark.isupper() else _BLACK
        return tag("use", href=f"#selfplay-chess-{mark.lower()}", x=box.x, y=box.y, **colours)

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        choices = {_PROMOTIONS[letter]: Spot(box) for letter, box in self._promotions(picked).items()}
        covered = [spot.box for spot in choices.values()]
        return {name: one for name, one in super().spots(position, picked).items() if one.box not in covered} | choices

    def scene(self, position: Position, marks: Marks) -> Markup:
        pieces = super().scene(position, marks)
        choices = self._promotions(marks.picked)
        if not choices:
            return pieces
        drawn = (
            box.rect("#fff", rx=8) + self.piece(letter if position.mover else letter.upper(), box)
            for letter, box in choices.items()
        )
        return pieces + self.area.rect("#000", opacity=0.4) + joined(drawn)

    def _promotions(self, picked: Path) -> dict[str, Box]:
        """Two squares are a whole move, unless a piece is still to be chosen.

        The choices stand along the file, but not on the pawn's square, where a second click would choose one unseen.
        """
        if len(picked) < 2:
            return {}
        target = self.grid.cell(picked[1])
        step = 8 if target < 8 else -8
        return {letter: self.boxes[target + step * place] for place, letter in enumerate(_PROMOTIONS, 1)}


RENDERER = ChessRenderer
