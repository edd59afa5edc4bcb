"""Backgammon's legal moves: one for each position that the roll can lead to.

A player must use both dice if that is possible, or else the larger. Both rules say the same thing: of all the ways to
play, only those that use the most pips on the dice are legal.
"""

from selfplay.games.backgammon.board import BAR, HOME, OFF, PLACES, ROLLS, STEP_BITS, Board, is_double, step_code
from selfplay.native.primitives import highest, local
from selfplay.native.random import mix
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Int8, Span, Struct, Table, array
from selfplay.rules.contract import Moves

MAX_MOVES = 3060  # the ways to share four steps among fifteen men
_POINT_KEYS = Table(int, (mix(point) >> 3 for point in range(PLACES)))


class _PartialMove(Struct):
    """The state of the depth-first search through the ways to play a roll."""

    men: Span[Int8] = array(PLACES)
    blocked: Squares
    blots: Squares
    dice: Span[Int8] = array(5)  # in the order of play, then 0
    first: int  # where our moves begin in the list
    most_pips: int
    # A hash of where each listed move leads. Doubles need none: their steps go from the rear, so no two moves agree.
    results: Span[int] = array(2 * 15 * 15)


def moves(board: Board, found: Moves) -> None:
    if not board.roll:
        for roll in ROLLS:
            if not (board.is_opening and is_double(roll)):
                found.add(roll)
        return
    partial = local(_PartialMove)
    held = Squares(0)
    ours, theirs = board.men_of(board.turn), board.men_of(1 - board.turn)
    for point in range(1, PLACES):
        partial.men[point] = ours[point]
        held |= Squares(int(ours[point] > 0)) << point
    for point in range(1, BAR):
        partial.blocked |= Squares(int(theirs[BAR - point] > 1)) << point
        partial.blots |= Squares(int(theirs[BAR - point] == 1)) << point
    high = board.roll // 10
    low = board.roll % 10
    partial.first = found.count
    partial.dice[0] = high
    partial.dice[1] = low
    if high == low:
        partial.dice[2] = partial.dice[3] = high
    _extend(partial, found, held, BAR, 0, 0, 0, Squares(0))
    if high != low:
        partial.dice[0] = low
        partial.dice[1] = high
        _extend(partial, found, held, BAR, 0, 0, 0, Squares(0))


def _sources(held: Squares, blocked: Squares, die: int) -> Squares:
    """The points from which a man may move by one die."""
    free = held & ~(blocked << die) & ~(only(die + 1) - 1)
    if BAR in held:
        return free & only(BAR)
    if held and not held & ~HOME:
        free |= held & only(min(die, highest(held)))
    return free


def _extend(
    partial: _PartialMove, found: Moves, held: Squares, rear: int, steps: int, move: int, key: int, hits: Squares
) -> None:
    """Tries each way to go on with a move, from points no farther back than `rear`."""
    die = partial.dice[steps]
    sources = _sources(held, partial.blocked, die) & (only(rear + 1) - 1) if die else Squares(0)
    if not sources:
        _offer(partial, found, steps, move, key + mix(int(hits)))
    while sources:
        source = highest(sources)
        sources ^= only(source)
        target = max(source - die, OFF)
        partial.men[source] -= 1
        partial.men[target] += 1
        _extend(
            partial,
            found,
            (held if partial.men[source] else held ^ only(source)) | only(target) & ~only(OFF),
            source if partial.dice[2] else BAR,
            steps + 1,
            move | step_code(source, die) << STEP_BITS * steps,
            key + _POINT_KEYS[target] - _POINT_KEYS[source],
            hits | partial.blots & only(target),
        )
        partial.men[source] += 1
        partial.men[target] -= 1


def _offer(partial: _PartialMove, found: Moves, steps: int, move: int, result: int) -> None:
    pips = 0
    for die in partial.dice[:steps]:
        pips += die
    if pips < partial.most_pips:
        return
    if pips > partial.most_pips:
        partial.most_pips = pips
        found.count = partial.first
    if not partial.dice[2]:
        for earlier in partial.results[: found.count - partial.first]:
            if earlier == result:
                return
        partial.results[found.count - partial.first] = result
    found.add(move)
