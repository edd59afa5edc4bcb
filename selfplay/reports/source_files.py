"""A model's weights as C or Rust, with all that is needed to compute Eval from them and to test the result."""

import inspect
import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.groups import Group
from selfplay.evaluation.layout import Placed
from selfplay.evaluation.model import Model
from selfplay.evaluation.shapes import Configurations
from selfplay.evaluation.terms import Axis
from selfplay.evaluation.views import view_of
from selfplay.reports.weight_files import VERSION, Weights
from selfplay.rules.random_positions import position_from, random_states
from selfplay.storage.errors import SelfplayError

_WIDTH = 120
_MOST_LABELS_LISTED = 12
_TEST_POSITIONS = 12
_PLIES_BETWEEN_TESTS = 37
_MOST_PACKED = 2**15 - 1


class _C:
    brackets = "{}"
    pair = "SELFPLAY_S"
    packing = (
        "#define SELFPLAY_S(first, second) ((second) * 65536 + (first))\n"
        "#define SELFPLAY_FIRST(pair) ((short)(unsigned short)(pair))\n"
        "#define SELFPLAY_SECOND(pair) (((pair) - SELFPLAY_FIRST(pair)) / 65536)\n"
    )

    def declare(self, name: str, shape: tuple[int, ...], kind: str) -> str:
        kinds = {"i": "int", "f": "double", "U": "char *const"}
        return f"static const {kinds[kind]} SELFPLAY_{name}" + "".join(f"[{size}]" for size in shape)

    def escape(self, letter: str) -> str:
        return "".join(f"\\{byte:03o}" for byte in letter.encode(errors="replace"))


class _Rust:
    brackets = "[]"
    pair = "s"
    packing = (
        "pub const fn s(first: i32, second: i32) -> i32 { second * 65536 + first }\n"
        "pub const fn first(pair: i32) -> i32 { pair as i16 as i32 }\n"
        "pub const fn second(pair: i32) -> i32 { (pair - first(pair)) / 65536 }\n"
    )

    def declare(self, name: str, shape: tuple[int, ...], kind: str) -> str:
        written = {"i": "i32", "f": "f64", "U": "&str"}[kind]
        for size in reversed(shape):
            written = f"[{written}; {size}]"
        return f"pub const {name}: {written}"

    def escape(self, letter: str) -> str:
        return f"\\u{{{ord(letter.encode(errors='replace').decode()):x}}}"


def c_header(weights: Weights) -> bytes:
    return (
        f"#ifndef SELFPLAY_WEIGHTS_H\n#define SELFPLAY_WEIGHTS_H\n\n{_Writer(weights, _C()).text()}\n#endif\n".encode()
    )


def rust_constants(weights: Weights) -> bytes:
    return _Writer(weights, _Rust()).text().encode()


