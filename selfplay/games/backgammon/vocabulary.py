"""The names for writing backgammon features. `Men` lists what `us` and `them` have, each by its own numbering."""

from selfplay.evaluation import vocabulary
from selfplay.evaluation.vocabulary import *  # noqa: F403
from selfplay.evaluation.vocabulary import Squares, table
from selfplay.games.backgammon.board import BAR, HOME, OFF
from selfplay.games.backgammon.view import Men
from selfplay.native.structs import Table

TURN = table(["waiting", "to roll"])  # indexed by `us.to_move`

_REACH = 12


def _escapes(blocked: int) -> int:
    """Bit 12 - n of `blocked` is set if the point n pips ahead is."""

    def is_open(pips: int) -> bool:
        return not blocked >> _REACH - pips & 1

    return sum(is_open(a + b) and (is_open(a) or is_open(b)) for a in range(1, 7) for b in range(1, 7))


_ESCAPES = Table(int, map(_escapes, range(2**_REACH)))


def escapes(blocked: Squares, point: int) -> int:
    """With how many of the 36 rolls a man on the point could move by both dice."""
    return _ESCAPES[int(blocked << _REACH >> point & 2**_REACH - 1)]


__all__ = ["BAR", "HOME", "OFF", "TURN", "Men", "escapes"]
__all__ += vocabulary.__all__
