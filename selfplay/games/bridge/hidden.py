"""Bridge with cards face down: what a seat sees, and the deals that agree with it."""

from selfplay.games.bridge.deal import SEATS, Deal, open_moves, partner_of, play
from selfplay.native.primitives import copy, local
from selfplay.native.random import Random
from selfplay.native.squares import Squares, only
from selfplay.rules.cards import can_be_dealt
from selfplay.rules.contract import Moves


def observe(deal: Deal, seat: int) -> None:
    """The opening lead shows the dummy to all, and declarer's hand to the dummy, who takes no part in the play."""
    dummy = partner_of(deal.declarer)
    for other in range(SEATS):
        is_shown = deal.played_count > 0 and (other == dummy or (seat == dummy and other == deal.declarer))
        if other != seat and not is_shown:
            deal.face_down[other] += len(deal.hands[other])
            deal.hands[other] = Squares(0)


def sample(deal: Deal, seat: int, random: Random) -> None:
    """In any seat's view, every deal that agrees with the voids is equally likely."""
    drawn = local(Deal)
    copy(drawn, deal)
    while not _deal_face_down_cards(drawn, random):
        copy(drawn, deal)
    copy(deal, drawn)


def _deal_face_down_cards(deal: Deal, random: Random) -> bool:
    """The cards that fewest hands could hold go first. It can fail only if more than two hands have voids."""
    for holders in range(1, SEATS + 1):
        for card in deal.unplaced():
            seats = Squares(0)
            places = 0
            for seat in range(SEATS):
                if deal.face_down[seat] and card not in deal.voids[seat]:
                    seats |= only(seat)
                    places += deal.face_down[seat]
            if not seats:
                return False
            if len(seats) <= holders:
                _give(deal, card, seats, random.below(places))
    return True


def _give(deal: Deal, card: int, seats: Squares, place: int) -> None:
    """Puts a card in one of the vacant places of these seats."""
    for seat in seats:
        if place < deal.face_down[seat]:
            deal.hands[seat] |= only(card)
            deal.face_down[seat] -= 1
            return
        place -= deal.face_down[seat]


def moves(deal: Deal, found: Moves) -> None:
    """A hand that is face down may play any card that it could hold, so one seat's view of a game can be followed."""
    if not deal.has_contract or not deal.face_down[deal.to_play]:
        open_moves(deal, found)
        return
    after = local(Deal)
    for card in deal.unplaced() & ~deal.voids[deal.to_play]:
        copy(after, deal)
        play(after, card)
        if can_be_dealt(after.unplaced(), after.face_down, after.voids):
            found.add(card)
