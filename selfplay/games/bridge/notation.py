"""Bridge as text. A card is its suit and rank, as in PBN: `HQ`.

A position is PBN's deal, the declarer, the strain or contract, and any cards played since. A hidden hand is `-`:

    N:AK.2.. Q9..3. 4.A..7 J.K.5. S NT SJ,SA
"""

import re

from selfplay.games.bridge.deal import AT_NO_TRUMPS, SEATS, TO_SEAT, TRICKS, Deal, left_of, partner_of
from selfplay.native.squares import Squares, only
from selfplay.rules import cards
from selfplay.rules.cards import CARD_NAMES, CARDS, DECK, RANKS, SUIT_LETTERS, SUIT_NAMES, SUIT_SIGNS, suit_of
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError, quoted

SEAT_NAMES = ("North", "East", "South", "West")
SEAT_LETTERS = "NESW"
HIDDEN = "-"
_EXAMPLE = "N:AK.2.. Q9..3. 4.A..7 J.K.5. S NT SJ,SA"
_CONTRACT = re.compile(r"[1-7]?(NT?|[SHDC])X{0,2}")


def move_text(deal: Deal, move: int) -> str:
    if move < CARDS:
        return CARD_NAMES[move][::-1]
    return SEAT_LETTERS[move - TO_SEAT] if move < AT_NO_TRUMPS else "NT" if move == AT_NO_TRUMPS else "suit"


