"""The pack of 52 cards, and what trick-taking games have in common.

A card is 13 times its suit plus its rank, from 0 for the two. A set of cards is a `Squares`.
"""

from selfplay.native.squares import Squares, only
from selfplay.native.structs import Int8, Span
from selfplay.storage.errors import SelfplayError, quoted

RANKS, SUITS = 13, 4
CARDS = RANKS * SUITS
DECK = Squares(2**CARDS - 1)
SUIT_LETTERS = "SHDC"
SUIT_SIGNS = "♠♥♦♣"
SUIT_NAMES = ("spades", "hearts", "diamonds", "clubs")
RANK_LETTERS = "23456789TJQKA"
CARD_NAMES = tuple(rank + suit for suit in SUIT_LETTERS for rank in RANK_LETTERS)


def suit_of(card: int) -> Squares:
    """All the cards of its suit."""
    return Squares(2**RANKS - 1) << card // RANKS * RANKS


def above(card: int) -> Squares:
    """The higher cards of its suit."""
    return suit_of(card) & ~(only(card + 1) - 1)


def beating(card: int, trumps: Squares) -> Squares:
    """The cards that would take a trick from this one."""
    return above(card) if card in trumps else above(card) | trumps


def best_of(trick: Span[Int8], trumps: Squares) -> int:
    """The place in a trick of the card that is winning it."""
    best = 0
    for at in range(1, len(trick)):
        if trick[at] in beating(trick[best], trumps):
            best = at
    return best


def playable(hand: Squares, trick: Span[Int8]) -> Squares:
    """A player must follow suit if possible."""
    following = hand & suit_of(trick[0]) if len(trick) else hand
    return following if following else hand


def can_be_dealt(unplaced: Squares, face_down: Span[Int8], voids: Span[Squares]) -> bool:
    """Whether each seat's face-down cards can be filled in: by Hall's theorem, if each group of seats has enough."""
    for group in range(1, 1 << len(face_down)):
        needed = 0
        possible = Squares(0)
        for seat in Squares(group):
            needed += face_down[seat]
            possible |= unplaced & ~voids[seat]
        if needed > len(possible):
            return False
    return True


def seats_of(played: list[int], trumps: Squares, leader: int, players: int) -> list[int]:
    """Who played each card, when the winner of a trick leads to the next."""
    seats: list[int] = []
    for first in range(0, len(played), players):
        trick = played[first : first + players]
        seats += [(leader + at) % players for at in range(len(trick))]
        leader += best_of(trick, trumps)
    return seats


def find_card(text: str) -> int | None:
    """From `TD`, `10d`, `DT` or `T♦`."""
    name = text.upper().replace("10", "T").translate(str.maketrans(SUIT_SIGNS, SUIT_LETTERS))
    return next((CARD_NAMES.index(spelling) for spelling in (name, name[::-1]) if spelling in CARD_NAMES), None)


def read_card(text: str) -> int:
    card = find_card(text)
    if card is None:
        raise SelfplayError(f"{quoted(text)} is not a card, such as TD for the ten of diamonds")
    return card


def suit_name(card_name: str) -> str:
    return SUIT_NAMES[SUIT_LETTERS.index(card_name[1])]


def card_with_sign(card: int) -> str:
    """Such as `10♦`."""
    return RANK_LETTERS[card % RANKS].replace("T", "10") + SUIT_SIGNS[card // RANKS]


def in_order(hand: Squares) -> list[int]:
    """By suit, and from the highest."""
    return sorted(Squares(hand), key=lambda card: (card // RANKS, -card))


def write_hand(hand: Squares) -> str:
    """Its spades, hearts, diamonds and clubs, as in `K84.9..AT`."""
    cards = in_order(hand)
    return ".".join("".join(CARD_NAMES[card][0] for card in cards if card // RANKS == suit) for suit in range(SUITS))


def read_hand(text: str) -> list[int]:
    suits = text.replace("10", "T").split(".")
    if len(suits) != SUITS:
        raise SelfplayError(f"the hand {quoted(text)} must be four suits with dots between")
    return [read_card(rank + suit) for suit, ranks in zip(SUIT_LETTERS, suits) for rank in ranks.strip("-")]


def check_distinct(cards: list[int]) -> None:
    if repeated := [card for card in set(cards) if cards.count(card) > 1]:
        raise SelfplayError(f"{CARD_NAMES[repeated[0]]} is there twice")
