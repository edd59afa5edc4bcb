"""The rules of one hand of Kuhn poker or Leduc hold'em, as OpenSpiel has them.

Each player antes a chip and is dealt a jack, queen or king. Kuhn's pack has one of each, and one round with one bet of
a chip. Leduc's has two of each, and two rounds with a bet and a raise of 2 and then 4 chips; a card is dealt face up
between them, and a pair with it beats any rank. A card is its rank times the number of suits, plus its suit.
"""

from selfplay.native.random import Random
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Int8, Span, array
from selfplay.rules.contract import CHANCE, Moves, State

FOLD, CALL, RAISE = range(3)  # With no bet to answer, a call is a check and a raise is a bet.
FIRST_CARD = 3  # the move that deals card 0
RANKS = 3
BOARD = 2  # the place of the card that is dealt face up
HIDDEN = -1


class Hand(State):
    rounds: Int8  # 1 in Kuhn poker and 2 in Leduc. It is also the number of suits, and of bets in a round.
    cards: Span[Int8] = array(3)  # each seat's, and then the board's
    dealt: Int8
    stakes: Span[Int8] = array(2)
    actions: Span[Int8] = array(8)
    action_count: Int8
    first_round_length: Int8  # in actions; 0 until that round is over
    bets: Int8  # in this round
    turn: Int8
    has_folded: bool  # The player who did so is the one whose turn it was.
    is_over: bool


def start_kuhn(hand: Hand) -> None:
    hand.rounds = hand.stakes[0] = hand.stakes[1] = 1


def start_leduc(hand: Hand) -> None:
    start_kuhn(hand)
    hand.rounds = 2


def mover(hand: Hand) -> int:
    return CHANCE if hand.dealt < BOARD + (hand.first_round_length > 0) else hand.turn


def _unseen_cards(hand: Hand) -> Squares:
    cards = only(RANKS * hand.rounds) - 1
    for card in hand.cards[: hand.dealt]:
        if card != HIDDEN:
            cards &= ~only(card)
    return cards


def probability(hand: Hand, outcome: int) -> float:
    return 1 / len(_unseen_cards(hand))


def moves(hand: Hand, found: Moves) -> None:
    if mover(hand) == CHANCE:
        for card in _unseen_cards(hand):
            found.add(FIRST_CARD + card)
        return
    if hand.bets:
        found.add(FOLD)
    found.add(CALL)
    if hand.bets < hand.rounds:
        found.add(RAISE)


def play(hand: Hand, move: int) -> None:
    if move >= FIRST_CARD:
        hand.cards[hand.dealt] = move - FIRST_CARD
        hand.dealt += 1
        return
    hand.actions[hand.action_count] = move
    hand.action_count += 1
    if move == FOLD:
        hand.has_folded = hand.is_over = True
        return
    bet = hand.rounds * (2 if hand.first_round_length else 1) if move == RAISE else 0
    hand.stakes[hand.turn] = hand.stakes[1 - hand.turn] + bet
    hand.bets += move == RAISE
    hand.turn = 1 - hand.turn
    if move == CALL and hand.action_count > hand.first_round_length + 1:
        _end_round(hand)


def _end_round(hand: Hand) -> None:
    hand.is_over = hand.rounds == 1 or hand.first_round_length > 0
    if not hand.is_over:
        hand.first_round_length = hand.action_count
        hand.bets = hand.turn = 0


def rank_of(hand: Hand, place: int) -> int:
    """Of a seat's card or the board's; 0 if there is none to see."""
    return max(hand.cards[place], 0) // hand.rounds


def has_pair(hand: Hand, seat: int) -> bool:
    return hand.dealt > BOARD and rank_of(hand, seat) == rank_of(hand, BOARD)


def _strength(hand: Hand, seat: int) -> int:
    return rank_of(hand, seat) + RANKS * has_pair(hand, seat)


def payoff(hand: Hand, seat: int) -> float:
    """The chips won from the opponent."""
    if hand.has_folded:
        return hand.stakes[hand.turn] * (-1 if seat == hand.turn else 1)
    lead = _strength(hand, seat) - _strength(hand, 1 - seat)
    return hand.stakes[seat] * ((lead > 0) - (lead < 0))


def observe(hand: Hand, seat: int) -> None:
    """The opponent's card is seen only at a showdown."""
    if hand.dealt > 1 - seat and (hand.has_folded or not hand.is_over):
        hand.cards[1 - seat] = HIDDEN


def sample(hand: Hand, seat: int, random: Random) -> None:
    for place in range(hand.dealt):
        while hand.cards[place] == HIDDEN:
            card = random.below(RANKS * hand.rounds)
            if card in _unseen_cards(hand):
                hand.cards[place] = card
