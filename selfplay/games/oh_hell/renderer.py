"""An Oh Hell table, with the viewer at the bottom."""

from collections.abc import Iterator

from markupsafe import Markup

from selfplay.drawing.cards import CHALK, GOLD, TALL, WIDE, CardTable, card_in_words, card_picture
from selfplay.drawing.renderer import Marks, Path, Spot, movable
from selfplay.drawing.svg import Box, joined, label
from selfplay.games.oh_hell.deal import BONUS, PLAYERS, TRICKS, Deal
from selfplay.games.oh_hell.display import Scene, Trick, scene_of
from selfplay.rules.cards import CARD_NAMES, CARDS, card_with_sign, find_card, suit_name
from selfplay.rules.position import Position

# By a seat's place at the table: near, then left, then right.
_HANDS = ((400, 548, 1.0, 108), (205, 92, 0.8, 45), (595, 92, 0.8, 45))  # middle, top, size of a card, step
_NAMES = ((400, 724), (205, 34), (595, 34))
_TRICK = ((350, 350), (243, 262), (457, 262))


def _scene(position: Position) -> Scene:
    assert isinstance(position.state, Deal)
    return scene_of(position.state)


class OhHellRenderer(CardTable):
    width, height = 800, 760

    def _place(self, seat: int) -> int:
        return (seat - (self.seat or 0)) % PLAYERS

    def move_name(self, position: Position, move: int) -> str:
        return card_with_sign(move) if move < CARDS else f"bid {position.move_text(move)}"

    def path(self, position: Position, move: int) -> Path:
        return (position.move_text(move) if move < CARDS else self.move_name(position, move),)

    def comment(self, before: Position, move: int, after: Position) -> str:
        if before.mover is None or move >= CARDS or _scene(after).trick:
            return ""
        winner = after.facts.turn
        card = self.move_name(before, CARD_NAMES.index(dict(_scene(after).last_trick)[winner]))
        played = f"{self.subject(before.mover)} played {self.move_name(before, move)}"
        return f"{played}. {self.subject(winner)} took the trick with {card}"

    def summary(self, position: Position) -> str:
        scene = _scene(position)
        if position.result is None:
            return f"Each trick scores 1, and taking exactly your bid scores a bonus of {BONUS}."
        return " ".join(
            f"{self.subject(seat)} bid {bid} and took {won}: "
            + (f"{won} + {BONUS} bonus = {won + BONUS}." if bid == won else f"{won}, with no bonus.")
            for seat, (bid, won) in enumerate(zip(scene.bids, scene.won))
        )

    def refusal(self, position: Position, path: Path) -> str:
        scene = _scene(position)
        card = find_card(path[-1])
        if None in scene.bids:
            if card is not None:
                return "bid before you play a card"
            return f"a bid is from 0 to {TRICKS}, and the dealer's may not make the bids add up to {TRICKS}"
        if card is None or CARD_NAMES[card] not in scene.hands[position.facts.turn]:
            return "you do not hold that card"
        return f"you must follow suit, and {suit_name(scene.trick[0][1])} were led"

    def _hand(self, scene: Scene, seat: int) -> list[tuple[str | None, Box]]:
        middle, top, size, step = _HANDS[self._place(seat)]
        cards = [*scene.hands[seat], *[None] * scene.face_down[seat]]
        left = middle - (step * (len(cards) - 1) + size * WIDE) / 2
        return [(card, Box(left + step * at, top, size * WIDE, size * TALL)) for at, card in enumerate(cards)]

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        hand = self._hand(_scene(position), self.seat or 0)
        return {card: Spot(box.inset(-4), label=card_in_words(card)) for card, box in hand if card}

    def scene(self, position: Position, marks: Marks) -> Markup:
        scene = _scene(position)
        parts = [part for seat in range(PLAYERS) for part in self._player(scene, seat, marks)]
        if scene.turned_up:
            parts += [card_picture(scene.turned_up, 50, 310, 0.8), label("Trumps", 90, 448, 24, CHALK)]
        # A finished trick stays in the middle until the next is led.
        for seat, card in scene.trick or scene.last_trick:
            parts.append(card_picture(card, *_TRICK[self._place(seat)]))
        if scene.last_trick and scene.trick:
            parts += self._last_trick(scene.last_trick)
        elif scene.last_trick and scene.turn is not None:
            parts.append(label(f"{self.subject(scene.turn)} took the trick", 400, 518, 24, CHALK))
        return joined(parts)

    def _player(self, scene: Scene, seat: int, marks: Marks) -> Iterator[Markup]:
        hand = self._hand(scene, seat)
        bid = scene.bids[seat]
        x, y = _NAMES[self._place(seat)]
        playable = [card for card, _ in hand if card in (marks.offered or ())]
        for card, box in hand:
            is_barred = bool(playable) and card not in playable
            yield movable(card_picture(card, box.x, box.y, box.width / WIDE, is_barred), card or "", marks)
        name = self.seat_name(seat) + " (you)" * (seat == self.seat)
        score = "yet to bid" if bid is None else f"bid {bid}, won {scene.won[seat]}"
        colour = GOLD if seat == scene.turn else CHALK
        if self._place(seat):
            yield label(name, x, y, 28, colour, font_weight=700) + label(score, x, y + 33, 25, CHALK)
        else:
            yield label(f"{name}: {score}", x, y, 28, colour, font_weight=700)

    def _last_trick(self, trick: Trick) -> list[Markup]:
        cards = [card_picture(card, 628 + 40 * at, 324, 0.7) for at, (_, card) in enumerate(trick)]
        return [*cards, label("Last trick", 703, 448, 24, CHALK)]


RENDERER = OhHellRenderer
