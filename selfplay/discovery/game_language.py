"""A game's language: the one that it declares, or one made from its view and its cells."""

import functools
from collections.abc import Iterator

import numpy as np

from selfplay.discovery.geometry import grid_language, set_type
from selfplay.discovery.language import Language, Number, SquareSet, both_sides
from selfplay.evaluation.views import view_of
from selfplay.native.squares import Squares
from selfplay.native.structs import fields_of, from_bytes
from selfplay.rules.contract import Game, Side
from selfplay.rules.grid import Grid
from selfplay.rules.random_positions import random_states
from selfplay.storage.errors import SelfplayError

MOST_CELLS = 512
_POSITIONS_FOR_ORIENTATION = 400
_CLEARLY_BETTER = 0.3  # A turned board must leave no more than this share of the difference between the seats.


@functools.cache
def language_of(game: Game) -> Language:
    declared: Language | None = game.part("discovery.LANGUAGE", None)
    if declared is not None and game.grid and declared.grid.names == game.grid.names:
        return declared
    grid = game.grid
    if grid is None:
        raise SelfplayError(f"features are made from sets of squares, and {game.name} is not played on a grid")
    if grid.size > MOST_CELLS:
        raise SelfplayError(f"features are found on grids of at most {MOST_CELLS} cells, and this has {grid.size}")
    fields = {
        name: field.kind
        for name, field in fields_of(view_of(game).side).items()
        if field.length is None and not name.startswith("_") and name not in fields_of(Side)
    }
    numbers = [
        Number(f"{our}_{name}", f"{us}.{name}", f"{our} {name.replace('_', ' ')}", kind is not float)
        for name, kind in fields.items()
        if kind in (int, float, bool)
        for our, us in (("our", "us"), ("their", "them"))
    ]
    names = [name for name, kind in fields.items() if kind is Squares and grid.size <= 64]
    sets = [one for name in names for one in both_sides(name, "{our} " + name.replace("_", " "), is_pieces=True)]
    if sets:  # A view's own sets may be turned for each seat, so the cells would not line up with them.
        return grid_language(grid, sets, numbers=numbers, seats_differ=True)
    if not hasattr(view_of(game).side, "piece_on"):
        raise SelfplayError(f"{game.name} has no sets of squares: give it `cells` or `piece`, or a view with Squares")
    turned, upright_seat = _orientation(game, grid)
    definitions = {"cells_with": _cells_function(grid, turned, upright_seat)}
    return grid_language(
        grid,
        _cell_sets(game),
        numbers=numbers,
        definitions=definitions,
        upright_seat=upright_seat,
        seats_differ=not turned,
    )


def _marks_by_seat(game: Game) -> list[tuple[int, ...]]:
    """For each kind of piece, each seat's number for it; nothing if the marks do not say whose they are."""
    marks = game.marks
    if len(marks) == game.players:
        return [tuple(range(1, len(marks) + 1))]
    if game.players != 2:
        return []
    by_case = [(marks.index(one) + 1, marks.index(one.lower()) + 1) for one in marks if one != one.lower() in marks]
    return list(by_case)


def _cell_sets(game: Game) -> Iterator[SquareSet]:
    cost = 3.0 * (game.grid.size if game.grid else 0)
    kinds = _marks_by_seat(game)
    names = []
    for numbers in kinds:
        letter = game.marks[numbers[0] - 1]
        name = "pieces" if len(kinds) == 1 else f"{_word(letter, numbers[0])}_pieces"
        noun = "{our} pieces" if len(kinds) == 1 else f"{{our}} {_word(letter, numbers[0]).upper()} pieces"
        mark = "{us}.seat + 1" if numbers[:2] == (1, 2) else f"{numbers}[{{us}}.seat]"
        for one in both_sides(name, noun, code=f"cells_with(us, {mark})", is_pieces=True, cost=cost):
            names.append(one.name)
            yield one
    for number, letter in enumerate(game.marks, 1):
        if not any(number in numbers for numbers in kinds):
            word = _word(letter, number)
            names.append(f"cells_{word}")
            yield SquareSet(
                names[-1], f"cells_with(us, {number})", f"the {word.upper()} cells", is_pieces=True, cost=cost
            )
    is_short = game.players == 2 and len(names) <= 2
    code = "BOARD & ~" + " & ~".join(names) if is_short else "BOARD & cells_with(us, 0)"
    yield SquareSet("empty", code, "the empty cells", "empty", is_pieces=True, cost=2 if is_short else cost)


def _word(letter: str, number: int) -> str:
    """A mark as a part of a Python name."""
    return letter.lower() if letter.isascii() and letter.isupper() else f"mark{number}"


def _orientation(game: Game, grid: Grid) -> tuple[str, int]:
    """How the board is turned for one of two seats, as code of `cell`, and the seat that sees it as it is.

    It is the turn under which the two seats' pieces are found on the same cells, in random games.
    """
    kinds = _marks_by_seat(game)
    if game.players != 2 or not kinds or game.cells is None:
        return "", 0
    boards = np.array(
        [game.cells(from_bytes(game.state, row)) for row in random_states(game, _POSITIONS_FOR_ORIENTATION)]
    )
    first, second = (np.isin(boards, [game.marks[kind[seat] - 1] for kind in kinds]).mean(axis=0) for seat in (0, 1))
    width = grid.width
    cells = np.arange(grid.size).reshape(grid.height, width)
    turns = {}
    if not grid.hexagonal:
        turns[f"({grid.height - 1} - cell // {width}) * {width} + cell % {width}"] = cells[::-1]
    if grid.symmetry == "none" or grid.hexagonal:
        turns[f"{grid.size - 1} - cell"] = cells[::-1, ::-1]
    differences = {code: np.sum((first - second[order.ravel()]) ** 2) for code, order in turns.items()}
    best = min(differences, key=differences.__getitem__)
    if differences[best] >= _CLEARLY_BETTER * np.sum((first - second) ** 2):
        return "", 0
    rows = np.arange(grid.size) // width
    return best, int(first @ rows / first.sum() > second @ rows / second.sum())


def _cells_function(grid: Grid, turned: str, upright_seat: int) -> str:
    kind = set_type(grid)
    lines = [
        f"def cells_with(us, mark: int) -> {kind}:",
        f'    """The cells that hold a mark{", with the board turned so that we play up it" * bool(turned)}."""',
        f"    found = {kind}(0)",
        f"    for cell in range({grid.size}):",
        *[f"        seen = cell if us.seat == {upright_seat} else {turned}"] * bool(turned),
        f"        found |= {kind}(int(us.piece_on(cell) == mark)) << {'seen' if turned else 'cell'}",
        "    return found",
    ]
    return "\n".join(lines)
