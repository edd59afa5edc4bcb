"""Learned weights beside hand-designed ones."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from selfplay.evaluation.layout import Placed
from selfplay.evaluation.model import Model
from selfplay.native.structs import from_bytes
from selfplay.regression.rows import Samples
from selfplay.rules.position import Position
from selfplay.training.piece_values import in_units_of_first, unit_text

_MOST_ROWS = 24
_POSITIONS = 200


@dataclass(frozen=True)
class Column:
    title: str
    unit: str
    values: list[float | None]  # None where the model has no such term

    @property
    def reach(self) -> float:
        return max((abs(value) for value in self.values if value is not None), default=0.0)


@dataclass(frozen=True)
class Comparison:
    names: list[str]
    columns: list[Column]
    left_out: int = 0  # rows


def compare_weights(
    textbook: Model, learned: Sequence[tuple[str, Model]], samples: Samples | None
) -> Comparison | None:
    """The weights that the textbook sets, each divided by its model's scale.

    If they are many, only those that count for most in the samples: the very largest are often for rare cases.
    """
    rows = [
        (placed, int(entry), phase)
        for placed in textbook.layout.terms.values()
        for entry in np.flatnonzero(placed.of(textbook.vector).any(axis=1))
        for phase in range(placed.phases)
    ]
    if not rows:
        return None
    effects = _effects(textbook, samples) if samples and len(rows) > _MOST_ROWS else Counter[str]()
    ranks = [(effects[one.entry_name(entry)], abs(one.of(textbook.vector)[entry]).max()) for one, entry, _ in rows]
    kept = [rows[at] for at in sorted(heapq.nlargest(_MOST_ROWS, range(len(rows)), key=ranks.__getitem__))]
    phases = textbook.layout.phases
    names = [placed.entry_name(entry) + f", {phases[phase]}" * (placed.phases > 1) for placed, entry, phase in kept]
    columns = [
        Column(title, "log-odds" if model.link == "logistic" else "points", [_weight(model, *row) for row in kept])
        for title, model in [(textbook.name, textbook), *learned]
    ]
    return Comparison(names, columns, len(rows) - len(kept))


def _effects(model: Model, samples: Samples) -> Counter[str]:
    """How much each entry moves Eval, in all."""
    effects = Counter[str]()
    for state in samples.states[:: len(samples) // _POSITIONS + 1]:
        parts = model.explain(Position(model.game, from_bytes(model.game.state, state)))
        effects.update({name: abs(part) for name, part in parts.items()})
    return effects


def _weight(model: Model, term: Placed, entry: int, phase: int) -> float | None:
    own = model.layout.terms.get(term.name)
    if own is None or own.term != term.term:
        return None
    return float(own.of(model.vector)[entry, phase]) / model.scale


def compare_pieces(values: Sequence[tuple[str, dict[str, float]]]) -> Comparison | None:
    """Effective piece values, each model's in units of its first piece."""
    names = list(values[0][1])
    relative = [(title, in_units_of_first(one)) for title, one in values]
    columns = [Column(title, unit_text(one), [*map(one.get, names)]) for title, one in relative]
    return Comparison(names, columns) if names else None
