"""Go as features see it: each colour's stones, its chains, and the looser groups that they form."""

from selfplay.native.primitives import struct_at
from selfplay.native.squares import Squares
from selfplay.native.structs import Byte, Span, Struct, UInt16, array, size_of
from selfplay.rules.contract import Side, View

from . import WIDTH
from .board import BLACK, WHITE, Board
from .points import (
    EVERYWHERE,
    SIZE,
    WORDS,
    Points,
    Word,
    any_of,
    both,
    count,
    east,
    either,
    false_eyes,
    first_of,
    flood,
    in_two,
    load,
    neighbours,
    north,
    row_of,
    single,
    south,
    store,
    west,
    without,
)

_MOST_CHAINS = (SIZE + 1) // 2  # of one colour: every other point
_REACH = 3  # steps, within which a stone claims empty points
_FULL_BOARD = 60 * SIZE // 81  # stones, at which the endgame's weights count alone
_OURS = 0
_THEIRS = 1


class Chain(Struct):
    """Stones that are joined along the lines."""

    stones: UInt16  # how many it has
    liberties: UInt16  # the empty points next to it
    outlets: UInt16  # further empty points next to its liberties: where it could run


class Group(Struct):
    """Chains that are joined through their territory or a shared liberty, and so are likely to live or die together."""

    stones: UInt16  # how many it has
    territory: UInt16  # its share of our territory
    eye_space: UInt16  # its territory that borders nothing but the group, false eyes aside
    eyes: Byte  # separate parts of that space, up to 2


_CHAIN_BYTES = size_of(Chain)
_GROUP_BYTES = size_of(Group)


class Stones(Side):
    """One colour's stones."""

    rows: Span[Squares] = array(WIDTH)  # for each row from the bottom, the columns that hold one
    stones: int  # how many we have on the board
    komi: float  # 0 for Black

    territory: int  # empty points that are nearer to our stones than to theirs, and within three steps
    chains: int  # how many we have
    groups: int  # how many we have

    _sets: Span[Word] = array(2 * WORDS)
    _chains: Span[Byte] = array(_MOST_CHAINS * _CHAIN_BYTES)
    _groups: Span[Byte] = array(_MOST_CHAINS * _GROUP_BYTES)

    def chain(self, nth: int) -> Chain:
        """One of our chains, for `nth` below `chains`."""
        return struct_at(Chain, self._chains, nth * _CHAIN_BYTES)

    def group(self, nth: int) -> Group:
        """One of our groups, for `nth` below `groups`."""
        return struct_at(Group, self._groups, nth * _GROUP_BYTES)


def describe(board: Board, seat: int, side: Stones) -> None:
    ours = load(board.stones, seat)
    store(side._sets, _OURS, ours)
    store(side._sets, _THEIRS, load(board.stones, 1 - seat))
    side.stones = count(ours)
    side.komi = board.komi if seat == WHITE else 0.0
    for row in range(WIDTH):
        side.rows[row] = row_of(ours, row)


def stones_of(side: Stones) -> tuple[Points, Points]:
    """Its own, and the other colour's."""
    return load(side._sets, _OURS), load(side._sets, _THEIRS)


def detail(side: Stones) -> None:
    ours, theirs = stones_of(side)
    empty = without(EVERYWHERE, either(ours, theirs))
    _find_chains(side, ours, empty)
    _find_groups(side, ours, theirs, empty)


def _find_chains(side: Stones, ours: Points, empty: Points) -> None:
    left = ours
    found = 0
    while any_of(left):
        stones = flood(single(first_of(left)), ours)
        liberties = both(neighbours(stones), empty)
        chain = side.chain(found)
        chain.stones = count(stones)
        chain.liberties = count(liberties)
        chain.outlets = count(without(both(neighbours(liberties), empty), liberties))
        left = without(left, stones)
        found = found + 1
    side.chains = found


def _territory(ours: Points, theirs: Points, empty: Points) -> Points:
    """Both colours spread over the empty points a step at a time. A point that they reach together is neutral."""
    unclaimed = empty
    for _ in range(_REACH):
        by_us, by_them = both(neighbours(ours), unclaimed), both(neighbours(theirs), unclaimed)
        ours, theirs = either(ours, by_us), either(theirs, by_them)
        unclaimed = without(unclaimed, either(by_us, by_them))
    return without(both(ours, empty), theirs)


def group_points(ours: Points, theirs: Points, empty: Points) -> tuple[Points, Points, Points]:
    """Our territory, all the points that join our stones into groups, and our eye space."""
    territory = _territory(ours, theirs, empty)
    held = either(ours, territory)
    joined = either(held, both(in_two(north(ours), south(ours), east(ours), west(ours)), empty))
    sheltered = without(territory, either(neighbours(without(EVERYWHERE, held)), false_eyes(theirs)))
    return territory, joined, sheltered


def _find_groups(side: Stones, ours: Points, theirs: Points, empty: Points) -> None:
    territory, joined, sheltered = group_points(ours, theirs, empty)
    left = ours
    found = 0
    while any_of(left):
        whole = flood(single(first_of(left)), joined)
        group = side.group(found)
        space = both(whole, sheltered)
        group.stones = count(both(whole, ours))
        group.territory = count(both(whole, territory))
        group.eye_space = count(space)
        group.eyes = _count_eyes(space)
        left = without(left, whole)
        found = found + 1
    side.territory = count(territory)
    side.groups = found


def _count_eyes(space: Points) -> int:
    if not any_of(space):
        return 0
    return 1 + any_of(without(space, flood(single(first_of(space)), space)))


def phase(board: Board) -> float:
    return count(either(load(board.stones, BLACK), load(board.stones, WHITE))) * (1 / _FULL_BOARD)


VIEW = View(
    side=Stones,
    describe=describe,
    detail=detail,
    costly=("territory", "chains", "groups"),
    phases=("opening", "endgame"),
    phase=phase,
    tapered=True,
)
