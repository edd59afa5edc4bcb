"""How the two hands fit in each suit. It needs only the partnership's own cards, and which cards have been played."""

from selfplay.games.bridge.vocabulary import LEAD, ROLE, STRAIN, SUITS, Partnership, role_of, top_cards
from selfplay.vocabulary import Terms, features, lowest, table, tapered

HOLDINGS = ["".join(letter for at, letter in enumerate("AKQJ") if held >> at & 1) or "none" for held in range(16)]


@features(
    holding=tapered(table(ROLE, HOLDINGS, 7)),
    shape=tapered(table(ROLE, 8, 5)),
    top_tricks=tapered(table(STRAIN, LEAD, 14)),
    unstopped=tapered(table(STRAIN, LEAD, 4)),
)
def suits(us: Partnership, them: Partnership, f: Terms) -> None:
    """`holding` and `shape` go by the longer hand's length, and `shape` by the shorter one's too.

    holding: The honours held together in a suit
    shape: How a suit is split between the two hands
    top_tricks: Tricks that can be cashed from the top
    unstopped: Suits with no stopper
    """
    top_tricks = unstopped = 0
    for suit in SUITS:
        longer = max(len(us.hand & suit), len(us.partner & suit))
        held = top_cards(us, suit, 7)
        f.holding[role_of(us, suit), int(held) & 15, min(longer, 6)] += 1
        f.shape[role_of(us, suit), min(longer, 7), min(len(us.cards & suit) - longer, 4)] += 1
        top_tricks += min(lowest(~held), longer)
        unstopped += lowest(held) >= longer and len((us.left | us.right) & suit) > 2 * longer
    f.top_tricks[bool(us.trumps), us.on_lead, min(top_tricks, 13)] += 1
    f.unstopped[bool(us.trumps), us.on_lead, min(unstopped, 3)] += 1