class _Writer:
    def __init__(self, weights: Weights, language: _C | _Rust) -> None:
        self._weights = weights
        self._model = weights.model
        self._language = language
        self._taken = {"SCALE", "FACTOR", "WEIGHTS_H", *("S", "FIRST", "SECOND") * weights.are_packed}
        # Terms choose first, so that their names depend on nothing else.
        self._identifiers = {name: self._new_identifier(name) for name in self._model.layout.terms}
        self._axes: dict[tuple[str, ...], str] = {}  # the name of each list of labels that has been written

    def text(self) -> str:
        weights = self._weights
        head = "".join(map(_comment, _formula(weights)))
        head += _phase_function(self._model)
        head += self._constant("SCALE", np.array(self._model.scale * weights.factor))
        head += self._constant("FACTOR", np.array(float(weights.factor)))
        parts = [head, *[self._language.packing] * weights.are_packed]
        groups = {f"{group.name}.{term}": group for group in self._model.layout.groups for term in group.terms}
        parts += [self._term(placed, array, groups[placed.name]) for placed, array in weights.arrays()]
        return "\n".join([*parts, *self._tests()])

    def _term(self, placed: Placed, array: NDArray[Any], group: Group) -> str:
        identifier = self._identifiers[placed.name]
        definitions = list[str]()
        indices = [self._index(axis, identifier, definitions) for axis in placed.term.axes]
        if placed.phases > 1 and not self._weights.are_packed:
            indices.append(", ".join(map(str, self._model.layout.phases)))
        notes = [placed.name + "".join(f"[{index}]" for index in indices)]
        notes += ["Counted once, for the side to move."] * (group.declared.once and self._model.game.is_duel)
        notes += [f"Counted as: {line}" for line in _counting_lines(group, placed.name[len(group.name) + 1 :])]
        cells = self._pairs(placed, array) if self._weights.are_packed else None
        return "".join(definitions) + "".join(map(_comment, notes)) + self._constant(identifier, array, cells)

    def _pairs(self, placed: Placed, array: NDArray[Any]) -> NDArray[Any]:
        if np.abs(array).max() > _MOST_PACKED:
            raise SelfplayError(
                f"{placed.name} has a weight beyond ±{_MOST_PACKED:,} centipawns, so it cannot be packed"
            )
        pairs = np.broadcast_to(array.reshape(placed.term.size, placed.phases), (placed.term.size, 2)).tolist()
        written = [f"{self._language.pair}({first}, {second})" for first, second in pairs]
        return np.array(written).reshape(placed.term.shape)

    def _index(self, axis: Axis, term: str, definitions: list[str]) -> str:
        """Says what an axis's indices are, and adds to `definitions` the constants that this takes."""
        size = len(axis.labels)
        if axis.patterns is not None:
            definitions += self._pattern_tables(axis.patterns, term)
            return "entry"
        labels = tuple(axis.labels)
        if labels == tuple(map(str, range(size))):
            return f"0 to {size - 1}"
        if labels not in self._axes:
            name = self._axes[labels] = self._new_identifier(f"AXIS_{len(self._axes) + 1}")
            definitions += [self._constant(name, np.array(labels))]
            if aliases := getattr(axis.labels, "aliases", None):
                definitions += [_comment(f"The index in {name} of each cell: {_listed(list(aliases))}.")]
                of_cells = np.array([labels.index(label) for label in aliases.values()])
                definitions += [self._constant(self._new_identifier(f"{name}_OF_CELL"), of_cells)]
        return f"{self._axes[labels]}: {_listed(labels)}"

    def _pattern_tables(self, patterns: Configurations, term: str) -> Iterator[str]:
        yield _comment(
            "Each row of a CELLS below counts ENTRY[code] once. Its code has what the row's cells hold as digits in "
            f"base {len(patterns.letters)}, the first cell highest. The digits from 0 stand for "
            f"{' '.join(patterns.letters)}, and the cells from 0 are {_listed(patterns.grid.names)}."
        )
        for at, shape in enumerate(patterns.shapes):
            suffix = f"_{at + 1}" * (len(patterns.shapes) > 1)
            yield self._constant(self._new_identifier(f"{term}_CELLS{suffix}"), np.array(shape.placements))
            entries = shape.entry_by_code + patterns.first_entries[at]
            yield self._constant(self._new_identifier(f"{term}_ENTRY{suffix}"), entries)

    def _tests(self) -> Iterator[str]:
        game = self._model.game
        if game.write_position is None:
            return
        states = random_states(game, _TEST_POSITIONS * _PLIES_BETWEEN_TESTS)[::_PLIES_BETWEEN_TESTS]
        positions = [position_from(game, state) for state in states]
        as_written = Model(self._model.layout, self._weights.vector)
        yield (
            _comment("Positions to test your Eval on, and what it should give with these weights, before any rounding.")
            + self._constant(self._new_identifier("TEST_POSITIONS"), np.array(list(map(str, positions))))
            + self._constant(self._new_identifier("TEST_EVALS"), np.array(list(map(as_written.evaluate, positions))))
        )

    def _constant(self, name: str, array: NDArray[Any], cells: NDArray[Any] | None = None) -> str:
        """`cells` has the text of each element, if it is not the array's own."""
        if cells is None:
            write = self._string if array.dtype.kind == "U" else repr
            cells = np.array(list(map(write, array.ravel().tolist()))).reshape(array.shape)
        declaration = self._language.declare(name, cells.shape, array.dtype.kind)
        return f"{declaration} = {_literal(cells, self._language.brackets, '')};\n"

    def _string(self, text: str) -> str:
        return '"' + re.sub(r'[^ -~]|["\\?]', lambda found: self._language.escape(found[0]), text) + '"'

    def _new_identifier(self, name: str) -> str:
        stem = re.sub(r"^(?=\d)", "_", re.sub(r"[^A-Z0-9]", "_", name.upper()))
        identifier = next(
            one for n in itertools.count(1) if (one := f"{stem}_{n}" if n > 1 else stem) not in self._taken
        )
        self._taken.add(identifier)
        return identifier


