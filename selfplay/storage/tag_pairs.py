"""The tag pairs that head a game in PGN, and in the formats that follow it, such as PBN."""

from collections.abc import Mapping

_LONGEST_VALUE = 255


def tag_lines(tags: Mapping[str, str]) -> str:
    return "".join(f'[{name} "{_escaped(value)}"]\n' for name, value in tags.items())


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def _escaped(value: str) -> str:
    return printable(value)[:_LONGEST_VALUE].replace("\\", "\\\\").replace('"', '\\"')
