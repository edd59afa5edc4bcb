"""Applies a section's options to the variant that it inherits from. An option that is not supported is refused."""

import dataclasses
import difflib
import logging
import re
import typing
from collections.abc import Iterator, Sequence
from typing import Any

from selfplay.games.variants.betza import read_betza
from selfplay.games.variants.ini import Option
from selfplay.games.variants.variant import (
    ANY_PIECE,
    BETZA,
    BLACK,
    MOST_FILES,
    MOST_RANKS,
    WHITE,
    Names,
    Piece,
    Region,
    Variant,
    camel_case,
    ranks,
)
from selfplay.storage.errors import SelfplayError, quoted

_log = logging.getLogger("selfplay")
_FILES = "abcdefghijkl"
_RESULTS = {"win": 1, "draw": 0, "loss": -1}
_LARGEST_COUNT = 1000
_ONE_PIECE = ("castling_king_piece", "flag_piece", "drop_no_doubled")
_MAY_BE_ANY = ("flag_piece", "extinction_piece_types")
# These are for XBoard or for Fairy-Stockfish's evaluation, and are no part of the rules.
_NOT_RULES = ("pieceToCharTable", "variantTemplate", "pocketSize", "pieceValueMg", "pieceValueEg")
_SYNONYMS = {
    "pawnTypes": ("promotionPawnTypes", "enPassantTypes", "nMoveRuleTypes"),
    "whiteFlag": ("flagRegionWhite",),
    "blackFlag": ("flagRegionBlack",),
    "whiteDropRegion": ("dropRegionWhite",),
    "blackDropRegion": ("dropRegionBlack",),
    "castlingRookPiece": ("castlingRookPieces",),
}
_RANK_RANGES = ("promotionRank", "doubleStepRank", "doubleStepRankMin")  # older ways to give a region


@dataclasses.dataclass(frozen=True)
class _Target:
    """What an option sets."""

    field: str
    reader: str
    colours: tuple[int, ...]  # none if the field has one value for both


def _targets() -> Iterator[tuple[str, _Target]]:
    for field, hint in typing.get_type_hints(Variant, include_extras=True).items():
        if hasattr(hint, "__metadata__"):
            kind, reader = typing.get_args(hint)
            name = camel_case(field)
            if kind in (tuple[Names, Names], tuple[Region, Region]):
                yield name, _Target(field, reader, (WHITE, BLACK))
                yield f"{name}White", _Target(field, reader, (WHITE,))
                yield f"{name}Black", _Target(field, reader, (BLACK,))
            else:
                yield name, _Target(field, reader, ())


_TARGETS = dict(_targets())
_ORDER = [*BETZA, "maxRank", "maxFile", *_RANK_RANGES, *_SYNONYMS, *_TARGETS]
_SPELLINGS = {name.lower(): name for name in (*_ORDER, *_NOT_RULES)}


def spelled(option: Option) -> Option:
    """With the capitals that Fairy-Stockfish needs in its name."""
    return dataclasses.replace(option, name=_SPELLINGS.get(option.name.lower(), option.name))


def with_options(variant: Variant, options: Sequence[Option]) -> Variant:
    """Their order does not matter: pieces come first, and an option for one colour outranks one for both."""
    given: dict[str, Option] = {}
    for option in map(spelled, options):
        name = option.name
        if name in _NOT_RULES:
            _log.info("%s", option.error("it sets no rule, so it is not used"))
        elif name not in _ORDER:
            raise option.error(f"this option is not supported{_suggestion(name)}")
        elif name in given and given[name].value != option.value:
            raise option.error(f"it is given twice, as {quoted(given[name].value)} and {quoted(option.value)}")
        else:
            given[name] = option
    for name in sorted(given, key=_ORDER.index):
        try:
            variant = _with_option(variant, name, given)
        except SelfplayError as error:
            raise given[name].error(error.cause) from None
    return variant


def _suggestion(name: str) -> str:
    close = difflib.get_close_matches(name[:100].lower(), _SPELLINGS, 1, 0.9)
    return f" (did you mean {_SPELLINGS[close[0]]}?)" if close else ""


def _with_option(variant: Variant, name: str, given: dict[str, Option]) -> Variant:
    option = given[name]
    if name in BETZA:
        return _with_piece(variant, name, option.value)
    if name in _RANK_RANGES:
        return _with_rank_range(variant, name, given)
    for target in (_TARGETS[each] for each in _SYNONYMS.get(name, (name,))):
        value = getattr(_Values(variant, target.field), target.reader)(option.value)
        if target.colours:
            former = getattr(variant, target.field)
            value = tuple(value if colour in target.colours else former[colour] for colour in (WHITE, BLACK))
        variant = dataclasses.replace(variant, set_by=variant.set_by | {target.field: option}, **{target.field: value})
    return variant


