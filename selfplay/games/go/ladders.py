"""Ladders: whether a chain that is short of liberties can be chased to its capture. Ko is ignored."""

from . import WIDTH
from .points import (
    EVERYWHERE,
    Points,
    any_of,
    both,
    count,
    east,
    either,
    first_of,
    flood,
    in_two,
    neighbours,
    north,
    single,
    south,
    west,
    without,
)

LONGEST_LADDER = 2 * WIDTH  # in ataris


def can_escape(chain: Points, friends: Points, enemies: Points, steps: int) -> bool:
    """Whether a chain in atari gets away if its owner moves first: by capturing a neighbour, or by running."""
    empty = without(EVERYWHERE, either(friends, enemies))
    if steps == 0 or _any_in_atari(both(neighbours(chain), enemies), enemies, empty):
        return True
    extension = both(neighbours(chain), empty)
    friends = either(friends, extension)
    chain = flood(either(chain, extension), friends)
    liberties = count(without(both(neighbours(chain), empty), extension))
    return liberties > 2 or (liberties == 2 and not can_be_caught(chain, friends, enemies, steps - 1))


def can_be_caught(chain: Points, friends: Points, enemies: Points, steps: int) -> bool:
    """Whether a chain with two liberties is lost if the enemy moves first."""
    liberties = without(neighbours(chain), either(friends, enemies))
    first = single(first_of(liberties))
    if not can_escape(chain, friends, either(enemies, first), steps):
        return True
    return not can_escape(chain, friends, either(enemies, without(liberties, first)), steps)


def _any_in_atari(candidates: Points, stones: Points, empty: Points) -> bool:
    candidates = without(candidates, in_two(north(empty), south(empty), east(empty), west(empty)))
    while any_of(candidates):
        chain = flood(single(first_of(candidates)), stones)
        if count(both(neighbours(chain), empty)) <= 1:
            return True
        candidates = without(candidates, chain)
    return False
