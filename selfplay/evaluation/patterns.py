"""Pattern features: name some cells, and get a weight for everything that they can hold."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from selfplay.evaluation.shapes import Cells, Configurations, distinct_shapes
from selfplay.evaluation.terms import Axis, Features, Term, Terms, table
from selfplay.native.primitives import inline, local
from selfplay.native.structs import Byte, Int32, Span, Struct, Table, UInt16, array
from selfplay.rules.grid import Grid
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.limits import MAX_WEIGHTS

Shapes = str | Sequence[int] | Iterable[str | Sequence[int]]
# (contents, f, seat): adds one to the entry of each placement of some terms.
_Counter = Callable[[Span[int], Terms, int], None]
_MOST_TERMS = 50  # each is compiled within the one before


def patterns(
    grid: Grid,
    content: Callable[[Any, Any, int], int],
    shapes: Mapping[str, Shapes],
    *,
    letters: str = "-xo",
    seats: Sequence[str] = (),
    titles: Mapping[str, str] | None = None,
) -> Features:
    """A feature group with a term for each name in `shapes`, and a weight for each configuration and phase.

    A shape is some cells, as in "a1 b1 c1" or [0, 1, 2]; a term may have a list of shapes of one size. Each is read
    wherever the grid's symmetries put it. `content(us, them, cell)` says what is on a cell, as an index into `letters`.
    If the `seats` are named, each has its own weights. In a game of two, the board is read once, for the mover.
    `titles` gives terms plain words.
    """
    _check_arguments(grid, content, shapes, letters)
    if stray := [name for name in titles or () if name not in shapes]:
        raise SelfplayError(unknown("shape in titles", stray[0], shapes))
    labels = {name: _configurations(name, grid, given, letters) for name, given in shapes.items()}
    seat_axes = table(seats).axes if seats else ()
    terms = {name: Term((*seat_axes, Axis(entries)), phased=True) for name, entries in labels.items()}
    count: _Counter = _count_nothing
    for name, entries in labels.items():
        count = _counter(_term_getter(name, by_seat=bool(seats)), entries, count)
    size = grid.size
    kinds = len(letters)

    class Contents(Struct):
        cells: Span[Byte] = array(size)

    def describe(us: Any, them: Any, f: Terms) -> None:
        cells = local(Contents).cells
        is_wrong = False
        for cell in range(size):
            found = int(content(us, them, cell))
            cells[cell] = found
            is_wrong |= (found < 0) | (found >= kinds)
        if is_wrong:
            raise SelfplayError("a pattern's content gave a number that is not an index into its letters")
        count(cells, f, us.seat)

    return Features(describe, terms, once=True, titles=titles or {})


def _check_arguments(grid: Grid, content: Any, shapes: Mapping[str, Shapes], letters: str) -> None:
    if not isinstance(grid, Grid):
        raise SelfplayError(f"patterns need a Grid, not {quoted(grid)}")
    if not inspect.isfunction(content) or len(inspect.signature(content).parameters) != 3:
        raise SelfplayError("a pattern's content must be a function of three arguments: (us, them, cell)")
    if not isinstance(shapes, Mapping) or not 0 < len(shapes) <= _MOST_TERMS:
        raise SelfplayError(f'patterns need from 1 to {_MOST_TERMS} named shapes, as in {{"edge": "a1 b1 c1"}}')
    if not isinstance(letters, str) or not 2 <= len(set(letters)) == len(letters) < 256 or set(letters) & set("[]=. "):
        raise SelfplayError(f"a pattern's letters must differ, and be none of [ ] = . or a space: {quoted(letters)}")


def _configurations(name: str, grid: Grid, given: Any, letters: str) -> Configurations:
    if not isinstance(name, str) or not name.isidentifier():
        raise SelfplayError(f"a pattern's name must be one word, not {quoted(name)}")
    try:
        listed = [_cells(grid, shape) for shape in ([given] if _is_one_shape(given) else given)]
    except TypeError:
        raise SelfplayError(f"the pattern {name!r} must be cells or a list of shapes, not {quoted(given)}") from None
    if len({len(cells) for cells in listed}) != 1 or not listed[0]:
        raise SelfplayError(f"the pattern {name!r} needs one or more shapes, all with the same number of cells")
    if any(len(set(cells)) < len(cells) for cells in listed):
        raise SelfplayError(f"the pattern {name!r} has the same cell twice")
    if len(letters) ** len(listed[0]) * len(listed) > MAX_WEIGHTS * len(grid.symmetries()) or (
        len(letters) ** len(listed[0]) > MAX_WEIGHTS
    ):
        raise SelfplayError(f"the pattern {name!r} has more than {MAX_WEIGHTS:,} configurations; use fewer cells")
    return Configurations(grid, distinct_shapes(grid, listed, len(letters)), letters)


def _is_one_shape(given: Any) -> bool:
    """Text, numbers, or names of single cells."""
    if isinstance(given, str):
        return True
    return isinstance(given, Sequence) and all(
        len(item.split()) == 1 if isinstance(item, str) else not isinstance(item, Iterable) for item in given
    )


def _cells(grid: Grid, shape: str | Iterable[int]) -> Cells:
    return tuple(map(grid.cell, shape.replace(",", " ").split() if isinstance(shape, str) else shape))


def _term_getter(name: str, by_seat: bool) -> Callable[[Terms, int], Any]:
    return lambda f, seat: getattr(f, name)[seat] if by_seat else getattr(f, name)


def _count_nothing(contents: Span[Byte], f: Terms, seat: int) -> None:
    pass


def _counter(term_of: Callable[[Terms, int], Any], entries: Configurations, count_others: _Counter) -> _Counter:
    shapes = entries.shapes
    kinds = len(entries.letters)
    length = len(shapes[0].cells)
    placed = [(at, cells) for at, shape in enumerate(shapes) for cells in shape.placements]
    placements = len(placed)
    cells_of: Table[int] = Table(UInt16, (cell for _, cells in placed for cell in cells))
    first_entries: Table[int] = Table(Int32, (entries.first_entries[at] for at, _ in placed))
    # Shapes with the same symmetries share one numbering, which keeps it in the processor's cache.
    numberings = list({id(shape.entry_by_code): shape.entry_by_code for shape in shapes}.values())
    starts = {id(numbering): at * kinds**length for at, numbering in enumerate(numberings)}
    first_codes: Table[int] = Table(Int32, (starts[id(shapes[at].entry_by_code)] for at, _ in placed))
    entry_by_code: Table[int] = Table(UInt16 if kinds**length <= 2**16 else Int32, np.concatenate(numberings).tolist())

    @inline
    def count(contents: Span[Byte], f: Terms, seat: int) -> None:
        count_others(contents, f, seat)
        term = term_of(f, seat)
        for placement in range(placements):
            code = 0
            for place in range(length):
                code = code * kinds + contents[cells_of[placement * length + place]]
            term[first_entries[placement] + entry_by_code[first_codes[placement] + code]] += 1

    return count
