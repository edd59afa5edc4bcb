"""Oh Hell as text. A card is its rank and suit, such as `TD`; a bid is a number.

A position is the three hands, the turned-up card, the bids and the cards played, with `-` for none:

    K84.9.2.A/T65..4.K7/92.J.AK3.2 TD 1,5,5 5H,8H

A hand has its spades, hearts, diamonds and clubs, or a `?` for each card if it is face down.
"""

import re

from selfplay.games.oh_hell.deal import CARDS, DEALT, FIRST_BID, PLAYERS, RANKS, TRICKS, Deal, best_of
from selfplay.native.squares import Squares
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError, quoted

SUIT_LETTERS = "SHDC"
SUIT_SIGNS = "♠♥♦♣"
RANK_LETTERS = "23456789TJQKA"
CARD_NAMES = tuple(rank + suit for suit in SUIT_LETTERS for rank in RANK_LETTERS)
_NONE = "-"
_FACE_DOWN = "?"
_EXAMPLE = "K84.9.2.A/T65..4.K7/92.J.AK3.2 TD 1,5,5 5H,8H"


def move_text(deal: Deal, move: int) -> str:
    return CARD_NAMES[move] if move < CARDS else str(move - FIRST_BID)


def read_card(text: str) -> int | None:
    """Also `10d`, `DT` and `T♦`."""
    name = text.upper().replace("10", "T").translate(str.maketrans(SUIT_SIGNS, SUIT_LETTERS))
    return next((CARD_NAMES.index(spelling) for spelling in (name, name[::-1]) if spelling in CARD_NAMES), None)


def _suits_of(hand: Squares) -> list[str]:
    """The ranks held in each suit, from the highest."""
    cards = sorted(hand, reverse=True)
    return ["".join(RANK_LETTERS[card % RANKS] for card in cards if card // RANKS == suit) for suit in range(4)]


def write_position(deal: Deal) -> str:
    hands = [_FACE_DOWN * down or ".".join(_suits_of(Squares(hand))) for hand, down in zip(deal.hands, deal.face_down)]
    turned_up = CARD_NAMES[deal.turned_up] if deal.dealt_count > DEALT else ""
    bids = ",".join(map(str, deal.bids[: deal.bid_count]))
    played = ",".join(CARD_NAMES[card] for card in deal.played[: deal.played_count])
    return " ".join(part or _NONE for part in ("/".join(hands), turned_up, bids, played))


def read_position(game: Game, text: str) -> Deal:
    """Gives each seat back the cards that it has played, and plays them again by the rules."""
    fields = re.sub(r"\s*([,/])\s*", r"\1", text).split()
    if not 1 <= len(fields) <= 4 or fields[0].count("/") != PLAYERS - 1:
        raise SelfplayError(f"it must be three hands, the turned-up card, the bids and the cards played: {_EXAMPLE}")
    turned_up, bids, played = ([] if field == _NONE else field.split(",") for field in [*fields, *_NONE * 3][1:4])
    if len(turned_up) > 1 or ((bids or played) and not turned_up):
        raise SelfplayError("one card must be turned up, before any bid")
    if len(bids) > PLAYERS or (played and len(bids) < PLAYERS):
        raise SelfplayError("each of the three players bids once, before any card is played")
    deal = _as_dealt(fields[0].split("/"), [_card(name) for name in turned_up], [_card(name) for name in played])
    if game.observe is None and any(deal.face_down):
        raise SelfplayError("every hand is face up in this game")
    position = Position(game, deal)
    for move in bids + played:
        try:
            position = position.play(move)
        except SelfplayError:
            raise SelfplayError(f"{game.seat_name(position.facts.turn)} cannot bid or play {quoted(move)}") from None
    assert isinstance(position.state, Deal)
    return position.state


def _card(text: str) -> int:
    card = read_card(text)
    if card is None:
        raise SelfplayError(f"{quoted(text)} is not a card, such as TD for the ten of diamonds")
    return card


def _read_hand(text: str) -> list[int]:
    suits = text.replace("10", "T").split(".")
    if len(suits) != len(SUIT_LETTERS):
        raise SelfplayError(f"the hand {quoted(text)} must be four suits with dots between, or a ? for each card")
    return [_card(rank + suit) for suit, ranks in zip(SUIT_LETTERS, suits) for rank in ranks.strip(_NONE)]


def seats_of(played: list[int], turned_up: int) -> list[int]:
    """Who played each card."""
    seats: list[int] = []
    leader = 0
    for first in range(0, len(played), PLAYERS):
        trick = played[first : first + PLAYERS]
        seats += [(leader + at) % PLAYERS for at in range(len(trick))]
        leader += best_of(trick, turned_up)
    return seats


def _as_dealt(texts: list[str], turned_up: list[int], played: list[int]) -> Deal:
    face_down = [len(text) if set(text) == {_FACE_DOWN} else 0 for text in texts]
    hands = [[] if down else _read_hand(text) for text, down in zip(texts, face_down)]
    named = [card for cards in (*hands, turned_up, played) for card in cards]
    if repeated := [card for card in set(named) if named.count(card) > 1]:
        raise SelfplayError(f"{CARD_NAMES[repeated[0]]} is there twice")
    for card, seat in zip(played, seats_of(played, turned_up[0]) if played else ()):
        if face_down[seat]:
            face_down[seat] += 1
        else:
            hands[seat].append(card)
    sizes = [len(hand) + down for hand, down in zip(hands, face_down)]
    dealt = DEALT if turned_up else min(sum(sizes), DEALT)
    if sizes != [len(range(seat, dealt, PLAYERS)) for seat in range(PLAYERS)]:
        raise SelfplayError(f"each player is dealt {TRICKS} cards, in turn, but these have had {sizes}")
    return Deal(
        hands=[sum(1 << card for card in hand) for hand in hands],
        face_down=face_down,
        seen=sum(1 << card for card in turned_up),
        turned_up=sum(turned_up),
        dealt_count=dealt + len(turned_up),
    )
