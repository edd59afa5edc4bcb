"""An Oh Hell position as one seat's features see it.

Features see every hand. With the hands hidden, the search shows them only deals that it has sampled.
"""

from selfplay.games.oh_hell.deal import NO_BID, PLAYERS, TRICKS, Deal
from selfplay.native.squares import Squares
from selfplay.rules.cards import beating, best_of, playable, suit_of
from selfplay.rules.contract import Side, View


class Hand(Side):
    """One seat's cards and contract, and the trick in progress."""

    cards: Squares  # those still in our hand
    left: Squares  # the cards of the seat that plays after us
    right: Squares  # the cards of the seat that plays before us
    trumps: Squares  # the whole suit
    bid: int  # NO_BID until it is made
    won: int  # tricks taken so far
    tricks_left: int  # with the unfinished one
    left_needs: int  # its bid less its tricks; NO_BID if that is not 0 or more
    right_needs: int  # as `left_needs`, for the seat before us
    place: int  # in the unfinished trick, from 0 for its leader
    cards_on_table: int  # how many, in the unfinished trick
    led: Squares  # the whole suit; empty if no card is on the table
    beating: Squares  # the cards that would take the trick from the one that is winning it
    is_winning: bool  # whether that card is ours
    playable: Squares  # to this trick; empty if we have played


def _needs(deal: Deal, seat: int) -> int:
    return max(deal.bids[seat] - deal.won[seat], NO_BID) if seat < deal.bid_count else NO_BID


def describe(deal: Deal, seat: int, side: Hand) -> None:
    left = (seat + 1) % PLAYERS
    right = (seat + 2) % PLAYERS
    trick = deal.trick()
    side.cards = deal.hands[seat]
    side.left = deal.hands[left]
    side.right = deal.hands[right]
    side.trumps = suit_of(deal.turned_up) if deal.seen else Squares(0)
    side.bid = deal.bids[seat] if seat < deal.bid_count else NO_BID
    side.won = deal.won[seat]
    side.tricks_left = TRICKS - deal.played_count // PLAYERS
    side.left_needs, side.right_needs = _needs(deal, left), _needs(deal, right)
    leader = deal.turn + PLAYERS - len(trick) if deal.bid_count == PLAYERS else 0
    side.place = (seat + 2 * PLAYERS - leader) % PLAYERS
    side.cards_on_table = len(trick)
    side.playable = playable(side.cards, trick) if side.place >= len(trick) else Squares(0)
    side.led = Squares(0)
    side.beating = Squares(0)
    side.is_winning = False
    if len(trick):
        best = best_of(trick, side.trumps)
        side.led = suit_of(trick[0])
        side.beating = beating(trick[best], side.trumps)
        side.is_winning = best == side.place


VIEW = View(side=Hand, describe=describe)