def _with_piece(variant: Variant, name: str, text: str) -> Variant:
    """A piece that had the same letter is replaced, and is no longer a choice for promotion."""
    is_custom = name.startswith("custom")
    letter, colon, betza = (part.strip() for part in text.partition(":"))
    letter = letter.lower()
    if not re.fullmatch("[a-z-]", letter) or (is_custom and not colon and letter != "-"):
        raise SelfplayError(f"it must be {'a letter and its moves, such as z:NN' if is_custom else 'a letter'}, or -")
    if colon and not is_custom and name != "king":
        raise SelfplayError(f"a {name} has its own moves; write customPiece1 = {text}")
    read_betza(betza)
    kept = [piece for piece in variant.pieces if piece.name != name and piece.letter != letter]
    kept += [Piece(name, letter, betza if colon else BETZA[name])] * (letter != "-")
    gone = {piece.name for piece in variant.pieces} - {piece.name for piece in kept}
    white, black = (tuple(each for each in names if each not in gone) for names in variant.promotion_piece_types)
    pieces = tuple(sorted(kept, key=lambda piece: list(BETZA).index(piece.name)))
    return dataclasses.replace(variant, pieces=pieces, promotion_piece_types=(white, black))


def _with_rank_range(variant: Variant, name: str, given: dict[str, Option]) -> Variant:
    def rank(option: str, default: int) -> int:
        return _Values.rank(given[option].value) if option in given else default

    if name == "promotionRank":
        field, first, last = "promotion_region", rank(name, 0), variant.max_rank
    else:
        field, first, last = "double_step_region", rank("doubleStepRankMin", 1), rank("doubleStepRank", 1)
    own = [number for number in range(first, last + 1) if number <= variant.max_rank]
    regions: Any = tuple(ranks(*(variant.own_rank(colour, number) for number in own)) for colour in (WHITE, BLACK))
    return dataclasses.replace(variant, **{field: regions})


def _number(text: str, least: int, most: int) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not least <= int(text) <= most:
        raise SelfplayError(f"it must be a whole number from {least} to {most}, not {quoted(text)}")
    return int(text)


def _choice(text: str, choices: dict[str, Any]) -> Any:
    if text.lower() not in choices:
        raise SelfplayError(f"it must be {' or '.join(choices)}, not {quoted(text)}")
    return choices[text.lower()]


@dataclasses.dataclass(frozen=True)
class _Values:
    """A reader for each type of value."""

    variant: Variant
    field: str

    def text(self, text: str) -> str:
        return text

    def switch(self, text: str) -> Any:
        return _choice(text, {"true": True, "false": False})

    def result(self, text: str) -> Any:
        return _choice(text, _RESULTS)

    def result_or_none(self, text: str) -> Any:
        return _choice(text, _RESULTS | {"none": None})

    def count(self, text: str) -> int:
        return _number(text, 0, _LARGEST_COUNT)

    @staticmethod
    def rank(text: str) -> int:
        return _number(text, 1, MOST_RANKS) - 1

    def file(self, text: str) -> int:
        if text.isdigit():
            return _number(text, 1, MOST_FILES) - 1
        if len(text) != 1 or text.lower() not in _FILES:
            raise SelfplayError(f"it must be a file from a to l, or from 1 to {MOST_FILES}, not {quoted(text)}")
        return _FILES.index(text.lower())

    def region(self, text: str) -> Region:
        squares: set[tuple[int, int]] = set()
        for word in text.lower().split() if text != "-" else ():
            found = re.fullmatch(r"([a-l*])([1-9]|10|\*)", word)
            if not found:
                raise SelfplayError(f"{quoted(word)} is not a square such as e4, or a rank such as *8")
            files = range(MOST_FILES) if found[1] == "*" else [_FILES.index(found[1])]
            numbers = range(MOST_RANKS) if found[2] == "*" else [int(found[2]) - 1]
            squares |= {(file, rank) for file in files for rank in numbers}
        return frozenset(squares)

    def names(self, text: str) -> Names:
        letters = "".join(text.split()) if text != "-" else ""
        if len(letters) > 1 and self.field in _ONE_PIECE:
            raise SelfplayError(f"it must be one piece's letter, not {quoted(text)}")
        return tuple(each if each == ANY_PIECE and self.field in _MAY_BE_ANY else self._name(each) for each in letters)

    def limits(self, text: str) -> tuple[tuple[str, int], ...]:
        pairs = (word.partition(":") for word in text.split())
        limits = {self._name(letter): self.count(most) for letter, _, most in pairs}
        return tuple((dict(self.variant.promotion_limit) | limits).items())

    def _name(self, letter: str) -> str:
        by_letter = {piece.letter: piece.name for piece in self.variant.pieces}
        if letter.lower() not in by_letter:
            raise SelfplayError(f"no piece has the letter {quoted(letter)}; they are {' '.join(by_letter) or 'none'}")
        return by_letter[letter.lower()]
