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


class _Walk(Struct):
    """The ways of playing a roll, as they are tried."""

    men: Span[Int8] = array(PLACES)
    blocked: Squares
    targets: Squares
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
    walk = local(_Walk)
    held = Squares(0)
    ours, theirs = board.men_of(board.turn), board.men_of(1 - board.turn)
    for point in range(1, PLACES):
        walk.men[point] = ours[point]
        held |= Squares(int(ours[point] > 0)) << point
    for point in range(1, BAR):
        walk.blocked |= Squares(int(theirs[BAR - point] > 1)) << point
        walk.targets |= Squares(int(theirs[BAR - point] == 1)) << point
    high = board.roll // 10
    low = board.roll % 10
    walk.first = found.count
    walk.dice[0] = high
    walk.dice[1] = low
    if high == low:
        walk.dice[2] = walk.dice[3] = high
    _extend(walk, found, held, BAR, 0, 0, 0, Squares(0))
    if high != low:
        walk.dice[0] = low
        walk.dice[1] = high
        _extend(walk, found, held, BAR, 0, 0, 0, Squares(0))


def _sources(held: Squares, blocked: Squares, die: int) -> Squares:
    """The points from which a man may move by one die."""
    free = held & ~(blocked << die) & ~(only(die + 1) - 1)
    if BAR in held:
        return free & only(BAR)
    if held and not held & ~HOME:
        free |= held & only(min(die, highest(held)))
    return free


def _extend(
    walk: _Walk, found: Moves, held: Squares, rear: int, steps: int, move: int, key: int, hits: Squares
) -> None:
    """Tries each way to go on with a move, from points no farther back than `rear`."""
    die = walk.dice[steps]
    sources = _sources(held, walk.blocked, die) & (only(rear + 1) - 1) if die else Squares(0)
    if not sources:
        _offer(walk, found, steps, move, key + mix(int(hits)))
    while sources:
        source = highest(sources)
        sources ^= only(source)
        target = max(source - die, OFF)
        walk.men[source] -= 1
        walk.men[target] += 1
        _extend(
            walk,
            found,
            (held if walk.men[source] else held ^ only(source)) | only(target) & ~only(OFF),
            source if walk.dice[2] else BAR,
            steps + 1,
            move | step_code(source, die) << STEP_BITS * steps,
            key + _POINT_KEYS[target] - _POINT_KEYS[source],
            hits | walk.targets & only(target),
        )
        walk.men[source] += 1
        walk.men[target] -= 1


def _offer(walk: _Walk, found: Moves, steps: int, move: int, result: int) -> None:
    pips = 0
    for die in walk.dice[:steps]:
        pips += die
    if pips < walk.most_pips:
        return
    if pips > walk.most_pips:
        walk.most_pips = pips
        found.count = walk.first
    if not walk.dice[2]:
        for earlier in walk.results[: found.count - walk.first]:
            if earlier == result:
                return
        walk.results[found.count - walk.first] = result
    found.add(move)
