"""A card player's count: the tricks taken and to come, and how far that is from the bid."""

from selfplay.vocabulary import COUNT, Terms, features
from selfplay.vocabulary.oh_hell import NO_BID, Hand, expected_tricks


@features(won=COUNT, expected=COUNT, yet_to_bid=COUNT, bid_in_reach=COUNT, too_many=COUNT, too_few=COUNT)
def tricks(us: Hand, them: Hand, f: Terms) -> None:
    """
    won: Tricks won
    expected: Tricks still expected
    yet_to_bid: Being yet to bid
    bid_in_reach: A bid that can still be made
    too_many: Expecting too many tricks
    too_few: Expecting too few tricks
    """
    expected = expected_tricks(us)
    needed = us.bid - us.won
    f.won += us.won
    f.expected += expected
    if us.bid == NO_BID:
        f.yet_to_bid += 1
    elif 0 <= needed <= us.tricks_left:
        f.bid_in_reach += 1
        f.too_many += min(max(expected - needed, 0.0), 2.0)
        f.too_few += min(max(needed - expected, 0.0), 2.0)
