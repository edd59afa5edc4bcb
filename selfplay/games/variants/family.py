"""Finds a variant by its name or in a file, and checks that its options fit together."""

import dataclasses
import functools
import importlib
import logging
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

from selfplay.games.variants import NARROW_KINDS, SECTIONS
from selfplay.games.variants.geometry import most_moves
from selfplay.games.variants.ini import Option, Section, read_sections
from selfplay.games.variants.options import with_options
from selfplay.games.variants.variant import Variant
from selfplay.rules.contract import Game
from selfplay.rules.declaration import MOST_MOVES
from selfplay.rules.definition import Definition
from selfplay.rules.parameters import Parameters, name_with, package_with
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.files import read_text

_log = logging.getLogger("selfplay")
_PACKAGE = "selfplay.games.variants"
_OUR_NAMES = {section: name for name, section in SECTIONS.items()}


@functools.cache
def _built_in_sections() -> dict[str, Section]:
    text = resources.files(_PACKAGE).joinpath("built_in.ini").read_text(encoding="utf-8")
    return {section.name: section for section in read_sections(text, None)}


@functools.cache
def _built_in(name: str | None) -> Variant:
    if name is None:
        return Variant()
    section = _built_in_sections()[SECTIONS.get(name, name)]
    return dataclasses.replace(with_options(_built_in(section.parent), section.options), uci_name=section.name)


def game_named(name: str, parameters: Parameters) -> Game:
    """A built-in variant. Its parameters are options of the ini format."""
    return _built_in_game(_OUR_NAMES.get(name, name), parameters)


@functools.cache
def _built_in_game(name: str, parameters: Parameters) -> Game:
    variant = _built_in(name)
    if parameters:
        section = _section_of(parameters, SECTIONS[name])
        variant = dataclasses.replace(with_options(variant, section.options), uci_name="", lineage=(section,))
    return _game(variant, name_with(name, parameters), None)


def _section_of(parameters: Parameters, parent: str) -> Section:
    return Section(f"{parent}+", parent, options=[Option(*pair) for pair in parameters])


def game_in_file(path: str, name: str, parameters: Parameters) -> Game:
    """Only the variant and those that it inherits from must be supported, and only they are recorded."""
    sections = read_sections(read_text(path), path)
    names = [section.name for section in sections]
    matching = [at for at, each in enumerate(names) if each == name] or [
        at for at, each in enumerate(names) if each.lower() == name.lower()
    ]
    if not name:
        raise SelfplayError(f"name a variant, as in {path}:{names[0] if names else 'NAME'}", path)
    if not matching:
        raise SelfplayError(unknown("variant", name, names) if names else "it defines no variant", path)
    if len(matching) > 1:
        raise SelfplayError(f"{quoted(name)} is defined twice", path, sections[matching[1]].line)
    lineage = list(_lineage(sections[: matching[0] + 1]))[::-1]
    name = names[matching[0]]
    if parameters:
        lineage.append(_section_of(parameters, name))
    definition = Definition(Path(path).name, name_with(name, parameters), "\n".join(map(str, lineage)), path)
    return _defined_game(definition, lineage)


def game_from(definition: Definition) -> Game:
    """The game of a stored model or run."""
    sections = read_sections(definition.text, None)
    if not sections:
        raise SelfplayError("the definition of the game has no variant")
    return _defined_game(definition, list(_lineage(sections))[::-1])


@functools.cache
def with_chess960(game: Game) -> Game:
    """The same game, with castling written as in Chess960."""
    return _game(dataclasses.replace(game.constants["VARIANT"], chess960=True), game.name, game.definition)


def _lineage(sections: list[Section]) -> Iterator[Section]:
    """The last section, and then each of those before it that it inherits from."""
    wanted: str | None = sections[-1].name
    for section in reversed(sections):
        if section.name == wanted:
            wanted = section.parent
            yield section


_defined: dict[Definition, Game] = {}


def _defined_game(definition: Definition, lineage: list[Section]) -> Game:
    if definition not in _defined:
        first = lineage[0]
        parent = first.parent and first.parent.lower()
        if parent and parent not in SECTIONS and parent not in _built_in_sections():
            cause = unknown("parent", first.parent or "", _built_in_sections()) + ", or one defined above in the file"
            raise SelfplayError(cause, first.path, first.line)
        variant = _built_in(parent)
        for section in lineage:
            variant = with_options(variant, section.options)
            if section.line:
                variant = dataclasses.replace(variant, place=(section.path, section.line))
        uci_name = "" if ":" in definition.name else definition.name
        variant = dataclasses.replace(variant, uci_name=uci_name, lineage=tuple(lineage))
        _defined[definition] = _game(variant, f"{definition.file}:{definition.name}", definition)
    return _defined[definition]


def _game(variant: Variant, name: str, definition: Definition | None) -> Game:
    _check(variant)
    is_narrow = variant.grid.size <= 64 and len(variant.pieces) <= NARROW_KINDS
    package = _PACKAGE if is_narrow else package_with(_PACKAGE, WORDS=2)
    game: Game = importlib.import_module(f"{package}.game").game_for(variant, name, definition)
    for field, cause in _surprises(variant):
        _log.warning("%s", variant.error(field, cause))
    return game


def _check(variant: Variant) -> None:
    for field, cause in _faults(variant):
        raise variant.error(field, cause)


def _faults(variant: Variant) -> Iterator[tuple[str, str]]:
    """Each with the field to blame."""
    if not variant.pieces:
        raise SelfplayError(
            "the variant has no pieces; inherit them, as in [NAME:chess], or add pawn = p", *variant.place
        )
    if variant.blast_on_capture and variant.kinds("king"):
        yield "blast_on_capture", "a king cannot explode; inherit from atomic, whose k is a pseudo-royal commoner"
    promoting = (*variant.promotion_piece_types, *variant.promotion_pawn_types)
    if variant.kinds("king") and any("king" in names for names in promoting):
        yield "promotion_piece_types", "a king cannot promote or be promoted to; use a commoner"
    if variant.n_fold_rule == 1:
        yield "n_fold_rule", "it must be 0 for no rule, or at least 2"
    if variant.demotes and any(len(variant.kinds("pawn", *names)) > 1 for names in variant.promotion_pawn_types):
        yield "promotion_pawn_types", "with capturesToHand, FEN could not say which a promoted piece was; set dropLoop"
    for names in variant.flag_piece if variant.has_flag else ():
        if not variant.kinds(*names):
            yield "flag_piece", "the variant no longer has that piece"
    if most_moves(variant) > MOST_MOVES:
        raise SelfplayError(f"its pieces might have more than {MOST_MOVES:,} moves in one position", *variant.place)


def _surprises(variant: Variant) -> Iterator[tuple[str, str]]:
    """What Fairy-Stockfish accepts, though it can hardly be meant."""
    if variant.check_counting and not variant.kinds("king"):
        yield "check_counting", "only checks to a king count, and there is none"
    if variant.kinds("pawn") and any(region and not variant.squares(region) for region in variant.promotion_region):
        yield "promotion_region", "it lies off the board, so those pawns never promote"
    if variant.extinction_value is not None and not variant.extinction_piece_types:
        yield "extinction_value", "it has no effect without extinctionPieceTypes"
    if variant.captures_to_hand and not variant.piece_drops:
        yield "captures_to_hand", "captured pieces cannot come back without pieceDrops"
