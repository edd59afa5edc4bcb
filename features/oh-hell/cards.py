"""Each card and each suit, by what it is good for when we want more tricks than we expect, or fewer."""

from selfplay.vocabulary import Terms, features, lowest, table
from selfplay.vocabulary.oh_hell import (
    NO_BID,
    Hand,
    above,
    below,
    can_be_ruffed,
    expected_tricks,
    suit_of,
    trick_chance,
)

AIM = table(["points only", "no more", "fewer", "as expected", "more"])
KIND = table(["side", "can be ruffed", "trump"])
FEW = table(["0", "1", "2", "3 or more"])


@features(
    card=table(AIM, KIND, FEW, FEW),  # by the opponents' cards above it, and below it
    lowest_card=table(AIM, ["side", "trump"], ["alone in the suit", "safe", "can be ducked", "highest"]),
    void=table(AIM, ["no trumps", "trumps"]),
    choice=table(AIM, ["second", "third"], ["must lose", "must beat", "free"]),
)
def cards(us: Hand, them: Hand, f: Terms) -> None:
    """
    card: The cards in hand, for the bid
    lowest_card: Each suit's lowest card
    void: Void suits
    choice: A choice to win or lose this trick
    """
    aim = aim_of(us)
    against = us.left | us.right
    for card in us.cards:
        kind = 2 if card in us.trumps else int(can_be_ruffed(us, card))
        f.card[aim, kind, min(len(against & above(card)), 3), min(len(against & below(card)), 3)] += 1
    for two in range(0, 52, 13):
        suit = suit_of(two)
        if us.cards & suit:
            f.lowest_card[aim, two in us.trumps, danger(us, lowest(us.cards & suit))] += 1
        elif us.cards and two not in us.trumps and against & suit:
            f.void[aim, bool(us.cards & us.trumps)] += 1
    if us.playable and us.led:
        can_beat, can_lose = bool(us.playable & us.beating), bool(us.playable & ~us.beating)
        f.choice[aim, us.place - 1, can_beat + (can_beat and can_lose)] += 1


def aim_of(us: Hand) -> int:
    needed = us.bid - us.won
    in_hand = needed - (trick_chance(us) > 0.5)
    if us.bid == NO_BID or not 0 <= in_hand <= len(us.cards):
        return 0
    if in_hand == 0:
        return 1
    surplus = expected_tricks(us) - needed
    return 2 if surplus > 0.3 else 3 if surplus > -0.3 else 4


def danger(us: Hand, card: int) -> int:
    """Whether the opponents can play under our lowest card of a suit, and so make it win."""
    left, right = us.left & suit_of(card), us.right & suit_of(card)
    if not left | right:
        return 0
    must_beat = (bool(left) and not left & below(card)) or (bool(right) and not right & below(card))
    return 1 if must_beat else 2 if (left | right) & above(card) else 3
