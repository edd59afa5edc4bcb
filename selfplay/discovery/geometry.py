"""The regions, operators and indices that a grid offers.

They are kept as source text, so that a feature file holds all that it uses, and the search runs that same text.
"""

import dataclasses
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from selfplay.discovery.language import Language, Number, Operator, SquareIndex, SquareSet
from selfplay.rules.grid import Grid

_LONGEST_INDEX = 12
_LONGEST_LINE = 5

# name: (where its squares are, its cost, its docstring, its body). {W} is the grid's width.
_Table = Mapping[str, tuple[str, float, str, str]]
_UP_AND_DOWN: _Table = {
    "above": ("with {any} of {noun} directly behind", 1, "One step up.", "return squares << {W}{mask}"),
    "below": ("with {any} of {noun} directly ahead", 1, "One step down.", "return squares >> {W}"),
    "beside": (
        "with {any} of {noun} beside",
        5,
        "One step left or right.",
        "return (squares & ~LEFT_EDGE) >> 1 | (squares & ~RIGHT_EDGE) << 1",
    ),
    "diagonal_above": (
        "with {any} of {noun} diagonally behind",
        6,
        "One step up and to either side.",
        "return above(beside(squares))",
    ),
    "diagonal_below": (
        "with {any} of {noun} diagonally ahead",
        6,
        "One step down and to either side.",
        "return below(beside(squares))",
    ),
    "above_two": (
        "diagonally ahead of two of {noun}",
        6,
        "The squares with one of these on both diagonals below them.",
        "return above(left_of(squares) & right_of(squares))",
    ),
    "below_two": (
        "diagonally behind two of {noun}",
        6,
        "The squares with one of these on both diagonals above them.",
        "return below(left_of(squares) & right_of(squares))",
    ),
    "file_above": (
        "with {any} of {noun} behind on this file",
        7,
        "All squares further up the same files.",
        "{fill_up}\nreturn above(squares)",
    ),
    "file_below": (
        "with {any} of {noun} ahead on this file",
        7,
        "All squares further down the same files.",
        "{fill_down}\nreturn below(squares)",
    ),
    "span_above": (
        "with {any} of {noun} behind on this file or the next",
        13,
        "All squares further up the same files and those beside them.",
        "return file_above(squares | beside(squares))",
    ),
    "span_below": (
        "with {any} of {noun} ahead on this file or the next",
        13,
        "All squares further down the same files and those beside them.",
        "return file_below(squares | beside(squares))",
    ),
    "files_of": (
        "with {any} of {noun} on this file",
        14,
        "The whole files.",
        "return squares | file_above(squares) | file_below(squares)",
    ),
    "files_beside": (
        "with {any} of {noun} on the next files",
        19,
        "The whole files on either side.",
        "return beside(files_of(squares))",
    ),
    "cone_above": (
        "with {any} of {noun} in the cone behind",
        50,
        "All squares reached by steps up, straight or diagonal.",
        "for _ in range({inner_rows}):\n    squares |= above(squares | beside(squares))\n"
        "return above(squares | beside(squares))",
    ),
    "cone_below": (
        "with {any} of {noun} in the cone ahead",
        50,
        "All squares reached by steps down, straight or diagonal.",
        "for _ in range({inner_rows}):\n    squares |= below(squares | beside(squares))\n"
        "return below(squares | beside(squares))",
    ),
}
_LEFT_AND_RIGHT: _Table = {
    "left_of": ("with {any} of {noun} on the right", 2, "One step left.", "return (squares & ~LEFT_EDGE) >> 1"),
    "right_of": ("with {any} of {noun} on the left", 2, "One step right.", "return (squares & ~RIGHT_EDGE) << 1"),
}
_ALL_ROUND: _Table = {
    "adjacent": (
        "with {any} of {noun} adjacent",
        9,
        "One step along a rank or a file.",
        "return beside(squares) | above(squares) | below(squares)",
    ),
    "diagonal": (
        "with {any} of {noun} diagonally adjacent",
        8,
        "One step along a diagonal.",
        "return above(beside(squares)) | below(beside(squares))",
    ),
    "touching": (
        "touching {noun}",
        10,
        "One step in any of the eight directions.",
        "row = squares | beside(squares)\nreturn beside(squares) | above(row) | below(row)",
    ),
    "within_two": (
        "within two steps of {noun}",
        22,
        "At most two steps away, straight or diagonal.",
        "return touching(squares | touching(squares))",
    ),
    "adjacent_to_two": (
        "adjacent to two or more of {noun}",
        13,
        "The squares with at least two of these along their rank and file.",
        "left, right = left_of(squares), right_of(squares)\nup, down = above(squares), below(squares)\n"
        "return left & right | up & down | (left | right) & (up | down)",
    ),
    "adjacent_to_three": (
        "adjacent to three or more of {noun}",
        13,
        "The squares with at least three of these along their rank and file.",
        "left, right = left_of(squares), right_of(squares)\nup, down = above(squares), below(squares)\n"
        "return left & right & (up | down) | up & down & (left | right)",
    ),
    "from_corner": (
        "in a run of {noun} along the edge from a corner",
        60,
        "Those of the squares that an unbroken run along the edge joins to a corner.",
        "run = squares & CORNERS\nfor _ in range({along}):\n    run |= adjacent(run) & squares & EDGE\nreturn run",
    ),
}
_HEXAGONAL: _Table = {
    "adjacent": (
        "with {any} of {noun} adjacent",
        11,
        "One step to any of the six neighbours.",
        "left, right = left_of(squares), right_of(squares)\n"
        "return left | right | above(squares | left) | below(squares | right)",
    ),
    "within_two": (
        "within two steps of {noun}",
        24,
        "At most two steps away.",
        "return adjacent(squares | adjacent(squares))",
    ),
    "bridge": (
        "with {any} of {noun} a bridge away",
        20,
        "The cells two steps away that share two neighbours with one of these.",
        "left, right = left_of(squares), right_of(squares)\n"
        "up = above(right | left_of(left) | above(left))\n"
        "return up | below(left | right_of(right) | below(right))",
    ),
}
_LABELS = {
    "{}_behind": ("above", "file_above", "span_above", "cone_above", "diagonal_above"),
    "{}_ahead": ("below", "file_below", "span_below", "cone_below", "diagonal_below"),
    "two_{}_behind": ("above_two",),
    "two_{}_ahead": ("below_two",),
    "{}_on_file": ("files_of",),
    "{}_on_next_file": ("files_beside",),
    "{}_beside": ("beside",),
    "{}_adjacent": ("adjacent",),
    "{}_diagonal": ("diagonal",),
    "near_{}": ("within_two",),
}
_DIRECTIONS = {
    "rank": ("left_of({})", "right_of({})"),
    "file": ("below({})", "above({})"),
    "rising": ("below(left_of({}))", "above(right_of({}))"),
    "falling": ("above(left_of({}))", "below(right_of({}))"),
}