def _formula(weights: Weights) -> Iterator[str]:
    model = weights.model
    layout = model.layout
    yield f"{VERSION}: {model.name}, a model of {model.game.name}."
    once = [group.name for group in layout.groups if group.declared.once]
    total = "Eval, for the side to move, adds up each weight times its count for that side"
    if not model.game.is_duel:
        yield f"{total}."
    elif len(once) == len(layout.groups):
        yield f"{total}. Each term is counted once, and nothing is taken off for the opponent."
    else:
        yield f"{total}, less its count for the opponent."
        if once:
            yield f"The terms of {', '.join(once)} are counted once, and nothing is taken off for the opponent."
    if multiplied := [group.name for group in layout.groups if group.declared.multipliers]:
        yield f"The sum is then multiplied by the smallest @multiplier of {', '.join(multiplied)}, for any side."
    yield "The expected score is 1 / (1 + exp(-Eval / SCALE))." if model.link == "logistic" else "SCALE is one point."
    yield "These weights are FACTOR times the model's own."
    if weights.are_packed:
        yield f"Each is a pair, {' and '.join(layout.phases)}, in 16 bits each. Add pairs up, and then unpack the sum."


def _phase_function(model: Model) -> str:
    """How the phases' weights are combined, in the game's own words or else by its code."""
    view = view_of(model.game)
    if note := model.game.part("exports.PHASE_NOTE", ""):
        return _comment(note)
    if view.phase is None:
        return ""
    use = "Eval = first * (1 - phase) + second * phase" if view.tapered else "The last index is the whole part of phase"
    lines = [f"{use}, where phase, kept from 0 to {len(view.phases) - 1}, is the game's:"]
    with suppress(OSError, TypeError):
        lines += inspect.getsource(view.phase).splitlines()
    return "".join(map(_comment, lines))


def _counting_lines(group: Group, term: str) -> list[str]:
    """The lines of its file that add to a term, which show what each index is."""
    adds = re.compile(rf"\.{re.escape(term)}\b.*[-+]=")
    return [line.strip() for line in group.text.splitlines() if adds.search(line)]


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(labels if len(labels) <= _MOST_LABELS_LISTED else [*labels[:2], "...", labels[-1]])


def _comment(text: str) -> str:
    """Names are the user's, so all that could end the comment or join the next line to it is replaced."""
    safe = re.sub(r"[^ -~]|[\\?]", "_", text)
    return "".join(f"// {line}\n" for line in textwrap.wrap(safe, _WIDTH - 3))


def _literal(cells: NDArray[Any], brackets: str, indent: str) -> str:
    if cells.ndim == 0:
        return str(cells)
    inner = indent + "    "
    items = cells.tolist() if cells.ndim == 1 else [_literal(part, brackets, inner) for part in cells]
    longest = max(map(len, items)) + 2
    if cells.size <= 8 and sum(map(len, items)) < _WIDTH * 2 // 3:
        return brackets[0] + ", ".join(items) + brackets[1]
    across = next((count for count in (8, 4) if count * longest < _WIDTH and cells[0].size <= 2), 1)
    lines = (inner + ", ".join(items[first : first + across]) + ",\n" for first in range(0, len(items), across))
    return f"{brackets[0]}\n{''.join(lines)}{indent}{brackets[1]}"
