"""Declaring a feature group: its terms, their shapes, and the function that counts them."""

import dataclasses
import functools
import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from selfplay.evaluation.shapes import Configurations
from selfplay.rules.contract import DeclaredFeatures
from selfplay.rules.grid import Grid
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.limits import MAX_WEIGHTS, real_number, whole_number


@dataclass(frozen=True, eq=False)
class Axis:
    """One index of a table. `labels` may be any sequence that has `index`, so a huge axis need not list them."""

    labels: Sequence[str]
    alike: tuple[tuple[int, int], ...] = ()  # pairs of entries whose weights are expected to be close
    grid: Grid | None = None  # if the entries are the cells of a board

    @property
    def patterns(self) -> Configurations | None:
        """If the entries are patterns: their `grid`, and `board(entry)` to draw one by."""
        return self.labels if isinstance(self.labels, Configurations) else None

    @property
    def has_cells(self) -> bool:
        """Whether every cell of a board names one of its entries."""
        return self.grid is not None or isinstance(self.labels, _FoldedCells)

    def __str__(self) -> str:
        """Its size, and which of its entries smoothing ties together."""
        is_ordered = self.alike == steps(len(self.labels)) if self.alike else False
        return f"{len(self.labels):,} {'ordered' if is_ordered else 'cells' if self.alike else 'unordered'}"


@dataclass(frozen=True)
class Term:
    """The shape of a term: a single count, or a table with a weight for each entry."""

    axes: tuple[Axis, ...] = ()
    phased: bool = False  # whether each entry has a weight for each phase of the game
    penalty: float = 1.0  # multiplies the regression's penalty and smoothing

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis.labels) for axis in self.axes)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


COUNT = Term()  # a term with a single weight


def table(*axes: int | Iterable[str] | Term) -> Term:
    """A term with a weight for each index. An axis is a size (indices from 0), a list of names, or another table.

    A size of up to 64 is `ordered`. Names and larger sizes are `unordered`.
    """
    term = Term(tuple(axis for given in axes for axis in _axes_of(given)))
    whole_number("the size of a table", term.size, 1, MAX_WEIGHTS)
    return term


def ordered(axis: int | Iterable[str] | Term) -> Term:
    """An axis of amounts, such as ranks or distances: smoothing pulls each entry's weight towards the next one's."""
    return Term(tuple(dataclasses.replace(one, alike=steps(len(one.labels))) for one in table(axis).axes))


def unordered(axis: int | Iterable[str] | Term) -> Term:
    """An axis of kinds, such as the pieces in `table(unordered(6), 32)`: smoothing leaves its entries apart."""
    return Term(tuple(dataclasses.replace(one, alike=()) for one in table(axis).axes))


class _Numbers(Sequence[str]):
    """The labels "0", "1", ... of an axis, without storing them."""

    def __init__(self, size: int) -> None:
        self._range = range(size)

    def __len__(self) -> int:
        return len(self._range)

    def __getitem__(self, index: Any) -> Any:
        return str(self._range[index])

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        return self._range.index(int(value))


def _axes_of(given: int | Iterable[str] | Term) -> Iterator[Axis]:
    if isinstance(given, Term):
        yield from given.axes
    elif isinstance(given, int):
        size = whole_number("the size of a table", given, 1, MAX_WEIGHTS)
        yield Axis(_Numbers(size), steps(size) if size <= 64 else ())
    else:
        labels = tuple(map(str, given))
        if len(set(labels)) < len(labels) or any("][" in label for label in labels):
            raise SelfplayError(f"a table's names must differ, and none may hold '][': {quoted(labels)}")
        yield Axis(labels)


def steps(size: int) -> tuple[tuple[int, int], ...]:
    """Each index paired with the next."""
    return tuple((index, index + 1) for index in range(size - 1))


def cells_of(grid: Grid, mirrored: bool = True) -> Term:
    """A table with a weight for each cell. Cells that touch, or mirror each other, are expected to be alike."""
    pairs = {(cell, cell + 1) for cell in range(grid.size) if (cell + 1) % grid.width}
    pairs |= {(cell, cell + grid.width) for cell in range(grid.size - grid.width)}
    images = [(cell, cell + grid.width - 1 - 2 * (cell % grid.width)) for cell in range(grid.size) if mirrored]
    return Term((Axis(grid.names, (*sorted(pairs), *images), grid),))


class _FoldedCells(tuple[str, ...]):
    """The names of some cells, each of which also answers to those of its mirror images."""

    aliases: Mapping[str, str]

    def index(self, value: Any, start: Any = 0, stop: Any = None) -> int:
        return super().index(self.aliases.get(value, value))


