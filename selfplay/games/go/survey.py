"""A survey of the board for the side to move: which stones are as good as lost, and how the groups stand without them.

Dead stones would otherwise spoil the eyes and the territory of the group that surrounds them.
"""

from selfplay.native.primitives import copy, struct_at
from selfplay.native.structs import Byte, Span, Struct, UInt16, array, size_of

from .ladders import LONGEST_LADDER, can_be_caught, can_escape
from .points import (
    EVERYWHERE,
    NOWHERE,
    SIZE,
    WORDS,
    Points,
    Word,
    any_of,
    both,
    count,
    either,
    first_of,
    flood,
    load,
    meet,
    neighbours,
    single,
    store,
    without,
)
from .view import Stones, group_points, stones_of

# What becomes of stones. The first four are said of chains, and the others of groups.
IN_ATARI, IN_A_LADDER, CAUGHT, CAPTURED_NEXT, OUTMATCHED, STANDING = range(6)
NO_EYE, ONE_EYE, EYE_AND_A_HALF, TWO_EYES = range(4)
NO_RACE, BEHIND, LEVEL, AHEAD = range(4)

_MOST_UNITS = SIZE + 2  # A chain may be listed on its own, and again in its group; the list stops when it is full.
_MOST_DEAD_TERRITORY = 4
_UNSETTLED_SPACE = 3  # points, from which an eye space can make two eyes if its owner moves first
_LIVING_SPACE = 7


class Unit(Struct):
    """A chain in danger, or a group."""

    is_theirs: Byte  # 0 for the mover's, and 1 for the other side's
    fate: Byte  # 0 in atari, 1 open to a ladder, 2 caught, 3 the mover's next capture, 4 a dead group, 5 any other
    eyes: Byte  # 0 none, 1 one, 2 one and a half, 3 two
    race: Byte  # by liberties, against its weakest neighbour without two eyes: 0 none, 1 behind, 2 level, 3 ahead
    stones: UInt16  # how many it has
    territory: UInt16  # a group's, as in `Stones`
    liberties: UInt16  # empty points beside its stones
    contacts: UInt16  # for a chain, the enemy stones that touch it; for a group, the neutral points on its border


_UNIT_BYTES = size_of(Unit)


class Survey(Struct):
    """What `survey_board` finds. Make one with `local(Survey)`."""

    units: int  # how many there are
    _units: Span[Byte] = array(_MOST_UNITS * _UNIT_BYTES)
    _points: Span[Word] = array(_MOST_UNITS * WORDS)

    def unit(self, nth: int) -> Unit:
        """The chains in danger come first, then the dead groups, and then the others."""
        return struct_at(Unit, self._units, nth * _UNIT_BYTES)


def survey_board(mover: Stones, survey: Survey) -> None:
    """Reads the ladders, lifts the stones that are as good as lost, and lists what it finds."""
    ours, theirs = stones_of(mover)
    our_losses = _list_chains(survey, ours, theirs, False)
    their_losses = _list_chains(survey, theirs, ours, True)
    ours = without(ours, our_losses)
    theirs = without(theirs, their_losses)
    first = _list_groups(survey, ours, theirs)
    dead = _keep_dead_groups(survey, first)
    if any_of(dead):
        first = _list_groups(survey, without(ours, dead), without(theirs, dead))
    for nth in range(first, survey.units):
        survey.unit(nth).race = _race(survey, first, nth)


def _add(survey: Survey, points: Points, is_theirs: bool, fate: int, stones: int) -> Unit:
    nth = min(survey.units, _MOST_UNITS - 1)
    survey.units = nth + 1
    store(survey._points, nth, points)
    unit = survey.unit(nth)
    unit.is_theirs = is_theirs
    unit.fate = fate
    unit.stones = stones
    return unit


