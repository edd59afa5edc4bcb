"""What the lie of all four hands is worth. It starts after the first trick, so a deal is valued by two hands alone."""

from selfplay.games.bridge.vocabulary import LEAD, ROLE, SUITS, Partnership, role_of
from selfplay.vocabulary import Squares, Terms, features, highest, only, table, tapered

OWNER = table(["ours", "theirs"])


def winners(hand: Squares, partner: Squares, left: Squares, right: Squares) -> tuple[int, int]:
    """The tricks that two hands can cash in a suit from the top, and those that it gives once it is set up."""
    longer = max(len(hand), len(partner))
    guards = max(len(left), len(right))
    tops = len((hand | partner) >> highest(left | right) + 1)
    return longer if tops >= guards else min(tops, longer), max(longer - guards, 0) * (0 < tops < guards)


def finesses(hand: Squares, before: Squares, live: Squares) -> int:
    """Whether the hand has the second highest card, guarded, behind the highest; or the first and third behind it."""
    if len(live) < 3:
        return 0
    first = highest(live)
    second = highest(live ^ only(first))
    third = highest(live ^ only(first) ^ only(second))
    return (first in before and second in hand and len(hand) > 1) or (
        first in hand and second in before and third in hand
    )


def ruffs(hand: Squares, partner: Squares, suit: Squares, trumps: Squares) -> int:
    """How often the hand could ruff its partner's cards of a side suit, if it is the shorter in trumps."""
    if len(hand & trumps) > len(partner & trumps):
        return 0
    return max(min(len(partner & suit) - len(hand & suit), len(hand & trumps) - len(hand & suit)), 0)


def count(
    us: Partnership, owner: int, hand: Squares, partner: Squares, left: Squares, right: Squares, f: Terms
) -> None:
    on_lead = us.on_lead != bool(owner)
    cashing = 0
    for suit in SUITS:
        role = role_of(us, suit)
        live = (hand | partner | left | right) & suit
        sure, long = winners(hand & suit, partner & suit, left & suit, right & suit)
        if role == 2:
            sure = min(
                sure, len(left & suit) if left & us.trumps else 13, len(right & suit) if right & us.trumps else 13
            )
            f.ruffs[owner, on_lead] += ruffs(hand, partner, suit, us.trumps) + ruffs(partner, hand, suit, us.trumps)
        f.winners[owner, role, on_lead] += sure
        f.long_cards[owner, role] += long
        f.longest[owner, role] += max(len(hand & suit), len(partner & suit))
        f.finesses[owner, role] += finesses(hand & suit, right, live) + finesses(partner & suit, left, live)
        cashing += sure
    f.spare_winners[owner, on_lead] += max(cashing - us.tricks_left, 0)


@features(
    winners=tapered(table(OWNER, ROLE, LEAD)),
    spare_winners=tapered(table(OWNER, LEAD)),
    long_cards=tapered(table(OWNER, ROLE)),
    longest=tapered(table(OWNER, ROLE)),
    finesses=tapered(table(OWNER, ROLE)),
    ruffs=tapered(table(OWNER, LEAD)),
)
def play(us: Partnership, them: Partnership, f: Terms) -> None:
    """
    winners: Sure winners
    spare_winners: More winners than there are tricks left
    long_cards: Long cards that can be set up
    longest: The longer hand's length in each suit
    finesses: Finesses that will work
    ruffs: Ruffs in the hand with fewer trumps
    """
    if us.tricks_left < 13:
        count(us, 0, us.hand, us.partner, us.left, us.right, f)
        count(us, 1, us.left, us.right, us.partner, us.hand, f)