def grid_language(
    grid: Grid,
    sets: Iterable[SquareSet],
    *,
    operators: Collection[str] | None = None,
    indices: Iterable[SquareIndex] = (),
    numbers: Iterable[Number] = (),
    definitions: Mapping[str, str] | None = None,
    upright_seat: int = 0,
    seats_differ: bool = False,
) -> Language:
    """A game's own parts, with all of the grid's that respect its symmetry. `operators` names those worth trying."""
    regions = list(_regions(grid))
    table = {**_UP_AND_DOWN, **_LEFT_AND_RIGHT, **(_HEXAGONAL if grid.hexagonal else _ALL_ROUND), **_lines(grid)}
    one_sided = [*_LEFT_AND_RIGHT] if grid.symmetry != "none" or grid.hexagonal else []
    one_sided += _UP_AND_DOWN if _has_no_forward(grid) or grid.hexagonal else []
    labels = {name: label for label, names in _LABELS.items() for name in names}
    sources = {
        "BOARD": _constant(grid, "BOARD", lambda x, y: True),
        "LEFT_EDGE": _constant(grid, "LEFT_EDGE", lambda x, y: x == 0),
        "RIGHT_EDGE": _constant(grid, "RIGHT_EDGE", lambda x, y: x == grid.width - 1),
        **{name: _constant(grid, name, holds) for name, _, _, holds in regions},
        **{name: _function(grid, name, about, body) for name, (_, _, about, body) in table.items()},
        **_index_functions(grid),
    }
    return Language(
        grid=grid,
        sets=(*sets, *(SquareSet(name.lower(), name, where=at, where_not=not_at) for name, at, not_at, _ in regions)),
        operators=tuple(
            Operator(name, where, cost, labels.get(name, name + "_{}"), name.startswith(("file", "span", "cone")))
            for name, (where, cost, _, _) in table.items()
            if name not in one_sided and (operators is None or name in operators)
        ),
        indices=(*(index for index in _indices(grid) if 1 < index.size <= _LONGEST_INDEX), *indices),
        numbers=tuple(numbers),
        definitions=sources | dict(definitions or {}),
        upright_seat=upright_seat,
        seats_differ=seats_differ,
    )


