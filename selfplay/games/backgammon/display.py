"""A backgammon board for a terminal."""

from collections.abc import Sequence

from selfplay.games.backgammon.board import BAR, OFF, Board
from selfplay.games.backgammon.notation import men_by_point

SEAT_NAMES = ("X", "O")
_ROWS = 5


def pips(men: Sequence[int]) -> int:
    """The pip count of one side's men."""
    return sum(point * count for point, count in enumerate(men))


def draw(board: Board) -> str:
    """The men stay where they are from turn to turn. The points have the numbers of the side to move."""
    sides = [men_by_point(board, seat) for seat in range(2)]
    top = range(13, 25)
    bottom = range(12, 0, -1)
    edge = "+" + "-" * 19 + "+" + "-" * 19 + "+"
    lines = [_numbers(board, top), edge]
    lines += [_row([_man(sides, point, row) for point in top], "|") for row in range(_ROWS)]
    lines.append(_row([""] * 12, "|"))
    lines += [_row([_man(sides, point, row) for point in bottom], "|") for row in reversed(range(_ROWS))]
    lines += [edge, _numbers(board, bottom)]
    for seat, line in ((1, 2), (0, 2 + 2 * _ROWS)):
        men = sides[seat]
        lines[line] += f"  {SEAT_NAMES[seat]}: {pips(men)} pips, {men[BAR]} on the bar, {men[OFF]} off"
    if all(map(pips, sides)):
        action = "play {}-{}".format(*divmod(board.roll, 10)) if board.roll else "roll"
        lines[2 + _ROWS] += f"  {SEAT_NAMES[board.turn]} to {action}"
    return "\n".join(line.rstrip() for line in lines)


def _numbers(board: Board, points: range) -> str:
    return _row([str(BAR - point if board.turn else point) for point in points], " ")


def _man(sides: list[list[int]], point: int, row: int) -> str:
    """What shows in one row of X's point. A pile that is too tall ends with its count."""
    seat = 0 if sides[0][point] else 1
    count = sides[seat][BAR - point if seat else point]
    if row == _ROWS - 1 and count > _ROWS:
        return str(count)
    return SEAT_NAMES[seat] if row < count else ""


def _row(cells: list[str], wall: str) -> str:
    left, right = ("".join(f"{cell:>3}" for cell in half) for half in (cells[:6], cells[6:]))
    return f"{wall}{left} {wall}{right} {wall}"
