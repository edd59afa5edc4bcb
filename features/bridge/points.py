"""The point count: honours and length. It needs only the partnership's own cards, and which cards have been played."""

from selfplay.games.bridge.vocabulary import LEAD, ROLE, STRAIN, SUITS, Partnership, role_of, top_cards
from selfplay.vocabulary import COUNT, Terms, features, table, tapered

HONOURS = ("ace", "king", "queen", "jack", "ten", "nine")
PLACES = len(HONOURS)


@features(
    won=COUNT,
    tricks_left=tapered(STRAIN),
    lead=tapered(table(STRAIN, LEAD)),
    honour=tapered(table(ROLE, HONOURS)),
    length=tapered(table(ROLE, 9)),
    trumps=tapered(COUNT),
)
def points(us: Partnership, them: Partnership, f: Terms) -> None:
    """An honour counts for us if it is ours, and against us if not. Once the ace is played, the king counts as one.

    won: Tricks already won
    tricks_left: Tricks still to be played
    lead: Having the lead
    honour: High cards
    length: The length of each suit
    trumps: Trumps, less the opponents'
    """
    theirs = us.left | us.right
    f.won += us.won
    f.tricks_left[bool(us.trumps)] += us.tricks_left
    f.lead[bool(us.trumps), us.on_lead] += 1
    f.trumps += len(us.cards & us.trumps) - len(theirs & us.trumps)
    for suit in SUITS:
        role = role_of(us, suit)
        held = top_cards(us, suit, PLACES)
        for place in range(min(len((us.cards | theirs) & suit), PLACES)):
            f.honour[role, place] += 1 if place in held else -1
        f.length[role, min(len(us.hand & suit), 8)] += 1
        f.length[role, min(len(us.partner & suit), 8)] += 1