def folded(grid: Grid) -> Term:
    """A table with one weight for each cell and its mirror images, named after the first of them and in that order."""
    first = [min(images) for images in zip(*grid.symmetries())]
    kept = sorted(set(first))
    labels = _FoldedCells(grid.names[cell] for cell in kept)
    labels.aliases = {name: grid.names[cell] for name, cell in zip(grid.names, first)}
    touching = {(first[one], first[other]) for one, other in cells_of(grid, mirrored=False).axes[0].alike}
    alike = sorted((kept.index(one), kept.index(other)) for one, other in touching if one < other)
    return Term((Axis(labels, tuple(alike)),))


def tapered(term: Term) -> Term:
    """The same term with a weight for each phase of the game, such as chess's middlegame and endgame."""
    return dataclasses.replace(term, phased=True)


def penalised(term: Term, factor: float) -> Term:
    """The same term with `factor` times the penalty and smoothing. It suits a large table of small corrections."""
    return dataclasses.replace(term, penalty=real_number("a term's penalty", factor, 0, 1e6))


class Terms(Protocol):
    """The `f` of a feature function. Each declared term takes `+=` and `-=`, after an index if it is a table."""

    def __getattr__(self, name: str) -> Any: ...
    def __setattr__(self, name: str, value: Any) -> None: ...


Describe = Callable[[Any, Any, Terms], None]


@dataclass(frozen=True, eq=False)
class Features(DeclaredFeatures):
    """A function and the terms that it counts."""

    describe: Describe
    terms: Mapping[str, Term]
    once: bool = False
    multipliers: tuple[Callable[[Any, Any], float], ...] = ()
    titles: Mapping[str, str] = dataclasses.field(default_factory=dict)  # plain words for some of the terms

    def __repr__(self) -> str:
        """With no address: a group called `pawns` that reads `us.pawns` has this in its key in the compile cache."""
        return f"<Features {', '.join(self.terms)}>"

    def __add__(self, other: "Features") -> "Features":
        """Two functions of one file, as one."""
        if shared := sorted(self.terms.keys() & other.terms.keys()):
            raise SelfplayError(f"the term {shared[0]!r} is declared twice")
        multipliers = self.multipliers + other.multipliers
        if not (self.terms and other.terms):
            return dataclasses.replace(self if self.terms else other, multipliers=multipliers)
        if self.once != other.once:
            raise SelfplayError("functions with and without once=True belong in separate files")
        first, second = self.describe, other.describe

        def both(us: Any, them: Any, f: Terms) -> None:
            first(us, them, f)
            second(us, them, f)

        return Features(both, {**self.terms, **other.terms}, self.once, multipliers, {**self.titles, **other.titles})


def features(*, once: bool = False, **terms: Term) -> Callable[[Describe], Features]:
    """Declares the terms that a function `(us, them, f)` counts for the seat `us`.

    In a two-player game the function is called for each seat, and the opponent's counts are subtracted. With
    `once=True` it is called only for the seat whose turn it is, which suits patterns over both sides' pieces.

    A line of the function's docstring such as `passed: Passed pawns` gives a term plain words.
    """
    if not terms:
        raise SelfplayError("@features needs at least one term, as in @features(pair=COUNT)")
    for name, term in terms.items():
        if not isinstance(term, Term):
            raise SelfplayError(f"the term {name!r} must be COUNT, a table(...) or tapered(...), not {quoted(term)}")
    return functools.partial(_declare, terms, once)


def _declare(terms: Mapping[str, Term], once: bool, describe: Describe) -> Features:
    if not inspect.isfunction(describe) or len(inspect.signature(describe).parameters) != 3:
        raise SelfplayError("a feature function takes three arguments: (us, them, f)")
    lines = (line.strip().partition(": ") for line in (describe.__doc__ or "").splitlines())
    return Features(describe, terms, once, titles={name: words for name, _, words in lines if name in terms and words})


def multiplier(function: Callable[[Any, Any], float]) -> Features:
    """Marks a function of `(us, them)` that gives a fixed factor for all of Eval, from 0 to 1, as in a drawish ending.

    It is called for each seat, and the smallest answer of any seat or group applies. Eval stays linear in the weights.
    """
    if not inspect.isfunction(function) or len(inspect.signature(function).parameters) != 2:
        raise SelfplayError("a multiplier is a function of two arguments: (us, them)")
    return Features(lambda us, them, f: None, {}, multipliers=(function,))
