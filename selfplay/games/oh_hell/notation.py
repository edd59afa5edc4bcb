"""Oh Hell as text. A card is its rank and suit, such as `TD`; a bid is a number.

A position is the three hands, the turned-up card, the bids and the cards played, with `-` for none:

    K84.9.2.A/T65..4.K7/92.J.AK3.2 TD 1,5,5 5H,8H

A hand has its spades, hearts, diamonds and clubs, or a `?` for each card if it is face down.
"""

import re

from selfplay.games.oh_hell.deal import DEALT, FIRST_BID, PLAYERS, TRICKS, Deal
from selfplay.rules.cards import CARD_NAMES, CARDS, check_distinct, read_card, read_hand, seats_of, suit_of, write_hand
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError, quoted

_NONE = "-"
_FACE_DOWN = "?"
_EXAMPLE = "K84.9.2.A/T65..4.K7/92.J.AK3.2 TD 1,5,5 5H,8H"


def move_text(deal: Deal, move: int) -> str:
    return CARD_NAMES[move] if move < CARDS else str(move - FIRST_BID)


def write_position(deal: Deal) -> str:
    hands = [_FACE_DOWN * down or write_hand(hand) for hand, down in zip(deal.hands, deal.face_down)]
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
    deal = _as_dealt(fields[0].split("/"), list(map(read_card, turned_up)), list(map(read_card, played)))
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


def seats_in_play(played: list[int], turned_up: int) -> list[int]:
    return seats_of(played, suit_of(turned_up), 0, PLAYERS)


def _as_dealt(texts: list[str], turned_up: list[int], played: list[int]) -> Deal:
    face_down = [len(text) if set(text) == {_FACE_DOWN} else 0 for text in texts]
    hands = [[] if down else read_hand(text) for text, down in zip(texts, face_down)]
    check_distinct([card for cards in (*hands, turned_up, played) for card in cards])
    for card, seat in zip(played, seats_in_play(played, turned_up[0]) if played else ()):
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
