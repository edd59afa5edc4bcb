"""Oh Hell with cards face down: what a seat sees, and the deals that agree with it."""

from selfplay.games.oh_hell.deal import PLAYERS, Deal, open_moves, play
from selfplay.native.primitives import copy, local
from selfplay.native.random import Random
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Span
from selfplay.rules.cards import CARDS, can_be_dealt
from selfplay.rules.contract import Moves


def observe(deal: Deal, seat: int) -> None:
    for other in range(PLAYERS):
        if other != seat:
            deal.face_down[other] += len(deal.hands[other])
            deal.hands[other] = Squares(0)


def sample(deal: Deal, seat: int, random: Random) -> None:
    """Every deal that agrees with the voids is equally likely.

    Each hand is drawn as if it were the only one, until no two share a card. Dealing each from what the one before has
    left would be quicker, but would favour some deals.
    """
    unplaced = deal.unplaced()
    drawn = local(Deal)
    while not _draw_hands(deal, unplaced, drawn.hands, random):
        pass
    for other in range(PLAYERS):
        deal.hands[other] |= drawn.hands[other]
        deal.face_down[other] = 0


def _draw_hands(deal: Deal, unplaced: Squares, hands: Span[Squares], random: Random) -> bool:
    taken = Squares(0)
    for seat in range(PLAYERS):
        hands[seat] = _draw(unplaced & ~deal.voids[seat], deal.face_down[seat], random)
        if hands[seat] & taken:
            return False
        taken |= hands[seat]
    return True


def _draw(possible: Squares, count: int, random: Random) -> Squares:
    hand = Squares(0)
    while len(hand) < count:
        hand |= only(random.below(CARDS)) & possible
    return hand


def moves(deal: Deal, found: Moves) -> None:
    """A hand that is face down may play any card that it could hold, so one seat's view of a game can be followed."""
    if deal.bid_count < PLAYERS or not deal.face_down[deal.turn]:
        open_moves(deal, found)
        return
    after = local(Deal)
    for card in deal.unplaced() & ~deal.voids[deal.turn]:
        copy(after, deal)
        play(after, card)
        if can_be_dealt(after.unplaced(), after.face_down, after.voids):
            found.add(card)
