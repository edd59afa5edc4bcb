"""A backgammon position as one seat's features see it. Every point is by that seat's own numbering."""

from selfplay.games.backgammon.board import BAR, HOME, OFF, PLACES, POINTS, Board, rearmost
from selfplay.native.primitives import highest
from selfplay.native.squares import Squares
from selfplay.native.structs import Int8, Span
from selfplay.rules.contract import Side, View


class Men(Side):
    """One colour's men. Points are numbered from its own side, and it moves from 24 towards 1."""

    men: Span[Int8]  # on each point, from those borne off (0) to those on the bar (25)
    held: Squares  # the points with any of our men, and the bar
    made: Squares  # the points with two or more
    blocked: Squares  # the points that they have made
    targets: Squares  # the points with one man of theirs
    pips: int  # the pip count: how far all our men have yet to go
    rearmost: int  # the point of our last man
    home_points: int  # how many of our six are made
    in_contact: bool  # whether any man has yet to pass an opponent


def describe(board: Board, seat: int, side: Men) -> None:
    ours, theirs = board.men_of(seat), board.men_of(1 - seat)
    held = made = their_held = their_made = Squares(0)
    pips = 0
    for point in range(PLACES):
        pips += point * ours[point]
        held |= Squares(int(ours[point] > 0)) << point
        made |= Squares(int(ours[point] > 1)) << point
        their_held |= Squares(int(theirs[point] > 0)) << BAR - point
        their_made |= Squares(int(theirs[point] > 1)) << BAR - point
    side.men = ours
    side.pips = pips
    side.held = held & ~Squares(1)
    side.made = made & POINTS
    side.blocked = their_made & POINTS
    side.targets = their_held & ~their_made & POINTS
    side.rearmost = highest(held)
    side.home_points = len(made & HOME)
    side.in_contact = side.rearmost > OFF and bool(their_held & (Squares(1) << side.rearmost) - 1)


def phase(board: Board) -> float:
    return 0.0 if rearmost(board.men_of(0)) + rearmost(board.men_of(1)) > BAR else 1.0


VIEW = View(side=Men, describe=describe, phases=("contact", "race"), phase=phase)