def _has_no_forward(grid: Grid) -> bool:
    return grid.symmetry in ("half-turn", "square")


def mirrored(grid: Grid) -> Grid:
    """For a game that is the same from left to right, or nearly so."""
    return dataclasses.replace(grid, symmetry="mirror")


def set_type(grid: Grid) -> str:
    """The name, in a feature file, of the type that holds a set of the grid's squares."""
    return "Squares" if grid.size <= 64 else "Cells"


def _constant(grid: Grid, name: str, holds: Callable[[int, int], bool]) -> str:
    bits = sum(1 << cell for cell in grid.playable if holds(cell % grid.width, cell // grid.width))
    return f"{name} = {set_type(grid)}(0x{bits:X})"


def _function(grid: Grid, name: str, about: str, body: str) -> str:
    steps = [grid.width << power for power in range(max(grid.height - 2, 0).bit_length())]
    body = body.format(
        W=grid.width,
        inner_rows=grid.height - 2,
        along=max(grid.width, grid.height) - 1,
        mask=" & BOARD" * (grid.size != 64),
        fill_up="\n".join(f"squares |= squares << {step}" for step in steps),
        fill_down="\n".join(f"squares |= squares >> {step}" for step in steps),
    )
    kind = set_type(grid)
    return f'def {name}(squares: {kind}) -> {kind}:\n    """{about}"""\n' + textwrap.indent(body.strip(), "    ")


def _lines(grid: Grid) -> _Table:
    """For each length, the squares that would complete a straight line."""
    table = {}
    for length in range(3, min(max(grid.width, grid.height), _LONGEST_LINE) + 1):
        body = []
        for number, (name, ways) in enumerate(_DIRECTIONS.items()):
            if grid.hexagonal and name == "rising":
                continue
            body.append(f"# Along the {name}{' diagonal' * (number > 1)}: runs of 1, 2, ... on either side.")
            for side, step in zip("ab", ways):
                body.append(f"{side}1 = {step.format('squares')}")
                body += [f"{side}{run} = {step.format(f'squares & {side}{run - 1}')}" for run in range(2, length)]
            pairs = [f"a{run} & b{length - 1 - run}" for run in range(1, length - 1)]
            body.append(f"found {'|=' if number else '='} " + " | ".join([f"a{length - 1}", *pairs, f"b{length - 1}"]))
        table[f"completing_{length}"] = (
            f"completing a line of {length} with {{noun}}",
            30.0 * (length - 1),
            f"The squares that would make a straight line of {length} with these.",
            "\n".join([*body, "return found"]),
        )
    return table


def _regions(grid: Grid) -> Iterator[tuple[str, str, str, Callable[[int, int], bool]]]:
    """Each one's name, its words and its complement's, and whether it holds the square in a column and row."""

    def inwards(x: int, y: int) -> tuple[int, ...]:
        """From the nearer side, from the nearer end, and from the nearer cut corner."""
        straight = min(x, grid.width - 1 - x), min(y, grid.height - 1 - y)
        slanting = min(x + y, grid.width + grid.height - 2 - x - y) - grid.cut_corners
        return (*straight, slanting) if grid.cut_corners else straight

    yield "CORNERS", "in a corner", "", lambda x, y: inwards(x, y).count(0) >= 2
    yield "EDGE", "on the edge", "off the edge", lambda x, y: min(inwards(x, y)) == 0
    for steps in range(2, min((min(grid.width, grid.height) + 1) // 2, 5)):
        words = f"{steps} or more steps from the edge", f"on the outer {steps} rings"
        yield f"INNER_{steps}", *words, _at_least(steps, lambda x, y: min(inwards(x, y)))
    if _has_no_forward(grid):
        yield "SECOND_LINE", "one step from the edge", "", lambda x, y: min(inwards(x, y)) == 1
        yield (
            "CORNER_BLOCKS",
            "in or next to a corner",
            "away from the corners",
            lambda x, y: sorted(inwards(x, y))[1] <= 1,
        )
        return
    for row in range(1, grid.height, -(-grid.height // _LONGEST_INDEX)):
        words = (
            f"on rank {row + 1}" + " or beyond" * (row + 1 < grid.height),
            f"on rank {row}" + " or lower" * (row > 1),
        )
        yield f"FROM_RANK_{row + 1}", *words, _at_least(row, lambda x, y: y)
    for steps in range(1, min((grid.width + 1) // 2, 5)):
        outer = f"on the {steps} files at either side" if steps > 1 else "on a side file"
        words = f"on the middle {grid.width - 2 * steps} files".replace(" 1 files", " file"), outer
        yield f"INNER_FILES_{steps}", *words, _at_least(steps, lambda x, y: inwards(x, y)[0])
    yield "ODD_RANKS", "on an odd rank", "on an even rank", lambda x, y: y % 2 == 0


def _at_least(least: int, measure: Callable[[int, int], int]) -> Callable[[int, int], bool]:
    return lambda x, y: measure(x, y) >= least


def _indices(grid: Grid) -> Iterator[SquareIndex]:
    if _has_no_forward(grid) or grid.cut_corners:
        yield SquareIndex("ring", "ring(square)", (min(grid.width, grid.height) + 1) // 2, "steps from the edge")
    if _has_no_forward(grid):
        return
    yield SquareIndex("rank", f"square // {grid.width}", grid.height, "rank", first=1)
    if grid.symmetry == "mirror":
        yield SquareIndex("file", "from_side(square)", (grid.width + 1) // 2, "files from the side")
    else:
        yield SquareIndex("file", f"square % {grid.width}", grid.width, "file", first=1)


def _index_functions(grid: Grid) -> dict[str, str]:
    width = grid.width
    steps = f"from_side(square), row, {grid.height - 1} - row"
    ring = [f"row = square // {width}", f"return min({steps})"]
    if cut := grid.cut_corners:
        ring[1:] = [
            f"slant = row + square % {width}",
            f"return min({steps}, slant - {cut}, {width + grid.height - 2 - cut} - slant)",
        ]
    return {
        "from_side": f'def from_side(square: int) -> int:\n    """Files from the nearer side."""\n'
        f"    return min(square % {width}, {width - 1} - square % {width})",
        "ring": "\n    ".join(["def ring(square: int) -> int:", '"""Steps from the nearest edge."""', *ring]),
    }
