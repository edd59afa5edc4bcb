"""The race. A lead is measured against the luck still to come, which grows as the square root of the pips left."""

import math

from selfplay.vocabulary import COUNT, Squares, Terms, features, only, table, tapered
from selfplay.vocabulary.backgammon import BAR, HOME, OFF, Men

CONTACT = table(["race", "under 10", "under 25", "under 50", "under 90", "under 140", "more"])
HALF_A_ROLL = 4  # pips that the turn is worth


@features(
    count=tapered(COUNT),
    lead=CONTACT,
    large_lead=CONTACT,
    wastage=COUNT,
    crossovers=COUNT,
    rolls_ahead=table(["0", "1", "2", "3", "more"]),
)
def pips(us: Men, them: Men, f: Terms) -> None:
    """
    count: Pip count
    lead: A lead in the race
    large_lead: A large lead in the race
    wastage: Pips that bearing off will waste
    crossovers: Crossovers still needed
    rolls_ahead: Rolls ahead in bearing off
    """
    luck = math.sqrt(us.pips + them.pips + 1)
    lead = (them.pips - us.pips + (HALF_A_ROLL if us.to_move else -HALF_A_ROLL)) / luck
    f.count += us.pips / 10
    if lead > 0:
        contact = contact_left(us, them)
        f.lead[contact] += min(lead, 2.0)
        f.large_lead[contact] += max(lead - 2, 0.0)
    if not us.in_contact:
        f.wastage += wastage(us) / luck
        f.crossovers += crossovers(us) / luck
        ahead = rolls_needed(them) - rolls_needed(us) - (not us.to_move)
        if ahead >= 0 and max(us.rearmost, them.rearmost) <= 4:
            f.rolls_ahead[min(ahead, 4)] += 1


def contact_left(us: Men, them: Men) -> int:
    """The pips that the nearer side must move to get all its men past, as an index of CONTACT."""
    if not us.in_contact:
        return 0
    total = min(pips_to_pass(us, them), pips_to_pass(them, us))
    return 1 + (total >= 10) + (total >= 25) + (total >= 50) + (total >= 90) + (total >= 140)


def pips_to_pass(us: Men, them: Men) -> int:
    last = BAR - them.rearmost
    total = 0
    for point in us.held & ~(only(last + 1) - 1):
        total += us.men[point] * (point - last + 1)
    return total


def wastage(us: Men) -> int:
    """Pips that bearing off will waste, by Tom Keith's count: for men piled on low points, and gaps on high ones."""
    piled = 2 * max(us.men[1] - 1, 0) + max(us.men[2] - 1, 0) + max(us.men[3] - 3, 0)
    return piled + len(Squares(0b1110000) & ~us.held)


def crossovers(us: Men) -> int:
    """How many times a man must still enter a new quarter of the board, or leave it."""
    total = 15 - us.men[OFF]
    for point in us.held & ~HOME:
        total += us.men[point] * ((point - 1) // 6)
    return total


def rolls_needed(us: Men) -> int:
    return (16 - us.men[OFF]) // 2
