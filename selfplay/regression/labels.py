"""Finds the game's result in the text around a labelled position. It is always the first player's.

A *marked* label says what it is: `c9 "1-0";`, `[0.5]` or a bare `0-1`. Otherwise the label is one of a row of numbers,
as in `FEN | 35 | 1.0`, and the file's header or first lines must show which.
"""

import csv
import functools
import re
from collections.abc import Sequence

from selfplay.rules.results import score_of
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import decode

_MARKED = -1  # in place of a column's number
_POSITION = "@"  # stands where the position was
_MARKS = (
    re.compile(r'\b(?:c9|result)\s+"*([^";]*)', re.IGNORECASE),
    re.compile(r"\[([^\[\]]*)\]"),
    re.compile(r"(?<![\w./-])(1 ?[-–—:] ?0|0 ?[-–—:] ?1|1/2(?: ?[-–—:] ?1/2)?|½(?: ?[-–—:] ?½)?)(?![\w./-])"),
    re.compile(r'\bc[0-8]\s+"([01]\.\d+)"'),
)
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_QUOTED_DECIMAL_COMMA = re.compile(r'(?<="\d),(?=\d+")')
_COMMA_BY_POSITION = re.compile(r'@["\s]*,|,["\s]*@')
_SEPARATOR = re.compile(r"[,;|\t]")
_RESULT_NAMES = re.compile(r"result|outcome|wdl|label|target", re.IGNORECASE)
_OTHER_NAMES = re.compile(r"eval|cp|centipawn", re.IGNORECASE)
_SHARE_IN_RANGE = 0.8  # of a column of labels; the rest are taken for slips
_LINES_JUDGED = 1000


def _number(text: str) -> float | None:
    text = text.strip(" \"'").replace(",", ".").replace("−", "-")
    return float(text) if _NUMBER.fullmatch(text) else None


def _marked(remark: str) -> str | None:
    return next((found[1] for mark in _MARKS if (found := mark.search(remark))), None)


def _columns(remark: str) -> list[str]:
    remark = (_QUOTED_DECIMAL_COMMA if _COMMA_BY_POSITION.search(remark) else _DECIMAL_COMMA).sub(".", remark)
    return _cells(remark)


def _cells(line: str) -> list[str]:
    separator = _SEPARATOR.search(line.rstrip("; \t"))
    cells = next(csv.reader([line], delimiter=separator[0])) if separator else line.split()
    return [cell.strip(" \"';") for cell in cells]


def _label_text(remark: str, column: int) -> str | None:
    marked = _marked(remark)
    if marked is not None or column == _MARKED:
        return marked
    cells = _columns(remark)
    return cells[column].removeprefix(_POSITION) if column < len(cells) else None


class Labels:
    """Reads one file's labels, in the way that its first lines call for."""

    def __init__(self, first_remarks: Sequence[bytes], header: str) -> None:
        remarks = [decode(remark) for remark in first_remarks[:_LINES_JUDGED]]
        unmarked = [remark for remark in remarks if _marked(remark) is None]
        self._column = _result_column(unmarked, header) if 2 * len(unmarked) > len(remarks) else _MARKED
        numbers = [_number(_label_text(remark, self._column) or "") for remark in remarks]
        self._is_signed = -1 in numbers and 0.5 not in numbers
        if numbers.count(2) > len(numbers) / 10 and 0.5 not in numbers:
            raise SelfplayError(
                "its labels include 2, which is a win to some tools and a draw to others; use 1, 0.5, 0"
            )
        self.score = functools.lru_cache(2**16)(self._score)

    def _score(self, remark: bytes) -> float:
        """From 0 to 1; NaN if there is none."""
        text = _label_text(decode(remark), self._column) or ""
        score = score_of(text.strip(" \"'"))
        if score is None and (score := _number(text)) is not None and self._is_signed:
            score = (score + 1) / 2
        return score if score is not None and 0 <= score <= 1 else float("nan")

    def complaint(self, remark: bytes) -> str:
        if text := _label_text(decode(remark), self._column):
            return f"{quoted(text)} is not a result, such as 1-0, 1/2-1/2, 0-1 or a number from 0 to 1"
        return 'the position has no result; write one after it, as [1.0], c9 "1-0"; or | score | 1.0'


def _result_column(remarks: Sequence[str], header: str) -> int:
    rows = [[_number(cell.removeprefix(_POSITION)) for cell in _columns(remark)] for remark in remarks]
    names = _cells(header)
    names = names if len(names) in map(len, rows) else []
    likely = []
    for column in range(max(map(len, rows))):
        values = [value for row in rows if column < len(row) and (value := row[column]) is not None]
        in_range = sum(0 <= value <= 1 or value in (-1, 2) for value in values)
        if in_range >= _SHARE_IN_RANGE * len(rows) and not (names[column:] and _OTHER_NAMES.search(names[column])):
            likely.append(column)
    if named := [column for column in likely if names[column:] and _RESULT_NAMES.search(names[column])]:
        return named[0]
    if len(likely) > 1 and "|" not in remarks[0]:  # With bars, the result is known to come last.
        raise SelfplayError("several columns could be the result; add a header row that calls one of them result")
    return likely[-1] if likely else _MARKED
