"""A poker table, with the viewer at the bottom. Each action is a button."""

from collections.abc import Iterator

from markupsafe import Markup

from selfplay.drawing.cards import CHALK, GOLD, CardTable, card_picture
from selfplay.drawing.renderer import Marks
from selfplay.drawing.svg import Box, joined, label
from selfplay.games.poker import notation
from selfplay.games.poker.hand import BOARD, HIDDEN, Hand, has_pair
from selfplay.rules.position import Position


def _hand(position: Position) -> Hand:
    assert isinstance(position.state, Hand)
    return position.state


def _card(hand: Hand, place: int, x: float, y: float) -> Markup:
    """Kuhn's cards have no suit, and are drawn as spades."""
    card = int(hand.cards[place])
    return card_picture(None if card == HIDDEN else f"{notation.card_name(hand, card)}s"[:2].upper(), x, y)


class PokerRenderer(CardTable):
    width, height = 640, 600

    def summary(self, position: Position) -> str:
        hand = _hand(position)
        if not hand.is_over:
            ranking = "A pair with the board wins, and otherwise" if hand.rounds > 1 else "At a showdown,"
            return f"{ranking} the higher card: king, queen, jack."
        if hand.has_folded:
            return f"{self.subject(hand.turn)} folded."
        return " ".join(self._showdown(hand, seat) for seat in range(2))

    def _showdown(self, hand: Hand, seat: int) -> str:
        card = notation.card_name(hand, int(hand.cards[seat]))
        return f"{self.subject(seat)} showed {card}{', a pair' if has_pair(hand, seat) else ''}."

    def scene(self, position: Position, marks: Marks) -> Markup:
        hand = _hand(position)
        parts = [part for seat in range(2) for part in self._player(position, seat)]
        parts.append(label(f"Pot: {hand.stakes[0] + hand.stakes[1]} chips", 130, 300, 28, CHALK, font_weight=700))
        if hand.dealt > BOARD:
            parts.append(_card(hand, BOARD, 270, 230))
        elif hand.rounds > 1:
            parts.append(Box(270, 230, 100, 140).rect("none", stroke=CHALK, rx=10, stroke_dasharray="6 6"))
        return joined(parts)

    def _player(self, position: Position, seat: int) -> Iterator[Markup]:
        hand = _hand(position)
        top = 420 if seat == (self.seat or 0) else 40
        colour = GOLD if seat == position.mover and position.result is None else CHALK
        if hand.dealt > seat:
            yield _card(hand, seat, 270, top)
        yield label(self.seat_name(seat) + " (you)" * (seat == self.seat), 130, top + 50, 28, colour, font_weight=700)
        yield label(f"{hand.stakes[seat]} in the pot", 130, top + 90, 24, CHALK)
        for number, actions in enumerate(notation.betting(hand)):
            yield label(", ".join(actions[seat::2]), 505, top + 50 + 40 * number, 26, CHALK)


RENDERER = PokerRenderer
