"""Weights as people keep them in a spreadsheet: rows of names and numbers, or a table in the shape of the board."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from selfplay.rules.grid import Grid
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import PathText

_SEPARATORS = "\t;|,"
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_NAME = re.compile(r"'?(.+?\.[^\W\d]\w*(?:\[.*\])?(?:@.+)?)")  # An export puts ' before what looks like a formula.
_WEIGHT_COLUMNS = ("weight", "value", "coef", "coefficient")
_SHORT_PHASES = {"mg": "middlegame", "eg": "endgame"}

Row = tuple[int, list[str]]  # a line's number, and its cells


@dataclass(frozen=True)
class Entry:
    line: int
    name: str  # of a weight or, in a table, of a cell
    values: list[float]  # one, or one for each phase


def _rows(text: str, separator: str, path: PathText) -> Iterator[Row]:
    """Without the blank rows."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise SelfplayError(f"not valid CSV: {error}", path, reader.line_num) from None


def _number(cell: str) -> float | None:
    cell = cell.replace("−", "-").replace("–", "-")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def _name(cell: str) -> str | None:
    found = _NAME.fullmatch(cell)
    return found[1] if found and _number(cell) is None else None


def named_weights(text: str, phases: Sequence[str], path: PathText) -> list[Entry]:
    """From rows with a name and its weight, or one for each phase. There are none if no row is like that."""
    lines = [line for line in text.splitlines()[:100] if not line.startswith("#")]
    separator = max(_SEPARATORS + " ", key=lambda mark: sum(mark in line for line in lines) / (1 + (mark == " ")))
    header: list[str] = []
    entries: list[Entry] = []
    for line, cells in _rows(text, separator, path):
        name = next(filter(None, map(_name, cells)), None)
        columns = {at: value for at, cell in enumerate(cells) if (value := _number(cell)) is not None}
        is_like_row = name is not None and (columns or len(header) == len(cells) > 1)
        if cells[0].startswith("#") and name is None:
            continue
        if not (entries or is_like_row):
            header = [cell.lower() for cell in cells]
        elif name is None or not columns:
            if [cell.lower() for cell in cells] != header:
                wanted = f"a weight's name and a number, as in material.pawn{separator}1"
                raise SelfplayError(f"{quoted(separator.join(cells))} must have {wanted}", path, line)
        elif separator == "," and (unclear := [cell for cell in cells if _THOUSANDS.fullmatch(cell)]):
            raise SelfplayError(f"the comma in {unclear[0]!r} could be a decimal point; write it with none", path, line)
        else:
            entries += _entries_of(line, name, cells, columns, header, phases, path)
    return entries


def _entries_of(
    line: int,
    name: str,
    cells: list[str],
    numbers: dict[int, float],
    header: list[str],
    phases: Sequence[str],
    path: PathText,
) -> list[Entry]:
    """A header says which columns hold weights. Without one, every cell but the name must be a weight."""
    known = {str(phase).lower(): f"@{phase}" for phase in phases} | dict.fromkeys(_WEIGHT_COLUMNS, "")
    titles = [_SHORT_PHASES.get(title, title) for title in header]
    wanted = {at: known[title] for at, title in enumerate(titles) if title in known and any(cells[at : at + 1])}
    if any(cells[len(header) :]) and wanted:
        raise SelfplayError("it has more cells than the header; put a number with a comma in quotes", path, line)
    if not wanted and len(header) == len(cells) and len(numbers) > 1:
        raise SelfplayError(f"call a column weight, or call each after a phase: {', '.join(phases)}", path, line)
    for at in wanted or [at for at, cell in enumerate(cells) if cell and _name(cell) != name]:
        if at not in numbers:
            raise SelfplayError(f"{quoted(cells[at])} is not a number", path, line)
    if wanted:
        return [Entry(line, name + phase, [numbers[at]]) for at, phase in wanted.items()]
    return [Entry(line, name, list(numbers.values()))]


def board_table(text: str, grid: Grid, path: PathText) -> list[Entry]:
    """From a number for each cell, laid out as the board is drawn unless the rows and columns are labelled."""
    text = re.sub(r"[\[\]{}]", " ", re.sub(r"(?<=[\]}])\s*?,? *(?=[\[{])", "\n", text))  # as in a program's array
    readings = [_rows_of_numbers(text, separator, grid, path) for separator in _SEPARATORS + " "]
    letters, rows = max(readings, key=lambda found: sum(len(cells) - grid.width in (0, 1) for _, cells in found[1]))
    shape = f"a table needs {grid.height} rows of {grid.width} numbers"
    labels = sorted(cells[0] for _, cells in rows if len(cells) == grid.width + 1)
    is_labelled = labels == sorted(str(row + 1) for row in range(grid.height))
    numbers = range(1, grid.height + 1) if grid.top_down else range(grid.height, 0, -1)
    entries = []
    for (line, cells), number in zip(rows, numbers):
        label = cells.pop(0) if is_labelled else number
        values = list(map(_number, cells))
        if len(cells) != grid.width or None in values:
            raise SelfplayError(f"{shape}, and this row is {quoted(' '.join(cells))}", path, line)
        entries += [Entry(line, f"{letter}{label}", [value or 0.0]) for letter, value in zip(letters, values)]
    if len(rows) != grid.height:
        raise SelfplayError(f"it has no rows of names and weights; {shape}, and this has {len(rows)} rows", path)
    return entries


def _rows_of_numbers(text: str, separator: str, grid: Grid, path: PathText) -> tuple[list[str], list[Row]]:
    """The columns' letters, and the rows that are mostly numbers. The others are titles."""
    letters = list(grid.letters[: grid.width])
    rows = []
    for line, cells in _rows(text, separator, path):
        cells = [cell for cell in (cell.strip(",; ").lower() for cell in cells) if cell]
        if sorted(cells[-grid.width :]) == sorted(letters):
            letters = cells[-grid.width :]
        elif 2 * sum(_number(cell) is not None for cell in cells) > len(cells):
            rows.append((line, cells))
    return letters, rows
