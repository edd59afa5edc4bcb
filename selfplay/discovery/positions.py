"""Many positions' sets of squares as NumPy arrays, on which any expression can be worked out."""

import collections
import functools
import importlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.discovery.feature import EACH, SIZE, Feature, Index
from selfplay.discovery.feature_file import module_text
from selfplay.discovery.game_language import language_of
from selfplay.discovery.geometry import set_type
from selfplay.discovery.language import AND, NOT, Expression, Language, intersection
from selfplay.evaluation.views import Views, compiled_fill_views, new_views, view_of
from selfplay.native.build import Native, build
from selfplay.native.primitives import struct_at, view_as
from selfplay.native.squares import Squares
from selfplay.native.structs import Byte, Float32, Int32, Span, Struct, size_of
from selfplay.rules.contract import Game, State
from selfplay.storage.sources import Source

Floats = NDArray[np.float32]
_MOST_PIECES = 2  # of a kind, whose reach the search sees one by one
_MOST_CACHED_BYTES = 2**27
TURN_SETS = (Expression("to_move"), Expression("seat"))  # As sets, they hold every square or none.


class SetArray:
    """Sets of squares with the operators of Squares. The first axis is that of a set's words, lowest first."""

    def __init__(self, words: NDArray[np.uint64]) -> None:
        self.words = words

    @classmethod
    def constant(cls, bits: int, word_count: int) -> "SetArray":
        return cls(np.frombuffer(bits.to_bytes(8 * word_count, "little"), "<u8").reshape(-1, 1, 1))

    def __and__(self, other: "SetArray") -> "SetArray":
        return SetArray(self.words & other.words)

    def __or__(self, other: "SetArray") -> "SetArray":
        return SetArray(self.words | other.words)

    def __invert__(self) -> "SetArray":
        return SetArray(~self.words)

    def __lshift__(self, places: int) -> "SetArray":
        return SetArray(_shifted(self.words, places, np.left_shift, np.right_shift))

    def __rshift__(self, places: int) -> "SetArray":
        return SetArray(_shifted(self.words[::-1], places, np.right_shift, np.left_shift)[::-1])

    def sizes(self) -> Floats:
        sizes: Floats = np.bitwise_count(self.words).sum(axis=0, dtype=np.float32)
        return sizes


def _shifted(words: NDArray[np.uint64], places: int, shift: np.ufunc, back: np.ufunc) -> NDArray[np.uint64]:
    """Towards later words."""
    whole, part = divmod(places, 64)
    moved: NDArray[np.uint64] = shift(words, np.uint64(part))
    moved[1:] |= back(words[:-1], np.uint64(64 - part))
    return np.concatenate([np.zeros_like(moved[:whole]), moved[:-whole]]) if whole else moved


class _Reading(Struct):
    fill_views: Callable[[State, int, Views], None]
    views: Views
    states: Span[Byte]
    turns: Span[Int32]
    seats: Span[Int32]  # [position, side]
    sets: Span[Squares]  # [position, side, set, word]
    numbers: Span[Float32]  # [position, side, number]


