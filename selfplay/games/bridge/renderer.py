"""A bridge table, with the viewer at the bottom. A card's spot is its name in PBN."""

from collections.abc import Iterator

from markupsafe import Markup

from selfplay.drawing.cards import CHALK, GOLD, TALL, WIDE, CardTable, card_in_words, card_picture
from selfplay.drawing.renderer import Marks, Path, Spot
from selfplay.drawing.svg import Box, joined, label
from selfplay.games.bridge import notation
from selfplay.games.bridge.deal import SEATS, SOUTH, Deal
from selfplay.native.squares import Squares
from selfplay.rules.cards import CARD_NAMES, CARDS, RANKS, SUIT_NAMES, card_with_sign, find_card, in_order
from selfplay.rules.position import Position

NEAR, LEFT, FAR, RIGHT = range(SEATS)  # the places at the table
_ROW_TOPS = {NEAR: 728, FAR: 56}
_COLUMN_LEFTS = {LEFT: 16, RIGHT: 624}
_NAMES = ((450, 898), (146, 236), (450, 28), (754, 236))
_TRICK = ((405, 470), (306, 400), (405, 330), (504, 400))
_SMALL = 0.75  # the size of a card at the side, where each suit has a row
_SIDE_WIDTH = 260


def _deal(position: Position) -> Deal:
    assert isinstance(position.state, Deal)
    return position.state


class BridgeRenderer(CardTable):
    width, height = 900, 926

    def _place(self, seat: int) -> int:
        return (seat - (SOUTH if self.seat is None else self.seat)) % SEATS

    def move_name(self, position: Position, move: int) -> str:
        return card_with_sign(move) if move < CARDS else position.move_text(move)

    def comment(self, before: Position, move: int, after: Position) -> str:
        deal = _deal(after)
        if move >= CARDS or deal.played_count % SEATS:
            return ""
        card = dict(notation.cards_played(deal)[-SEATS:])[deal.to_play]
        played = f"{self.subject(_deal(before).to_play)} played {card_with_sign(move)}"
        return f"{played}. {self.subject(deal.to_play)} took the trick with {card_with_sign(card)}"

    def summary(self, position: Position) -> str:
        deal = _deal(position)
        if not deal.has_contract:
            return ""
        tricks = f"North and South have {deal.won[0]} tricks, and East and West {deal.won[1]}"
        return f"{notation.contract_in_words(deal)}, and plays the dummy's cards too. {tricks}."

    def refusal(self, position: Position, path: Path) -> str:
        deal = _deal(position)
        card = find_card(path[-1])
        if card is None or card not in Squares(deal.hands[deal.to_play]):
            return f"play a card from {self.seat_name(deal.to_play)}'s hand"
        return f"you must follow suit, and {SUIT_NAMES[deal.trick()[0] // RANKS]} were led"

    def _hand(self, deal: Deal, seat: int) -> list[tuple[int | None, Box]]:
        """Each card, or None if it is face down, with the part of it that shows."""
        cards: list[int | None] = [*in_order(deal.hands[seat]), *[None] * deal.face_down[seat]]
        place = self._place(seat)
        if place in _ROW_TOPS:
            return _fanned(cards, Box(16, _ROW_TOPS[place], self.width - 32, TALL))
        rows = [[card for card in cards if (1 if card is None else card // RANKS) == suit] for suit in range(4)]
        boxes = (Box(_COLUMN_LEFTS[place], 264 + 110 * suit, _SIDE_WIDTH, _SMALL * TALL) for suit in range(4))
        return [fanned for row, box in zip(rows, boxes) for fanned in _fanned(row, box)]

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        hands = (shown for seat in range(SEATS) for shown in self._hand(_deal(position), seat))
        return {
            position.move_text(card): Spot(box, label=card_in_words(CARD_NAMES[card]))
            for card, box in hands
            if card is not None
        }

    def scene(self, position: Position, marks: Marks) -> Markup:
        deal = _deal(position)
        parts = [part for seat in range(SEATS) for part in self._player(position, seat, marks)]
        # A finished trick stays in the middle until the next is led.
        for seat, card in notation.cards_played(deal)[-(deal.played_count % SEATS or SEATS) :]:
            parts.append(card_picture(CARD_NAMES[card], *_TRICK[self._place(seat)], 0.9))
        if deal.has_contract:
            parts.append(label(notation.contract_in_words(deal), 450, 260, 23, CHALK))
            parts.append(label(f"Tricks: N-S {deal.won[0]}, E-W {deal.won[1]}", 450, 660, 26, CHALK, font_weight=700))
        return joined(parts)

    def _player(self, position: Position, seat: int, marks: Marks) -> Iterator[Markup]:
        deal = _deal(position)
        is_to_play = deal.has_contract and seat == deal.to_play and position.result is None
        for card, box in self._hand(deal, seat):
            is_barred = (
                card is not None and bool(marks.offered) and position.move_text(card) not in (marks.offered or ())
            )
            name = None if card is None else CARD_NAMES[card]
            yield card_picture(name, box.x, box.y, box.height / TALL, is_barred and is_to_play)
        name = notation.seat_with_role(deal, seat) + ": you" * (seat == self.seat)
        yield label(name, *_NAMES[self._place(seat)], 27, GOLD if is_to_play else CHALK, font_weight=700)


def _fanned(cards: list[int | None], room: Box) -> list[tuple[int | None, Box]]:
    """Side by side in the middle of the room, overlapping if they must."""
    width = WIDE * room.height / TALL
    step = min((room.width - width) / max(len(cards) - 1, 1), width + 4)
    left = room.x + (room.width - width - step * (len(cards) - 1)) / 2
    return [
        (card, Box(left + step * at, room.y, width if at == len(cards) - 1 else min(step, width), room.height))
        for at, card in enumerate(cards)
    ]


RENDERER = BridgeRenderer
