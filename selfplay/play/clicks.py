"""A move put together from clicks."""

from selfplay.drawing.renderer import Path, Renderer
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError


class Clicks:
    """The spots picked so far in one position. After an odd number of them, a piece is in hand."""

    def __init__(self, position: Position, renderer: Renderer, may_move: bool) -> None:
        self._position = position
        self._renderer = renderer
        self._ways = renderer.ways(position) if may_move else {}
        self.picked: Path = ()

    @property
    def _before_hand(self) -> Path:
        return self.picked[: len(self.picked) // 2 * 2]

    def offered(self) -> list[str]:
        return self._next_after(self.picked)

    def shortcuts(self) -> dict[str, Path]:
        return self._renderer.shortcuts(self._position, self.picked, self._ways) if self._ways else {}

    def draggable(self) -> list[str]:
        """The piece that is on its way, and those that can be taken up. Taking one up never ends the move."""
        before = self._before_hand
        others = [spot for spot in self._next_after(before) if (*before, spot) not in self._ways]
        return [*self.picked[-1:], *others] if self._is_under_way else others

    @property
    def _is_under_way(self) -> bool:
        return bool(self._renderer.held(self.picked))

    def grab(self, spot: str) -> None:
        """Takes up a piece at the start of a drag, and puts back any other."""
        if spot in self.draggable() and not (self._is_under_way and spot == self.picked[-1]):
            self.picked = (*self._before_hand, spot)

    def pick(self, spot: str) -> int | None:
        """Adds a click, and gives the move once it is whole. A piece in hand may be put back, or changed."""
        before = self._before_hand
        if spot in self.offered():
            self.picked += (spot,)
        elif rest := self.shortcuts().get(spot):
            self.picked += rest
        elif self.picked == (*before, spot):
            self.picked = before
        elif spot in self._next_after(before):
            self.picked = (*before, spot)
        elif spot not in self._renderer.spots(self._position, self.picked) and spot in self._position.moves():
            return self._position.move_code(spot)
        else:
            why = self._renderer.refusal(self._position, (*self.picked, spot))
            raise SelfplayError(f"that is not a legal move{': ' + why if why else '; the legal ones are marked'}")
        return self._ways.get(self.picked)

    def _next_after(self, picked: Path) -> list[str]:
        following = (path[len(picked) :] for path in self._ways if path[: len(picked)] == picked)
        return list(dict.fromkeys(rest[0] for rest in following if rest))
