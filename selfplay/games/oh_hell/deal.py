"""The rules of Oh Hell: deal, turn up a trump, bid, and play the tricks.

The last seat deals, so the first bids and leads first. The dealer may not bid so that the bids add up to the tricks.
A player scores a point for each trick, and ten more for taking exactly the number bid.

A move is a card, whether it is dealt or played, or FIRST_BID plus a number of tricks.
"""

from selfplay.native.squares import Squares, only
from selfplay.native.structs import Int8, Span, array
from selfplay.rules.cards import CARDS, DECK, best_of, playable, suit_of
from selfplay.rules.contract import CHANCE, Moves, State

PLAYERS = 3
TRICKS = 7
FIRST_BID = CARDS
DEALT = PLAYERS * TRICKS
BONUS = 10
NO_BID = -1  # the bid of a seat that has not yet made one


class Deal(State):
    hands: Span[Squares] = array(PLAYERS)
    seen: Squares  # the turned-up card and all that have been played
    voids: Span[Squares] = array(PLAYERS)  # every card of each suit that a seat has failed to follow
    face_down: Span[Int8] = array(PLAYERS)  # how many cards of a hand are hidden, and so missing from `hands`
    bids: Span[Int8] = array(PLAYERS)
    won: Span[Int8] = array(PLAYERS)
    played: Span[Int8] = array(DEALT)  # in order
    dealt_count: Int8  # The turned-up card is the last.
    bid_count: Int8
    played_count: Int8
    turned_up: Int8
    turn: Int8

    def trick(self) -> Span[Int8]:
        """The cards of the unfinished trick."""
        return self.played[self.played_count - self.played_count % PLAYERS : self.played_count]

    def unplaced(self) -> Squares:
        """The cards that are in the stock, or face down."""
        cards = DECK & ~self.seen
        for hand in self.hands:
            cards &= ~hand
        return cards


def mover(deal: Deal) -> int:
    return CHANCE if deal.dealt_count <= DEALT else deal.turn


def probability(deal: Deal, card: int) -> float:
    return 1 / len(deal.unplaced())


def open_moves(deal: Deal, found: Moves) -> None:
    """The moves of a seat whose cards are known."""
    if deal.dealt_count <= DEALT:
        for card in deal.unplaced():
            found.add(card)
    elif deal.bid_count < PLAYERS:
        for bid in range(TRICKS + 1):
            if deal.bid_count < PLAYERS - 1 or deal.bids[0] + deal.bids[1] + bid != TRICKS:
                found.add(FIRST_BID + bid)
    else:
        for card in playable(deal.hands[deal.turn], deal.trick()):
            found.add(card)


def play(deal: Deal, move: int) -> None:
    if deal.dealt_count < DEALT:
        _deal_card(deal, move)
    elif deal.dealt_count == DEALT:
        deal.turned_up = move
        deal.seen = only(move)
        deal.dealt_count += 1
    elif deal.bid_count < PLAYERS:
        deal.bids[deal.turn] = move - FIRST_BID
        deal.bid_count += 1
        deal.turn = (deal.turn + 1) % PLAYERS
    else:
        _play_card(deal, move)


def _deal_card(deal: Deal, card: int) -> None:
    seat = deal.dealt_count % PLAYERS
    if deal.face_down[seat]:
        deal.face_down[seat] += 1
    else:
        deal.hands[seat] |= only(card)
    deal.dealt_count += 1


def _play_card(deal: Deal, card: int) -> None:
    seat = deal.turn
    trick = deal.trick()
    if len(trick) and card not in suit_of(trick[0]):
        deal.voids[seat] |= suit_of(trick[0])
    deal.face_down[seat] -= card not in deal.hands[seat]
    deal.hands[seat] &= ~only(card)
    deal.seen |= only(card)
    deal.played[deal.played_count] = card
    deal.played_count += 1
    deal.turn = (seat + 1) % PLAYERS
    if deal.played_count % PLAYERS == 0:
        whole = deal.played[deal.played_count - PLAYERS : deal.played_count]
        deal.turn = (deal.turn + best_of(whole, suit_of(deal.turned_up))) % PLAYERS
        deal.won[deal.turn] += 1


def is_over(deal: Deal) -> bool:
    return deal.played_count == DEALT


def payoff(deal: Deal, seat: int) -> float:
    return deal.won[seat] + BONUS * (deal.won[seat] == deal.bids[seat])
