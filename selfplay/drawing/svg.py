"""Writes SVG. Whatever is not already `Markup` is escaped, so a user's text stays text."""

from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup, escape

NOTHING = Markup()


def tag(name: str, /, *children: str, **attributes: object) -> Markup:
    """`stroke_width` gives `stroke-width`, and `class_` gives `class`. An attribute that is None is left out."""
    written = "".join(_attribute(key, value) for key, value in attributes.items() if value is not None)
    return Markup(f"<{name}{written}>{joined(children)}</{name}>")


def _attribute(key: str, value: object) -> str:
    text = f"{value:.5g}" if isinstance(value, float) else escape(value)
    return f' {key.rstrip("_").replace("_", "-")}="{text}"'


def joined(parts: Iterable[str]) -> Markup:
    return NOTHING.join(parts)


def drawing(width: float, height: float, *children: str, **attributes: object) -> Markup:
    return tag("svg", *children, viewBox=f"0 0 {width:g} {height:g}", font_family="system-ui,sans-serif", **attributes)


def label(text: object, x: float, y: float, size: float, fill: str, **attributes: object) -> Markup:
    """Text centred on a point."""
    return tag("text", str(text), x=x, y=y + 0.35 * size, font_size=size, fill=fill, text_anchor="middle", **attributes)


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def inset(self, margin: float) -> "Box":
        return Box(self.x + margin, self.y + margin, self.width - 2 * margin, self.height - 2 * margin)

    def rect(self, fill: str, **attributes: object) -> Markup:
        return tag("rect", x=self.x, y=self.y, width=self.width, height=self.height, fill=fill, **attributes)

    def circle(self, radius: float, fill: str, **attributes: object) -> Markup:
        x, y = self.centre
        return tag("circle", cx=x, cy=y, r=radius, fill=fill, **attributes)
