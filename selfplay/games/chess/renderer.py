"""Chess. The pieces are outlines in pieces.svg, so they need no font."""

from importlib import resources

from markupsafe import Markup

from selfplay.drawing.grid import ChequeredRenderer, stone
from selfplay.drawing.renderer import Marks, Path, Spot
from selfplay.drawing.svg import Box, joined, tag
from selfplay.games.chess import san
from selfplay.games.chess.board import Board
from selfplay.rules.position import Position

_PIECES = Markup(resources.files(__package__).joinpath("pieces.svg").read_text(encoding="utf-8"))
_PROMOTIONS = {"q": "queen", "r": "rook", "b": "bishop", "n": "knight"}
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
        return super().spots(position, picked) | choices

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
        """Two squares are a whole move, unless a piece is still to be chosen. The choices stand along the file."""
        if len(picked) < 2:
            return {}
        target = self.grid.cell(picked[1])
        step = 8 if target < 8 else -8
        return {letter: self.boxes[target + step * place] for place, letter in enumerate(_PROMOTIONS)}


RENDERER = ChessRenderer
