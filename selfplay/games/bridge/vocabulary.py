"""The names for writing bridge features. `us` is a `Partnership`, and Eval is the tricks that it can expect in all."""

from selfplay.evaluation import vocabulary
from selfplay.evaluation.vocabulary import *  # noqa: F403
from selfplay.evaluation.vocabulary import Squares, highest, only, table
from selfplay.games.bridge.view import Partnership
from selfplay.native.structs import Table
from selfplay.rules.cards import CARDS, RANKS, suit_of

SUITS = Table(Squares, map(suit_of, range(0, CARDS, RANKS)))
"""The cards of each suit: spades, hearts, diamonds and clubs."""
ROLE = table(["no trumps", "trump suit", "side suit"])
"""A table with an entry for each role of a suit, to be indexed by `role_of`."""
STRAIN = table(["no trumps", "a suit"])
"""A table with an entry for each kind of contract, to be indexed by `bool(us.trumps)`."""
LEAD = table(["waiting", "on lead"])
"""A table to be indexed by `us.on_lead`."""


def role_of(us: Partnership, suit: Squares) -> int:
    """0 for any suit at no trumps, 1 for the trump suit and 2 for a side suit."""
    return 0 if not us.trumps else 1 if suit == us.trumps else 2


def top_cards(us: Partnership, suit: Squares, count: int) -> Squares:
    """Which of the suit's `count` highest unplayed cards are ours: bit 0 for the highest, bit 1 for the next, ..."""
    live = (us.cards | us.left | us.right) & suit
    held = Squares(0)
    for place in range(min(count, len(live))):
        card = highest(live)
        live ^= only(card)
        held |= Squares(int(card in us.cards)) << place
    return held


__all__ = ["LEAD", "ROLE", "STRAIN", "SUITS", "Partnership", "role_of", "top_cards"]
__all__ += vocabulary.__all__
