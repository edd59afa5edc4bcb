"""Playing cards in SVG, and the green table that they lie on. A card's name is its rank and suit, such as `TD`."""

from markupsafe import Markup

from selfplay.drawing.renderer import DrawnRenderer
from selfplay.drawing.svg import Box, label, tag
from selfplay.rules.cards import suit_name

WIDE, TALL = 100, 140
CHALK = "#e4f1e7"
GOLD = "#ffd93b"
_RANK_NAMES = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}
# Each about 40 wide, around the origin.
_SUITS = {
    "S": "M0-21C8-10 19-5 19 5c0 10-12 12-17 5 1 6 2 9 6 11H-8c4-2 5-5 6-11-5 7-17 5-17-5C-19-5-8-10 0-21z",
    "H": "M0 20C-8 9-20 2-20-8c0-13 17-15 20-2 3-13 20-11 20 2C20 2 8 9 0 20z",
    "D": "M0-21Q7-9 17 0 7 9 0 21-7 9-17 0-7-9 0-21z",
    "C": "M-6-4A10 10 0 1 1 6-4 10 10 0 1 1 2 9c1 7 2 10 6 12H-8c4-2 5-5 6-12A10 10 0 1 1-6-4z",
}


class CardTable(DrawnRenderer):
    """It draws all that the position holds, so give it `position.seen_by(seat)` to keep a secret."""

    offer_colour = "#1fb865"
    lists_chance = False

    def backdrop(self) -> Markup:
        return Box(0, 0, self.width, self.height).rect("#236846", rx=20)


def card_picture(name: str | None, x: float, y: float, size: float = 1.0, is_dimmed: bool = False) -> Markup:
    """A card's face or, with no name, its back."""
    whole = Box(0, 0, WIDE, TALL)
    parts = [whole.rect("#a9bfb1" if is_dimmed else "#fffefb", rx=10, stroke="#3c4a41", stroke_width=1.5)]
    if name is None:
        parts += [whole.inset(7).rect("#35589c", rx=6), whole.inset(16).rect("none", stroke="#8fa9dc", rx=4)]
    else:
        colour = "#c9302c" if name[1] in "HD" else "#1d1f24"
        suit = _SUITS[name[1]]
        parts.append(label(name[0].replace("T", "10"), 28, 28, 36, colour, font_weight=700, letter_spacing=-3))
        parts.append(tag("path", d=suit, fill=colour, transform="translate(28 65)scale(.62)"))
        parts.append(tag("path", d=suit, fill=colour, transform="translate(68 106)scale(1.1)"))
    return tag("g", *parts, transform=f"translate({x:g} {y:g})scale({size:g})")


def card_in_words(name: str) -> str:
    return f"{_RANK_NAMES.get(name[0], name[0])} of {suit_name(name)}"