def strain_text(deal: Deal) -> str:
    return SUIT_LETTERS[min(deal.trumps) // RANKS] if deal.trumps else "NT"


def contract_in_words(deal: Deal) -> str:
    strain = f"in {SUIT_NAMES[min(deal.trumps) // RANKS]}" if deal.trumps else "at no trumps"
    return f"{SEAT_NAMES[deal.declarer]} declares {strain}"


def cards_played(deal: Deal) -> list[tuple[int, int]]:
    """Each seat and its card, in order."""
    played = [int(card) for card in deal.played[: deal.played_count]]
    return list(zip(cards.seats_of(played, deal.trumps, left_of(deal.declarer), SEATS), played))


def write_deal(deal: Deal) -> str:
    """The hands as they were dealt: the value of PBN's Deal tag."""
    hands = [Squares(hand) for hand in deal.hands]
    for seat, card in cards_played(deal):
        hands[seat] |= only(card)
    return "N:" + " ".join(HIDDEN if down else cards.write_hand(hand) for hand, down in zip(hands, deal.face_down))


def write_position(deal: Deal) -> str:
    if not deal.has_contract:
        return write_deal(deal)
    played = ",".join(move_text(deal, card) for _, card in cards_played(deal))
    return f"{write_deal(deal)} {SEAT_LETTERS[deal.declarer]} {strain_text(deal)} {played}".strip()


def read_position(game: Game, text: str) -> Deal:
    """Without a declarer and a strain, chance is still to give them."""
    words = re.sub(r":\s+", ":", text.upper()).replace(",", " ").split()
    if len(words) < SEATS or len(words) == SEATS + 1:
        raise SelfplayError(f"it must be a deal, the declarer, the strain and any cards played: {_EXAMPLE}")
    position = Position(game, read_deal(game, words[:SEATS], words[SEATS : SEATS + 2]))
    for card in words[SEATS + 2 :]:
        position = after_card(position, card)
    assert isinstance(position.state, Deal)
    return position.state


def after_card(position: Position, text: str) -> Position:
    assert isinstance(position.state, Deal)
    card = cards.read_card(text)
    if card not in position.move_codes:
        raise SelfplayError(f"{SEAT_NAMES[position.state.to_play]} cannot play {quoted(text)}")
    return position.after(card)


def read_seat(text: str) -> int:
    for seat, name in enumerate(SEAT_NAMES):
        if text.strip().title() in (name, name[0]):
            return seat
    raise SelfplayError(f"{quoted(text)} is not a seat: N, E, S or W")


def read_deal(game: Game, hand_texts: list[str], contract: list[str]) -> Deal:
    """From the four words of PBN's Deal tag, and either nothing or the declarer and the strain."""
    first, colon, first_hand = hand_texts[0].partition(":") if len(hand_texts) == SEATS else ("", "", "")
    if not colon:
        raise SelfplayError(
            "a deal is a seat, a colon and four hands in clockwise order: N:AK.2.. Q9..3. 4.A..7 J.K.5."
        )
    texts = [[first_hand, *hand_texts[1:]][seat - read_seat(first)] for seat in range(SEATS)]
    hands = [[] if text == HIDDEN else cards.read_hand(text) for text in texts]
    known = [card for hand in hands for card in hand]
    cards.check_distinct(known)
    deal = Deal(hands=[sum(1 << card for card in hand) for hand in hands], pack=sum(1 << card for card in known))
    if HIDDEN in texts:
        if game.observe is None:
            raise SelfplayError("every hand is face up in this game")
        deal.pack = DECK
        deal.face_down = [TRICKS * (text == HIDDEN) for text in texts]
    _check_sizes([len(hand) + int(down) for hand, down in zip(hands, deal.face_down)], deal, bool(contract))
    if contract:
        _set_contract(deal, *contract)
    return deal


def _check_sizes(sizes: list[int], deal: Deal, has_contract: bool) -> None:
    is_being_dealt = not has_contract and max(sizes) <= TRICKS and deal.pack == 2 ** sum(sizes) - 1
    if is_being_dealt:
        return
    if len(set(sizes)) > 1 or not sizes[0]:
        hidden = f", counting {TRICKS} for a hidden one" * any(deal.face_down)
        raise SelfplayError(f"the hands must be of one size, but North, East, South and West have {sizes}{hidden}")
    if not has_contract:
        raise SelfplayError(f"an ending needs its declarer, whose left-hand opponent leads, and its strain: {_EXAMPLE}")


def _set_contract(deal: Deal, declarer: str, strain: str) -> None:
    found = _CONTRACT.fullmatch(strain.upper().translate(str.maketrans(SUIT_SIGNS, SUIT_LETTERS, " ")))
    if not found:
        raise SelfplayError(f"{quoted(strain)} is not a strain or a contract, such as NT, H or 4S")
    deal.trumps = suit_of(RANKS * SUIT_LETTERS.index(found[1])) if found[1] in SUIT_LETTERS else Squares(0)
    deal.declarer = read_seat(declarer)
    deal.to_play = left_of(deal.declarer)
    deal.has_contract = True


def seat_with_role(deal: Deal, seat: int) -> str:
    roles = {deal.declarer: " (declarer)", partner_of(deal.declarer): " (dummy)"} if deal.has_contract else {}
    return SEAT_NAMES[seat] + roles.get(seat, "")


def draw(deal: Deal) -> str:
    """For a terminal. It shows all that the state holds, so give it that of `position.seen_by(seat)`."""
    tricks = f"North-South {deal.won[0]}, East-West {deal.won[1]}"
    lines = [f"{contract_in_words(deal)}. Tricks: {tricks}" if deal.has_contract else "Dealing", ""]
    for seat, (hand, down) in enumerate(zip(deal.hands, deal.face_down)):
        suits = (f"{sign} {ranks or '-'}" for sign, ranks in zip(SUIT_SIGNS, cards.write_hand(hand).split(".")))
        arrow = ">" if deal.has_contract and seat == deal.to_play and (hand or down) else " "
        lines.append(f"{arrow} {seat_with_role(deal, seat):<17} {f'{down} cards' if down else '  '.join(suits)}")
    played = [f"{SEAT_NAMES[seat]} {cards.card_with_sign(card)}" for seat, card in cards_played(deal)]
    finished = len(played) - len(played) % SEATS
    for title, trick in (("Last trick", played[:finished][-SEATS:]), ("This trick", played[finished:])):
        lines += [f"{title}: {', '.join(trick)}"] * bool(trick)
    return "\n".join(lines)