def _word_count(language: Language) -> int:
    return -(-language.grid.size // 64)


def _set_names(language: Language) -> list[str]:
    """Those that are read from a position. What the nth piece reaches has the name `set/n`."""
    changing = [one.name for one in language.sets if not language.is_region(Expression(one.name))]
    return changing + [f"{one.name}/{nth}" for one in language.sets if one.each for nth in range(_MOST_PIECES)]


def _reader_source(language: Language) -> Iterator[str]:
    """A function that stores one seat's sets and numbers. It is made of the code that feature files will have."""
    words = _word_count(language)
    yield "def read(us, them, sets, numbers):"
    for at, name in enumerate(_set_names(language)):
        declared = language.set_named[name.partition("/")[0]]
        if "/" in name and declared.each and name.endswith("/0"):
            yield f"    nth = 0\n    for square in {declared.each[0]}:\n        if nth < {_MOST_PIECES}:"
            yield f"            store(sets[({at} + nth) * {words} :], {declared.each[1]})\n        nth += 1"
        elif "/" not in name:
            yield f"    {name} = {declared.code}\n    store(sets[{at * words} :], {name})"
    for at, number in enumerate(language.number_named.values()):
        yield f"    numbers[{at}] = 1.0 * {number.code}"
    yield "def store(words, squares):"
    if words == 1:
        yield "    words[0] = squares"
    else:
        yield "    for square in squares:\n        words[square >> 6] |= only(square & 63)"


@functools.cache
def compiled_reader(game: Game) -> Native:
    language = language_of(game)
    vocabulary = importlib.import_module(game.vocabulary)
    source = Source("sets.py", module_text(game, "\n".join(_reader_source(language))), f"the sets of {game.name}")
    read = source.run({name: getattr(vocabulary, name) for name in vocabulary.__all__}).read
    side = view_of(game).side
    state_bytes = size_of(game.state)
    words_a_side = len(_set_names(language)) * _word_count(language)
    numbers_a_side = len(language.number_named)

    def read_all(reading: _Reading) -> None:
        for at in range(len(reading.turns)):
            reading.fill_views(struct_at(State, reading.states, at * state_bytes), reading.turns[at], reading.views)
            for row in range(2 * at, 2 * at + 2):
                pair = reading.views.seats[reading.seats[row]]
                sets = reading.sets[row * words_a_side :]
                read(view_as(side, pair.us), view_as(side, pair.them), sets, reading.numbers[row * numbers_a_side :])

    return build(f"the sets of squares of {game.name}", read_all, checked=True)["read_all"]


@functools.cache
def _namespace(language: Language) -> dict[str, Any]:
    """The language's constants and functions, made to work on SetArrays."""
    constant = functools.partial(SetArray.constant, word_count=_word_count(language))
    names: dict[str, Any] = {set_type(language.grid): constant}
    exec("\n".join(["from __future__ import annotations", *language.definitions.values()]), names)
    return names


@dataclass
class Positions:
    """Arrays end in [side, position]. Side 0 is the viewer's, and side 1 is counted against it in a duel."""

    language: Language
    is_duel: bool
    sets: dict[str, SetArray]
    numbers: dict[str, Floats]
    _cache: collections.OrderedDict[Expression, SetArray] = field(default_factory=collections.OrderedDict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def read(
        cls, game: Game, states: NDArray[np.uint8], turns: NDArray[np.int32], viewers: NDArray[np.int32]
    ) -> "Positions":
        language = language_of(game)
        names = _set_names(language)
        sets = np.zeros((len(turns), 2, len(names), _word_count(language)), np.uint64)
        numbers = np.zeros((len(turns), 2, len(language.number_named)), np.float32)
        reading = _Reading(fill_views=compiled_fill_views(game), views=new_views(game, wants_detail=True))
        reading.states = states.ravel()
        reading.turns = turns
        reading.seats = np.stack([viewers, (viewers + 1) % game.players], axis=1).ravel()
        reading.sets = sets.ravel()
        reading.numbers = numbers.ravel()
        compiled_reader(game)(reading)
        by_name = {name: SetArray(sets[:, :, at].T.copy()) for at, name in enumerate(names)}
        return cls(language, game.is_duel, by_name, dict(zip(language.number_named, numbers.T.copy())))

    def __len__(self) -> int:
        return int(self.numbers["seat"].shape[1])

    def part(self, chosen: slice | NDArray[np.intp]) -> "Positions":
        sets = {name: SetArray(one.words[..., chosen]) for name, one in self.sets.items()}
        numbers = {name: values[..., chosen] for name, values in self.numbers.items()}
        return Positions(self.language, self.is_duel, sets, numbers)

    def remembering(self, expression: Expression) -> "Positions":
        """The same positions, for much work on one set or number."""
        known = {} if expression.name in self.numbers else {expression: self.squares(expression)}
        return Positions(self.language, self.is_duel, self.sets, self.numbers, collections.OrderedDict(known))

    def squares(self, expression: Expression) -> SetArray:
        name = expression.name
        if (found := self._cache.get(expression)) is not None:
            return found
        if name == AND:
            return functools.reduce(SetArray.__and__, map(self.squares, expression.operands))
        if name == NOT:
            return ~self.squares(~expression)
        if expression in TURN_SETS:
            return SetArray(np.where(self.numbers[name][None] > 0, ~np.uint64(0), np.uint64(0)))
        if not expression.operands:
            return self.sets.get(name) or _namespace(self.language)[self.language.set_named[name].code]
        result: SetArray = _namespace(self.language)[name](self.squares(expression.operands[0]))
        with self._lock:
            self._cache[expression] = result
            if len(self._cache) * result.words.nbytes > _MOST_CACHED_BYTES:
                self._cache.popitem(last=False)
        return result

    def sizes(self, expression: Expression) -> Floats:
        """Of a set, or the value of a number."""
        return self.numbers[expression.name] if expression.name in self.numbers else self.squares(expression).sizes()

    def cells(self, expression: Expression, at: int) -> list[int]:
        """The squares of the viewer's set in one position; none for a number."""
        if expression.name in self.numbers:
            return []
        words = self.part(slice(at, at + 1)).squares(expression).words[:, 0, 0]
        return [cell for cell in range(self.language.grid.size) if int(words[cell // 64]) >> cell % 64 & 1]

    def net(self, values: Floats) -> Floats:
        """Ours less theirs."""
        return values[..., 0, :] - values[..., 1, :] if self.is_duel else values[..., 0, :]

    def reaches(self, counted: Expression) -> Iterator[tuple[Floats, Floats]]:
        """For the first piece of a kind and then the next: how much of a set it reaches, and whether it is there."""
        subject, *rest = counted.literals
        pieces, _ = self.language.set_named[subject.name].each or ("", "")
        for nth in range(_MOST_PIECES):
            reach = self.sets[f"{subject.name}/{nth}"]
            among = reach & self.squares(intersection(rest)) if rest else reach
            yield among.sizes(), (self.sets[pieces].sizes() > nth).astype(np.float32)

    def values(self, feature: Feature) -> Floats:
        """[entry, position]: what the feature's term holds."""
        own = next((index for index in feature.indices if index.of is None), None)
        if own is None:
            values = self.sizes(feature.counted)[None]
        elif own.kind == EACH:
            values = np.add.reduce([_one_hot(own, size) * is_there for size, is_there in self.reaches(feature.counted)])
        elif own.kind == SIZE:
            values = _one_hot(own, self.sizes(feature.counted))
        else:
            squares = self.squares(feature.counted)
            values = np.stack([(squares & layer).sizes() for layer in self._layers(own)])
        for index in feature.indices:  # One that is not the feature's own comes first in its table.
            if index.of is not None:
                values = (_one_hot(index, self.sizes(index.of))[:, None] * values).reshape(-1, *values.shape[1:])
        return self.net(values)

    def _layers(self, index: Index) -> Iterator[SetArray]:
        """The squares for each entry."""
        declared = self.language.index_named[index.kind]
        names = _namespace(self.language)
        if not declared.centre:
            yield from _fixed_layers(self.language, declared.name)
            return
        layer = within = self.sets[declared.centre]
        for _ in range(index.length):
            yield layer
            layer = names["touching"](within) & ~within
            within |= layer


@functools.cache
def _fixed_layers(language: Language, name: str) -> list[SetArray]:
    declared = language.index_named[name]
    cells = range(language.grid.size)
    entries = [eval(declared.code, _namespace(language), {"square": cell}) for cell in cells]
    layers = (sum(1 << cell for cell in cells if entries[cell] == entry) for entry in range(declared.size))
    return [SetArray.constant(bits, _word_count(language)) for bits in layers]


def _one_hot(index: Index, sizes: Floats) -> Floats:
    hot: Floats = (index.entries(sizes) == np.arange(index.length, dtype=np.float32)[:, None, None]).astype(np.float32)
    return hot
