"""The order and names of a model's weights.

A *slot* is one entry of one term, such as `squares.knight[e4]`. It has one weight, or one for each phase if its term
is phased. A *column* is a weight's place in the model's vector, and in the regression's design matrix.
"""

import bisect
import fnmatch
import functools
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.groups import Group
from selfplay.evaluation.terms import Term
from selfplay.evaluation.views import view_of
from selfplay.rules.contract import Game
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.limits import MAX_WEIGHTS

_MOST_BRACKETS = 256  # more than a file's name can hold


@dataclass(frozen=True)
class Placed:
    """A term, and where it lies."""

    name: str  # group.term
    term: Term
    first_slot: int
    first_column: int
    phases: int

    @property
    def columns(self) -> slice:
        return slice(self.first_column, self.first_column + self.term.size * self.phases)

    def of(self, vector: NDArray[Any]) -> NDArray[Any]:
        """This term's part of a vector of columns, as a view with a row for each entry and a column for each phase."""
        return vector[self.columns].reshape(self.term.size, self.phases)

    def largest_entries(self, vector: NDArray[np.float64], count: int) -> list[int]:
        """The entries with the largest weights in any phase, largest first."""
        return [int(entry) for entry in np.argsort(-abs(self.of(vector)).max(axis=1), kind="stable")[:count]]

    def entry_name(self, entry: int) -> str:
        indices = np.unravel_index(entry, self.term.shape) if self.term.axes else ()
        return self.name + "".join(f"[{axis.labels[int(at)]}]" for axis, at in zip(self.term.axes, indices))


class Layout:
    def __init__(self, game: Game, groups: Iterable[Group]) -> None:
        self.game = game
        self.groups = tuple(groups)
        self.phases = view_of(game).phases
        self.tapered = view_of(game).tapered
        self.terms: dict[str, Placed] = {}
        self.slot_count = 0
        self.column_count = 0
        names = [group.name.lower() for group in self.groups]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise SelfplayError(f"two feature groups are called {quoted(repeated[0])}; drop one, or rename its file")
        for group in self.groups:
            for name, term in group.terms.items():
                phases = len(self.phases) if term.phased else 1
                placed = Placed(f"{group.name}.{name}", term, self.slot_count, self.column_count, phases)
                self.terms[placed.name] = placed
                self.slot_count += term.size
                self.column_count += term.size * phases
        if self.column_count > MAX_WEIGHTS:
            raise SelfplayError(f"these features have {self.column_count:,} weights; the limit is {MAX_WEIGHTS:,}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout, (self.game, self.groups)

    @functools.cached_property
    def columns_by_slot(self) -> NDArray[np.int32]:
        """[slot, phase] gives the column that holds that weight."""
        columns = np.empty((self.slot_count, len(self.phases)), np.int32)
        everything = np.arange(self.column_count, dtype=np.int32)
        for placed in self.terms.values():
            columns[placed.first_slot : placed.first_slot + placed.term.size] = placed.of(everything)
        return columns

    def term_of(self, slot: int) -> Placed:
        terms = list(self.terms.values())
        return terms[bisect.bisect_right(terms, slot, key=lambda placed: placed.first_slot) - 1]

    def title(self, name: str) -> str:
        """A term in plain words: those of its definition, or else made from its name."""
        group, own = next((one, own) for one in self.groups for own in one.terms if name == f"{one.name}.{own}")
        if own in group.declared.titles:
            return group.declared.titles[own]
        axes = group.terms[own].axes
        words = own.replace("_", " ") + (" patterns" if axes and axes[-1].patterns else f" ({group.name})")
        return words[0].upper() + words[1:]

    def slot_name(self, slot: int) -> str:
        placed = self.term_of(slot)
        return placed.entry_name(slot - placed.first_slot)

    def column_names(self) -> list[str]:
        """Such as `squares.knight[e4]@endgame`."""
        return [
            placed.entry_name(entry) + (f"@{phase}" if placed.phases > 1 else "")
            for placed in self.terms.values()
            for entry in range(placed.term.size)
            for phase in self.phases[: placed.phases]
        ]

    def matching(self, pattern: str) -> list[Placed]:
        """The term of this name, or those of this group, in any letter case; `*` stands for any text."""
        wanted = pattern.strip().lower()
        found = [
            placed
            for name, placed in self.terms.items()
            if fnmatch.fnmatchcase(name.lower(), wanted) or fnmatch.fnmatchcase(name.lower(), f"{wanted}.*")
        ]
        if not found:
            raise SelfplayError(unknown("term", pattern, self.terms))
        return found

    def find(self, name: str) -> tuple[Placed, int]:
        """The term and the entry that a slot's name stands for, in any letter case."""
        placed, labels = self._split(name)
        given = labels[1:-1].split("][") if labels else []
        if len(given) != len(placed.term.axes) or labels[-1:] not in ("", "]"):
            raise SelfplayError(f"{quoted(name)} must be written like {placed.entry_name(0)!r}")
        entry = 0
        for axis, label in zip(placed.term.axes, given):
            entry = entry * len(axis.labels) + _label_index(axis.labels, label, name)
        return placed, entry

    def _split(self, name: str) -> tuple[Placed, str]:
        """The term that a name starts with, and the rest. A group's name and a label may both hold brackets."""
        cuts = [match.start() for match in itertools.islice(re.finditer(r"\[|\Z", name), _MOST_BRACKETS)]
        for cut in cuts:
            if placed := self.terms.get(name[:cut]) or self._terms_by_lower_name.get(name[:cut].strip().lower()):
                return placed, name[cut:]
        raise SelfplayError(unknown("term", name[: cuts[0]], self.terms) + ' (is its group listed in "features"?)')

    def columns_of(self, name: str) -> range:
        """The column of a name from `column_names` or, if it names no phase, those of every phase."""
        phase = next((at for at, one in enumerate(self.phases) if name.lower().endswith(f"@{one}".lower())), None)
        placed, entry = self.find(name if phase is None else name[: -len(f"@{self.phases[phase]}")])
        columns = range(placed.columns.stop)[placed.first_column + entry * placed.phases :][: placed.phases]
        if phase is not None and placed.phases != len(self.phases):
            raise SelfplayError(f"{quoted(name)} names a phase, but {placed.name} has one weight for all phases")
        return columns if phase is None else columns[phase : phase + 1]

    @functools.cached_property
    def _terms_by_lower_name(self) -> dict[str, Placed]:
        return {name.lower(): placed for name, placed in self.terms.items()}


def _label_index(labels: Any, label: str, name: str) -> int:
    for spelling in (label, label.strip().lower()):
        try:
            return int(labels.index(spelling))
        except ValueError:
            continue
    if isinstance(labels, tuple) and label.strip().lower() in (lower := [one.lower() for one in labels]):
        return lower.index(label.strip().lower())
    raise SelfplayError(f"{quoted(name)} has no entry {quoted(label)}; they go from {labels[0]} to {labels[-1]}")
