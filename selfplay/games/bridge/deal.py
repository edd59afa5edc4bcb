"""The rules of bridge's card play. The seats are North, East, South and West, and a partnership's payoff is its tricks.

There is no auction. Chance gives each card of the pack in turn to a seat, and then lets South declare, at no trumps
or in the longest suit that North and South hold together. A move is a card, TO_SEAT plus a seat, or one of STRAINS.
"""

from selfplay.native.primitives import lowest
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Int8, Span, array
from selfplay.rules.cards import CARDS, RANKS, SUITS, above, best_of, playable, suit_of
from selfplay.rules.contract import CHANCE, Moves, State

NORTH, EAST, SOUTH, WEST = range(4)
SEATS = 4
TRICKS = 13
TO_SEAT = CARDS
STRAINS = AT_NO_TRUMPS, IN_A_SUIT = TO_SEAT + SEATS, TO_SEAT + SEATS + 1


class Deal(State):
    hands: Span[Squares] = array(SEATS)
    pack: Squares  # the cards that were dealt; an ending has fewer than 52
    gone: Squares  # those that have been played
    trumps: Squares  # the whole suit; empty at no trumps
    voids: Span[Squares] = array(SEATS)  # every card of each suit that a seat has failed to follow
    face_down: Span[Int8] = array(SEATS)  # how many cards of a hand are hidden, and so missing from `hands`
    played: Span[Int8] = array(CARDS)  # in order
    played_count: Int8
    won: Span[Int8] = array(2)  # by North and South, and by East and West
    declarer: Int8
    to_play: Int8  # the hand, which may be the dummy
    has_contract: bool

    def trick(self) -> Span[Int8]:
        """The cards of the unfinished trick."""
        return self.played[self.played_count & -SEATS : self.played_count]

    def unplaced(self) -> Squares:
        """The cards that are face down."""
        cards = self.pack & ~self.gone
        for hand in self.hands:
            cards &= ~hand
        return cards


def partner_of(seat: int) -> int:
    return seat ^ 2


def left_of(seat: int) -> int:
    return (seat + 1) % SEATS


def tricks_left(deal: Deal) -> int:
    """With the unfinished one."""
    return len(deal.pack) // SEATS - deal.played_count // SEATS


def mover(deal: Deal) -> int:
    """Declarer plays the dummy's cards."""
    if not deal.has_contract:
        return CHANCE
    return deal.declarer if deal.to_play == partner_of(deal.declarer) else deal.to_play


def _room_in(deal: Deal, seat: int) -> int:
    return TRICKS - len(deal.hands[seat]) - deal.face_down[seat]


def probability(deal: Deal, outcome: int) -> float:
    return 0.5 if outcome in STRAINS else _room_in(deal, outcome - TO_SEAT) / (CARDS - len(deal.pack))


def open_moves(deal: Deal, found: Moves) -> None:
    """The outcomes of chance, or the moves of a hand whose cards are known."""
    if deal.has_contract:
        for card in playable(deal.hands[deal.to_play], deal.trick()):
            found.add(card)
    elif len(deal.pack) == CARDS:
        found.add(AT_NO_TRUMPS)
        found.add(IN_A_SUIT)
    else:
        for seat in range(SEATS):
            if _room_in(deal, seat):
                found.add(TO_SEAT + seat)


def unequal_cards(deal: Deal, found: Moves) -> None:
    """Of cards in one hand with no live card of another between them, only the highest: they all come to the same."""
    live = deal.pack & ~deal.gone
    for card in deal.trick():
        live |= only(card)
    hand = playable(deal.hands[deal.to_play], deal.trick())
    for card in hand:
        higher = live & above(card)
        if not (higher and lowest(higher) in hand):
            found.add(card)


def play(deal: Deal, move: int) -> None:
    if deal.has_contract:
        _play_card(deal, move)
    elif move in STRAINS:
        deal.trumps = _longest_suit(deal.hands[NORTH] | deal.hands[SOUTH]) if move == IN_A_SUIT else Squares(0)
        deal.declarer = SOUTH
        deal.to_play = WEST
        deal.has_contract = True
    else:
        card = only(len(deal.pack))
        deal.hands[move - TO_SEAT] |= card
        deal.pack |= card


def _longest_suit(cards: Squares) -> Squares:
    longest = Squares(0)
    for suit in range(SUITS):
        if len(cards & suit_of(suit * RANKS)) > len(cards & longest):
            longest = suit_of(suit * RANKS)
    return longest


def _play_card(deal: Deal, card: int) -> None:
    seat = deal.to_play
    trick = deal.trick()
    if len(trick) and card not in suit_of(trick[0]):
        deal.voids[seat] |= suit_of(trick[0])
    deal.face_down[seat] -= card not in deal.hands[seat]
    deal.hands[seat] &= ~only(card)
    deal.gone |= only(card)
    deal.played[deal.played_count] = card
    deal.played_count += 1
    deal.to_play = left_of(seat)
    if deal.played_count % SEATS == 0:
        whole = deal.played[deal.played_count - SEATS : deal.played_count]
        deal.to_play = (deal.to_play + best_of(whole, deal.trumps)) % SEATS
        deal.won[deal.to_play & 1] += 1


def is_over(deal: Deal) -> bool:
    return deal.has_contract and deal.gone == deal.pack


def payoff(deal: Deal, seat: int) -> float:
    return deal.won[seat & 1]
