"""A backgammon move made one man at a time.

The rules list one move for each position that a roll can lead to. A person may get there in any order.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from selfplay.games.backgammon.board import BAR, OFF, Board
from selfplay.games.backgammon.notation import Step, men_by_point, steps_of

_HOME = 6


@dataclass(frozen=True)
class Men:
    """By each side's own numbering of the points."""

    ours: tuple[int, ...]
    theirs: tuple[int, ...]

    @classmethod
    def of(cls, board: Board, seat: int) -> Self:
        return cls(tuple(men_by_point(board, seat)), tuple(men_by_point(board, 1 - seat)))

    def after(self, steps: Iterable[Step]) -> "Men":
        ours, theirs = list(self.ours), list(self.theirs)
        for source, target in steps:
            ours[source] -= 1
            ours[target] += 1
            if target != OFF and theirs[BAR - target]:
                theirs[BAR - target] = 0
                theirs[BAR] += 1
        return Men(tuple(ours), tuple(theirs))

    def steps(self, die: int) -> Iterator[Step]:
        held = [point for point in range(BAR, OFF, -1) if self.ours[point]]
        for source in [BAR] if BAR in held else held:
            if source > die and self.theirs[BAR - source + die] < 2:
                yield source, source - die
            elif held[0] <= _HOME and source == min(die, held[0]):
                yield source, OFF


def dice_of(board: Board) -> list[int]:
    """Four for a double, and none before the roll."""
    high, low = divmod(int(board.roll), 10)
    return [high, low] * (2 if high == low else 1) if board.roll else []


def orders_of_play(board: Board, legal: Iterable[int]) -> dict[tuple[Step, ...], int]:
    """Each sequence of steps that amounts to one of the legal moves."""
    start = Men.of(board, board.turn)
    move_to = {start.after(steps_of(move)): move for move in legal}
    return {steps: move_to[men] for steps, men in _sequences(start, dice_of(board), ()) if men in move_to}


def _sequences(men: Men, dice: list[int], made: tuple[Step, ...]) -> Iterator[tuple[tuple[Step, ...], Men]]:
    options = [(die, step) for die in set(dice) for step in men.steps(die)]
    if not options:
        yield made, men
    for die, step in options:
        left = list(dice)
        left.remove(die)
        yield from _sequences(men.after([step]), left, (*made, step))