def _list_chains(survey: Survey, friends: Points, enemies: Points, is_theirs: bool) -> Points:
    """Gives the stones that are lost: those that cannot escape and, of the waiting side, the largest that could."""
    first = survey.units
    lost = NOWHERE
    largest = 0
    left = friends
    while any_of(left):
        chain = flood(single(first_of(left)), friends)
        left = without(left, chain)
        liberties = count(without(neighbours(chain), either(friends, enemies)))
        if liberties == 1:
            fate = IN_ATARI if can_escape(chain, friends, enemies, LONGEST_LADDER) else CAUGHT
        elif liberties == 2 and can_be_caught(chain, friends, enemies, LONGEST_LADDER):
            fate = IN_A_LADDER
        else:
            continue
        unit = _add(survey, chain, is_theirs, fate, count(chain))
        unit.liberties = liberties
        unit.contacts = count(both(neighbours(chain), enemies))
        if fate == CAUGHT:
            lost = either(lost, chain)
        elif is_theirs:
            largest = max(largest, _worth(unit))
    for nth in range(first, survey.units):  # Equals are all taken, so that turning the board changes nothing.
        if survey.unit(nth).fate != CAUGHT and _worth(survey.unit(nth)) == largest:
            survey.unit(nth).fate = CAPTURED_NEXT
            lost = either(lost, load(survey._points, nth))
    return lost


def _worth(chain: Unit) -> int:
    return 2 * chain.stones + chain.contacts


def _list_groups(survey: Survey, ours: Points, theirs: Points) -> int:
    """Gives the number of the first."""
    first = survey.units
    empty = without(EVERYWHERE, either(ours, theirs))
    our_territory, our_joined, our_sheltered = group_points(ours, theirs, empty)
    their_territory, their_joined, their_sheltered = group_points(theirs, ours, empty)
    neutral = without(empty, either(our_territory, their_territory))
    for is_theirs in (False, True):
        left = theirs if is_theirs else ours
        while any_of(left):
            whole = flood(single(first_of(left)), their_joined if is_theirs else our_joined)
            stones = both(whole, left)
            group = _add(survey, whole, is_theirs, STANDING, count(stones))
            group.territory = count(without(both(whole, empty), neutral))
            group.liberties = count(both(neighbours(stones), empty))
            group.contacts = count(both(neighbours(without(whole, neutral)), neutral))
            group.eyes = _eyes(both(whole, their_sheltered if is_theirs else our_sheltered))
            left = without(left, whole)
    return first


def _eyes(space: Points) -> int:
    if not any_of(space):
        return NO_EYE
    size = count(space)
    if size >= _LIVING_SPACE or count(flood(single(first_of(space)), space)) < size:
        return TWO_EYES
    return EYE_AND_A_HALF if size >= _UNSETTLED_SPACE else ONE_EYE


def _surroundings(survey: Survey, nth: int) -> Points:
    near = neighbours(load(survey._points, nth))
    return either(near, neighbours(near))


def _strength(group: Unit) -> int:
    return group.liberties + group.territory + 2 * group.eyes + SIZE * (group.eyes == TWO_EYES)


def _is_outmatched(survey: Survey, first: int, nth: int) -> bool:
    """Whether a group has no room to live, and all the enemy groups round it are stronger."""
    group = survey.unit(nth)
    if group.eyes > ONE_EYE or group.territory > _MOST_DEAD_TERRITORY:
        return False
    around = _surroundings(survey, nth)
    for other in range(first, survey.units):
        rival = survey.unit(other)
        is_neighbour = rival.is_theirs != group.is_theirs and meet(around, load(survey._points, other))
        if is_neighbour and _strength(rival) <= _strength(group) + 1:
            return False
    return True


def _keep_dead_groups(survey: Survey, first: int) -> Points:
    """Gives their points. If there are any, the other groups leave the list, to be worked out again."""
    dead = NOWHERE
    for nth in range(first, survey.units):
        if _is_outmatched(survey, first, nth):
            survey.unit(nth).fate = OUTMATCHED
            dead = either(dead, load(survey._points, nth))
    if any_of(dead):
        kept = first
        for nth in range(first, survey.units):
            if kept < nth:
                copy(survey.unit(kept), survey.unit(nth))
            kept += survey.unit(nth).fate == OUTMATCHED
        survey.units = kept
    return dead


def _race(survey: Survey, first: int, nth: int) -> int:
    group = survey.unit(nth)
    if group.eyes == TWO_EYES:
        return NO_RACE
    around = _surroundings(survey, nth)
    fewest = SIZE
    for other in range(first, survey.units):
        rival = survey.unit(other)
        if rival.is_theirs != group.is_theirs and rival.eyes < TWO_EYES and meet(around, load(survey._points, other)):
            fewest = min(fewest, rival.liberties)
    if fewest == SIZE:
        return NO_RACE
    return AHEAD if group.liberties > fewest else LEVEL if group.liberties == fewest else BEHIND
