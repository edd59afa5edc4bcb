"""Ladders, dead stones and capturing races, and the count once the dead stones are lifted. It is read for the mover."""

import math

from selfplay.vocabulary import COUNT, Terms, features, local, table, tapered
from selfplay.vocabulary.go import Stones, Survey, Unit, survey_board

OWNER = ["ours", "theirs"]
FATES = ["in atari", "in a ladder", "caught", "captured next"]
EYES = ["no eye", "one eye", "one and a half", "two eyes"]
RACE = ["no race", "behind", "level", "ahead"]
CAUGHT, DEAD, STANDING = 2, 4, 5
TWO_EYES = 3
BY_FATE = tapered(table(OWNER, FATES, ["1", "2"]))  # The last index is the liberties.
BY_ROOM = tapered(table(OWNER, EYES, 13))
BY_RACE = tapered(table(OWNER, EYES[:TWO_EYES], RACE))
WHEN_DEAD = tapered(table(OWNER, EYES[:2], 9))
LARGEST_LEAD = 16


@features(
    chain=BY_FATE,
    chain_stones=BY_FATE,
    chain_contacts=BY_FATE,
    threats=table(OWNER, 4),
    dead_group=WHEN_DEAD,
    dead_stones=WHEN_DEAD,
    group=BY_ROOM,
    points=BY_ROOM,
    racer=BY_RACE,
    racer_points=BY_RACE,
    liberties=tapered(table(OWNER, EYES[:TWO_EYES], 10)),
    border=tapered(table(OWNER, EYES)),
    lead=tapered(COUNT),
    lead_by_size=tapered(table(2 * LARGEST_LEAD + 1)),
    once=True,
)
def fights(us: Stones, them: Stones, f: Terms) -> None:
    """
    chain: Chains in danger
    chain_stones: Stones in danger
    chain_contacts: Enemy stones that touch a chain in danger
    threats: Chains that need saving at once
    dead_group: Dead groups, by their liberties
    dead_stones: Dead stones, by their groups' liberties
    group: Groups, by their eyes and territory
    points: Points held, by their groups' eyes and territory
    racer: Groups in a capturing race
    racer_points: Points at stake in a capturing race
    liberties: Points of groups without two eyes, by their liberties
    border: Neutral points beside groups
    lead: The lead without dead stones
    lead_by_size: The lead, by its size
    """
    survey = local(Survey)
    survey_board(us, survey)
    lead = us.komi - them.komi
    our_threats = their_threats = 0
    for nth in range(survey.units):
        unit = survey.unit(nth)
        if unit.fate == STANDING:
            standing_group(unit, f)
            lead += (unit.stones + unit.territory) * (1 - 2 * unit.is_theirs)
        elif unit.fate == DEAD:
            f.dead_group[unit.is_theirs, unit.eyes, min(unit.liberties, 8)] += 1
            f.dead_stones[unit.is_theirs, unit.eyes, min(unit.liberties, 8)] += unit.stones
        else:
            chain_in_danger(unit, f)
            our_threats += unit.fate != CAUGHT and not unit.is_theirs
            their_threats += unit.fate != CAUGHT and unit.is_theirs == 1
    f.threats[0, min(our_threats, 3)] += 1
    f.threats[1, min(their_threats, 3)] += 1
    f.lead += lead
    f.lead_by_size[LARGEST_LEAD + min(max(math.floor(lead), -LARGEST_LEAD), LARGEST_LEAD)] += 1


def chain_in_danger(chain: Unit, f: Terms) -> None:
    entry = chain.is_theirs, chain.fate, chain.liberties - 1
    f.chain[entry] += 1
    f.chain_stones[entry] += chain.stones
    f.chain_contacts[entry] += chain.contacts


def standing_group(group: Unit, f: Terms) -> None:
    points = group.stones + group.territory
    f.group[group.is_theirs, group.eyes, min(group.territory, 12)] += 1
    f.points[group.is_theirs, group.eyes, min(group.territory, 12)] += points
    f.border[group.is_theirs, group.eyes] += group.contacts
    if group.eyes < TWO_EYES:
        f.racer[group.is_theirs, group.eyes, group.race] += 1
        f.racer_points[group.is_theirs, group.eyes, group.race] += points
        f.liberties[group.is_theirs, group.eyes, min(group.liberties, 9)] += points
