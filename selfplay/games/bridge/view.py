"""A bridge position as one seat's features see it. With the hands hidden, the search shows them only sampled deals."""

from selfplay.games.bridge.deal import TRICKS, Deal, left_of, partner_of, tricks_left
from selfplay.native.squares import Squares
from selfplay.rules.contract import Side, View

_PHASES = ("trick 1", "tricks 2-4", "tricks 5-7", "tricks 8-10", "tricks 11-13")


class Partnership(Side):
    """A seat and its partner."""

    hand: Squares  # this seat's cards
    partner: Squares  # its partner's
    cards: Squares  # both hands'
    left: Squares  # the cards of the opponent who plays after this seat
    right: Squares  # the cards of the opponent who plays after its partner
    trumps: Squares  # the whole suit; empty at no trumps
    won: int  # the partnership's tricks so far
    tricks_left: int  # with the unfinished one
    on_lead: bool  # whether one of the two hands is next to play


def describe(deal: Deal, seat: int, side: Partnership) -> None:
    side.hand = deal.hands[seat]
    side.partner = deal.hands[partner_of(seat)]
    side.cards = side.hand | side.partner
    side.left = deal.hands[left_of(seat)]
    side.right = deal.hands[left_of(partner_of(seat))]
    side.trumps = deal.trumps
    side.won = deal.won[seat & 1]
    side.tricks_left = tricks_left(deal)
    side.on_lead = deal.to_play & 1 == seat & 1


def phase(deal: Deal) -> float:
    return (TRICKS + 2 - tricks_left(deal)) // 3


VIEW = View(side=Partnership, describe=describe, phases=_PHASES, phase=phase)
