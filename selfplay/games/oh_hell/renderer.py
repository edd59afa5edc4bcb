"""A card table. It draws all that the position holds, so give it `position.seen_by(seat)` to keep a secret."""

from collections.abc import Iterator

from markupsafe import Markup

from selfplay.drawing.renderer import DrawnRenderer, Marks, Path, Spot, movable
from selfplay.drawing.svg import Box, joined, label, tag
from selfplay.games.oh_hell.deal import BONUS, CARDS, PLAYERS, TRICKS, Deal
from selfplay.games.oh_hell.display import SUIT_NAMES, Scene, Trick, scene_of
from selfplay.games.oh_hell.notation import CARD_NAMES, SUIT_LETTERS, SUIT_SIGNS, read_card
from selfplay.rules.position import Position

_WIDE = 100
_TALL = 140
_CHALK = "#e4f1e7"
_GOLD = "#ffd93b"
_RANK_NAMES = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}
# Each about 40 wide, around the origin.
_SUITS = {
    "S": "M0-21C8-10 19-5 19 5c0 10-12 12-17 5 1 6 2 9 6 11H-8c4-2 5-5 6-11-5 7-17 5-17-5C-19-5-8-10 0-21z",
    "H": "M0 20C-8 9-20 2-20-8c0-13 17-15 20-2 3-13 20-11 20 2C20 2 8 9 0 20z",
    "D": "M0-21Q7-9 17 0 7 9 0 21-7 9-17 0-7-9 0-21z",
    "C": "M-6-4A10 10 0 1 1 6-4 10 10 0 1 1 2 9c1 7 2 10 6 12H-8c4-2 5-5 6-12A10 10 0 1 1-6-4z",
}
# By a seat's place at the table: near, then left, then right.
_HANDS = ((400, 548, 1.0, 108), (205, 92, 0.8, 45), (595, 92, 0.8, 45))  # middle, top, size of a card, step
_NAMES = ((400, 724), (205, 34), (595, 34))
_TRICK = ((350, 350), (243, 262), (457, 262))


def _card(name: str | None, x: float, y: float, size: float = 1.0, opacity: float | None = None) -> Markup:
    """A card's face or, with no name, its back."""
    whole = Box(0, 0, _WIDE, _TALL)
    parts = [whole.rect("#fffefb", rx=10, stroke="#3c4a41", stroke_width=1.5)]
    if name is None:
        parts += [whole.inset(7).rect("#35589c", rx=6), whole.inset(16).rect("none", stroke="#8fa9dc", rx=4)]
    else:
        colour = "#c9302c" if name[1] in "HD" else "#1d1f24"
        suit = _SUITS[name[1]]
        parts.append(label(name[0].replace("T", "10"), 28, 28, 36, colour, font_weight=700, letter_spacing=-3))
        parts.append(tag("path", d=suit, fill=colour, transform="translate(28 65)scale(.62)"))
        parts.append(tag("path", d=suit, fill=colour, transform="translate(68 106)scale(1.1)"))
    return tag("g", *parts, transform=f"translate({x:g} {y:g})scale({size:g})", opacity=opacity)


def _card_in_words(name: str) -> str:
    return f"{_RANK_NAMES.get(name[0], name[0])} of {SUIT_NAMES[name[1]]}"


def _scene(position: Position) -> Scene:
    assert isinstance(position.state, Deal)
    return scene_of(position.state)


class OhHellRenderer(DrawnRenderer):
    width, height = 800, 760
    offer_colour = "#1fb865"
    lists_chance = False

    def _place(self, seat: int) -> int:
        return (seat - (self.seat or 0)) % PLAYERS

    def move_name(self, position: Position, move: int) -> str:
        text = position.move_text(move)
        if move >= CARDS:
            return f"bid {text}"
        return text[0].replace("T", "10") + SUIT_SIGNS[SUIT_LETTERS.index(text[1])]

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
        card = read_card(path[-1])
        if None in scene.bids:
            if card is not None:
                return "bid before you play a card"
            return f"a bid is from 0 to {TRICKS}, and the dealer's may not make the bids add up to {TRICKS}"
        if card is None or CARD_NAMES[card] not in scene.hands[position.facts.turn]:
            return "you do not hold that card"
        return f"you must follow suit, and {SUIT_NAMES[scene.trick[0][1][1]]} were led"

    def _hand(self, scene: Scene, seat: int) -> list[tuple[str | None, Box]]:
        middle, top, size, step = _HANDS[self._place(seat)]
        cards = [*scene.hands[seat], *[None] * scene.face_down[seat]]
        left = middle - (step * (len(cards) - 1) + size * _WIDE) / 2
        return [(card, Box(left + step * at, top, size * _WIDE, size * _TALL)) for at, card in enumerate(cards)]

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        hand = self._hand(_scene(position), self.seat or 0)
        return {card: Spot(box.inset(-4), label=_card_in_words(card)) for card, box in hand if card}

    def backdrop(self) -> Markup:
        return Box(0, 0, self.width, self.height).rect("#236846", rx=20)

    def scene(self, position: Position, marks: Marks) -> Markup:
        scene = _scene(position)
        parts = [part for seat in range(PLAYERS) for part in self._player(scene, seat, marks)]
        if scene.turned_up:
            parts += [_card(scene.turned_up, 50, 310, 0.8), label("Trumps", 90, 448, 24, _CHALK)]
        # A finished trick stays in the middle until the next is led.
        for seat, card in scene.trick or scene.last_trick:
            parts.append(_card(card, *_TRICK[self._place(seat)]))
        if scene.last_trick and scene.trick:
            parts += self._last_trick(scene.last_trick)
        elif scene.last_trick and scene.turn is not None:
            parts.append(label(f"{self.subject(scene.turn)} took the trick", 400, 518, 24, _CHALK))
        return joined(parts)

    def _player(self, scene: Scene, seat: int, marks: Marks) -> Iterator[Markup]:
        hand = self._hand(scene, seat)
        bid = scene.bids[seat]
        x, y = _NAMES[self._place(seat)]
        playable = [card for card, _ in hand if card in (marks.offered or ())]
        for card, box in hand:
            opacity = 0.55 if playable and card not in playable else None
            yield movable(_card(card, box.x, box.y, box.width / _WIDE, opacity), card or "", marks)
        name = self.seat_name(seat) + " (you)" * (seat == self.seat)
        score = "yet to bid" if bid is None else f"bid {bid}, won {scene.won[seat]}"
        colour = _GOLD if seat == scene.turn else _CHALK
        if self._place(seat):
            yield label(name, x, y, 28, colour, font_weight=700) + label(score, x, y + 33, 25, _CHALK)
        else:
            yield label(f"{name}: {score}", x, y, 28, colour, font_weight=700)

    def _last_trick(self, trick: Trick) -> list[Markup]:
        cards = [_card(card, 628 + 40 * at, 324, 0.7) for at, (_, card) in enumerate(trick)]
        return [*cards, label("Last trick", 703, 448, 24, _CHALK)]


RENDERER = OhHellRenderer
