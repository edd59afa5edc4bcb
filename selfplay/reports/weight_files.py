"""A model's weights in forms that another engine or program can use."""

import csv
import io
import itertools
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.layout import Placed
from selfplay.evaluation.model import Model
from selfplay.storage.errors import SelfplayError
from selfplay.training.piece_values import values_in_own_games

_VERSION = "selfplay-weights 1"
_WIDTH = 120
_MOST_LABELS_LISTED = 12


@dataclass(frozen=True)
class Weights:
    """A model's weights, multiplied by `factor` and, if `are_whole`, rounded."""

    model: Model
    factor: float = 1.0
    are_whole: bool = False

    @classmethod
    def in_centipawns(cls, model: Model) -> "Weights":
        """A pawn is worth 100 on average, with its squares and all else that it brings."""
        if model.game.pieces is None:
            raise SelfplayError(f"{model.game.name} has no pieces to measure centipawns by")
        name, value = next(iter(values_in_own_games(model).items()))
        if not value > 0 or np.abs(model.vector).max() * 100 / value >= 2**31:
            raise SelfplayError(f"a {name} is worth {value:.3g} to {model.name}, so it cannot be the unit")
        return cls(model, 100 / value, are_whole=True)

    @property
    def vector(self) -> NDArray[Any]:
        scaled = self.model.vector * self.factor + 0.0
        return np.rint(scaled).astype(np.int32) if self.are_whole else scaled

    def arrays(self) -> Iterator[tuple[Placed, NDArray[Any]]]:
        """Each term with its own axes, and then one for the phase if it has a weight for each."""
        vector = self.vector
        for placed in self.model.layout.terms.values():
            yield placed, placed.of(vector).reshape(placed.term.shape + (placed.phases,) * (placed.phases > 1))


@dataclass(frozen=True)
class _Language:
    brackets: str
    declare: Callable[[str, tuple[int, ...], bool], str]  # (name, shape, whether its numbers are whole)


def _declare_in_c(name: str, shape: tuple[int, ...], is_whole: bool) -> str:
    return f"static const {'int' if is_whole else 'double'} SELFPLAY_{name}" + "".join(f"[{size}]" for size in shape)


def _declare_in_rust(name: str, shape: tuple[int, ...], is_whole: bool) -> str:
    kind = "i32" if is_whole else "f64"
    for size in reversed(shape):
        kind = f"[{kind}; {size}]"
    return f"pub const {name}: {kind}"


def c_header(weights: Weights) -> bytes:
    body = _source(weights, _Language("{}", _declare_in_c))
    return f"#ifndef SELFPLAY_WEIGHTS_H\n#define SELFPLAY_WEIGHTS_H\n\n{body}\n#endif\n".encode()


def rust_constants(weights: Weights) -> bytes:
    return _source(weights, _Language("[]", _declare_in_rust)).encode()


def _source(weights: Weights, language: _Language) -> str:
    model = weights.model
    meaning = (
        "the expected score is 1 / (1 + exp(-Eval / SCALE))" if model.link == "logistic" else "it is SCALE a point"
    )
    notes = [f"{_VERSION}: {model.name}, a model of {model.game.name}."]
    notes += [
        f"Eval adds up each weight times its count for us{', less that for them' * model.game.is_duel}; {meaning}."
    ]
    notes += [model.game.part("exports.PHASE_NOTE", "")]
    notes += ["These weights are FACTOR times the model's own."]
    parts = ["".join(map(_comment, notes))]
    for name, value in (("SCALE", model.scale * weights.factor), ("FACTOR", weights.factor)):
        parts[0] += f"{language.declare(name, (), False)} = {value!r};\n"
    taken = {"SCALE", "FACTOR", "WEIGHTS_H"}
    for placed, array in weights.arrays():
        declaration = language.declare(_new_identifier(placed.name, taken), array.shape, weights.are_whole)
        parts.append(f"{_comment(_indices(placed, model))}{declaration} = {_literal(array, language.brackets, '')};\n")
    return "\n".join(parts)


def _comment(text: str) -> str:
    """Names are the user's, so all that could end the comment or join the next line to it is replaced."""
    safe = re.sub(r"[^ -~]|[\\?]", "_", text)
    return "".join(f"// {line}\n" for line in textwrap.wrap(safe, _WIDTH - 3))


def _indices(placed: Placed, model: Model) -> str:
    axes = [axis.labels for axis in placed.term.axes] + [model.layout.phases] * (placed.phases > 1)
    listed = (
        ", ".join(labels) if len(labels) <= _MOST_LABELS_LISTED else f"{labels[0]}, {labels[1]}, ..., {labels[-1]}"
        for labels in axes
    )
    return placed.name + "".join(f"[{labels}]" for labels in listed)


def _new_identifier(name: str, taken: set[str]) -> str:
    stem = re.sub(r"^(?=\d)", "_", re.sub(r"[^A-Z0-9]", "_", name.upper()))
    identifier = next(one for n in itertools.count(1) if (one := f"{stem}_{n}" if n > 1 else stem) not in taken)
    taken.add(identifier)
    return identifier


def _literal(array: NDArray[Any], brackets: str, indent: str) -> str:
    flat = repr(array.tolist()).replace("[", brackets[0]).replace("]", brackets[1])
    if array.size <= 8:
        return flat
    inner = indent + "    "
    items = [_literal(array[at, ...], brackets, inner) for at in range(len(array))]
    across = 1 if array[0].size > 2 else 4 if len(flat) > 13 * len(items) and array.ndim > 1 else 8
    lines = (inner + ", ".join(items[first : first + across]) + ",\n" for first in range(0, len(items), across))
    return f"{brackets[0]}\n{''.join(lines)}{indent}{brackets[1]}"


def csv_table(weights: Weights) -> bytes:
    """A row for each weight, named as in `Model.weights`."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["name", "weight"])
    for name, value in zip(weights.model.layout.column_names(), weights.vector.tolist()):
        is_like_formula = name.lstrip().startswith(("=", "+", "-", "@"))  # A spreadsheet would run it.
        writer.writerow(["'" * is_like_formula + name, value])
    return text.getvalue().encode(errors="replace")


def numpy_arrays(weights: Weights) -> bytes:
    """An .npz file with an array for each term. Their names have a dot; those of the other entries have none."""
    model = weights.model
    file = io.BytesIO()
    entries: dict[str, Any] = {"format": _VERSION, "game": model.game.name, "link": model.link}
    entries |= {"scale": model.scale * weights.factor, "factor": weights.factor, "stages": model.layout.phases}
    entries |= {placed.name: array for placed, array in weights.arrays()}
    np.savez_compressed(file, **entries)
    return file.getvalue()
