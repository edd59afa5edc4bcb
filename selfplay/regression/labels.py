"""Finds the game's result in a *remark*: the line of a labelled position, with POSITION in place of the position.

A line is either a row of cells or a list of EPD operations, and a label is always a whole cell or operand. A *marked*
label says what it is, as `[0.5]` and `0-1` do. Of bare numbers, as in `FEN | 35 | 1.0`, the file's header or first
lines must show which is the label.
"""

import csv
import functools
import re
from collections import Counter
from collections.abc import Sequence

from selfplay.rules.results import score_of
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import decode

POSITION = "\x02"

_RESULT = r"1 ?[-–—−:] ?0|0 ?[-–—−:] ?1|1/2(?: ?[-–—−:] ?1/2)?|½(?: ?[-–—−:] ?½)?|0[.,]5-0[.,]5"
_MARKED_CELL = re.compile(rf"\[([^\[\]]*)\](?:\s+[-+]?[\d.]+)*|({_RESULT})")
_MARKED_WORD = re.compile(rf"""\[([^\[\]]*)\]|[({{]({_RESULT})[)}}]|(?<![^\s"'])({_RESULT})(?![^\s"',|])""")
_KEYED_CELL = re.compile(rf'(?:result|pgn)"? ?[=:] ?"?({_RESULT}|[-\d.]+)"?}}?', re.IGNORECASE)
_BARE_HALF = "1/2"  # It is as often a fraction, as in "1/2 final".
_FULL_RESULT = re.compile(r"[^-–—−:]+[-–—−:].+")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_DECIMAL = re.compile(r"[01]\.\d+")

_OPERATION = re.compile(r'\s*(?:([A-Za-z]\w*)(?![^\s";]))?((?:(?<=[\s\w])"(?:[^"\\]|\\.)*"(?![^\s;])|[^;])*)(;?)')
_KNOWN_OPERATION = re.compile(rf'{POSITION}[\s;,|]*"?(?:c\d|result|id|[abd]m|ce|acd|hmvc|fmvn)[ \t]', re.IGNORECASE)
_PLAIN_C9 = re.compile(POSITION.encode() + rb'(?: \w+ (?:"[^"\\]*"|[^";]*);)*? c9 "(1-0|0-1|1/2-1/2)";')
_JOINED_C9 = re.compile(r'(?:"[^"]*"|[^"])* c9 "([^"]*)"\s*')  # with no semicolon before it
_ONE_OPERATION = re.compile(rf"{POSITION} +[A-Za-z].*;")
_TEXT_OPCODE = re.compile(r"[cv]\d|id")  # Their operand is free text, of which no part is a label.
_SEPARATOR = re.compile(r"[,;|\t]")
_SEPARATOR_BY_POSITION = re.compile(rf"""{POSITION}["' ]*([,;|\t])|([,;|\t])["' ]*{POSITION}""")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")

_RESULT_NAMES = re.compile(r"result|outcome|wdl|label|target", re.IGNORECASE)
_OTHER_NAMES = re.compile(r"eval|cp|centipawn", re.IGNORECASE)
_SHARE_IN_RANGE = 0.8  # of a column of labels; the rest are taken for slips
_LINES_JUDGED = 1000


class Labels:
    """Reads one file's labels, in the way that its first lines call for."""

    def __init__(self, first_remarks: Sequence[bytes], header: str) -> None:
        remarks = [decode(remark) for remark in first_remarks[:_LINES_JUDGED]]
        rows = [parsed for remark in remarks if isinstance(parsed := _parse(remark), list)]
        self._width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        self._column = None
        if 2 * len(rows) > len(remarks):
            self._column = _result_column(rows, _names(header, self._width), has_bars="|" in remarks[0])
        numbers = [_number(self._text(remark)) for remark in remarks]
        self._is_signed = -1 in numbers and 0.5 not in numbers
        if numbers.count(2) > len(numbers) / 10 and 0.5 not in numbers:
            raise SelfplayError(
                "its labels include 2, which is a win to some tools and a draw to others; use 1, 0.5, 0"
            )
        self.score = functools.lru_cache(2**16)(self._score)

    def _text(self, remark: str) -> str:
        """The label as it is written, or ""."""
        cells = _parse(remark)
        if isinstance(cells, str):
            return cells
        if self._column is None or len(cells) != self._width:
            marks = {mark for cell in cells if (mark := _marked(cell))}
            if marks:
                return marks.pop() if len(marks) == 1 else " or ".join(sorted(marks))
        if self._column is None or self._column >= len(cells):
            return _label_among_words(cells)
        return _marked(cells[self._column]) or cells[self._column]

    def _score(self, remark: bytes) -> float:
        """From 0 to 1; NaN if there is none."""
        plain = _PLAIN_C9.match(remark)  # the commonest layout, which is read five times faster so
        text = plain[1].decode() if plain else self._text(decode(remark))
        score = score_of(_bare(text))
        if score is None and (score := _number(text)) is not None and self._is_signed:
            score = (score + 1) / 2
        return score if score is not None and 0 <= score <= 1 else float("nan")

    def complaint(self, remark: bytes) -> str:
        if text := self._text(decode(remark)):
            return f"{quoted(text)} is not a result, such as 1-0, 1/2-1/2, 0-1 or a number from 0 to 1"
        return 'the position has no result; write one after it, as [1.0], c9 "1-0"; or | score | 1.0'


def _bare(text: str) -> str:
    return text.strip(f" \t\"';{POSITION}")


def _number(text: str) -> float | None:
    text = _bare(text).replace(",", ".").replace("−", "-")
    return float(text) if _NUMBER.fullmatch(text) else None


def _marked(cell: str) -> str:
    """The label, if the cell is a marked one."""
    found = _MARKED_CELL.fullmatch(cell)
    return found[1] or found[2] or "" if found else ""


def _parse(remark: str) -> str | list[str]:
    """The label, if the line shows it by itself; else its cells."""
    beside = _SEPARATOR_BY_POSITION.search(remark)
    if beside and not (_KNOWN_OPERATION.search(remark) and remark.lstrip(' "').startswith(POSITION)):
        return _cells(remark, beside[1] or beside[2])
    if label := _label_in_operations(remark):
        return label
    remark = _DECIMAL_COMMA.sub(".", remark)
    if _KNOWN_OPERATION.search(remark):  # Only what is outside the operations could be a label.
        return ["" if opcode else _bare(rest) for opcode, rest, _ in _OPERATION.findall(remark.partition(POSITION)[2])]
    separator = _SEPARATOR.search(remark.rstrip("; \t"))
    return "" if not separator and _ONE_OPERATION.search(remark) else _cells(remark, separator and separator[0])


def _cells(line: str, separator: str | None) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if separator else line.split()
    except csv.Error:  # a cell too long to be a real one
        return []
    return list(map(_bare, cells))


def _names(header: str, width: int) -> list[str]:
    """Those of the columns, if the header has one for each."""
    splits = (_cells(header, separator) for separator in (*",;|\t", None))
    return next((names for names in splits if len(names) == width), []) if header else []


def _label_among_words(cells: list[str]) -> str:
    """With no column of labels: a cell such as `result=1-0`, or a marked word that starts the only other cell."""
    others = list(filter(None, cells))
    if keyed := next(filter(None, map(_KEYED_CELL.fullmatch, others)), None):
        return keyed[1]
    leading = _MARKED_WORD.match(others[0]) if len(others) == 1 else None
    return "".join(leading.groups("")) if leading and leading[0] != _BARE_HALF else ""


def _label_in_operations(remark: str) -> str:
    """That of c9 or `result`; else a result in c0 to c8; else one that stands by itself; else a decimal comment."""
    before, _, after = remark.rpartition(POSITION)
    named, comments, loose, decimals = list[str](), list[str](), list[str](), list[str]()
    for index, (opcode, operands, end) in enumerate(_OPERATION.findall(after.lstrip("\"',|\t"))):
        opcode = opcode.lower()
        operand = _bare(operands)
        mark = _marked(operand)
        if opcode in ("c9", "result"):
            named.append(mark or operand)
        elif joined := _JOINED_C9.fullmatch(operands):
            named.append(joined[1])
        elif _TEXT_OPCODE.fullmatch(opcode):
            comments += [mark] * bool(opcode.startswith("c") and _is_result(mark))
            decimals += [operand] * bool(opcode.startswith("c") and _DECIMAL.fullmatch(operand))
        elif index == 0 and not (opcode and end):
            loose += _marked_words(operands)
        elif not opcode or _FULL_RESULT.fullmatch(mark):
            loose += [mark] * bool(mark)
    if len({score_of(word) for word in comments if _FULL_RESULT.fullmatch(word)}) > 1:
        comments = [" or ".join(comments)]
    comments.sort(key=lambda word: not _FULL_RESULT.fullmatch(word))
    unsound = [word for word in named if not _is_result(word)]
    found = [*filter(_is_result, named), *comments, *loose, *_marked_words(before), *decimals, *unsound]
    return found[0] if found else ""


def _marked_words(text: str) -> list[str]:
    """A bare 1/2 among other words is no label."""
    words = ["".join(groups) for groups in _MARKED_WORD.findall(text)]
    is_prose = re.search(rf"{_BARE_HALF}\s+[^\W\d]", text)
    return [word for word in words if not (is_prose and word == _BARE_HALF)]


def _is_result(text: str) -> bool:
    return score_of(text) is not None or _number(text) is not None


def _result_column(rows: Sequence[list[str]], names: list[str], has_bars: bool) -> int | None:
    """The one that the header names; else the only one of marked labels, or else of numbers that could be labels."""
    if "result" in (lowered := [name.lower() for name in names]):
        return lowered.index("result")
    marked = []
    numeric = []
    for column in range(max(map(len, rows))):
        cells = [row[column] for row in rows if column < len(row)]
        values = [value for cell in cells if (value := _number(cell)) is not None]
        if sum(_is_result(_marked(cell)) for cell in cells) >= _SHARE_IN_RANGE * len(rows):
            marked.append(column)
        elif sum(0 <= value <= 1 or value in (-1, 2) for value in values) >= _SHARE_IN_RANGE * len(rows):
            numeric += [column] * (not (names[column:] and _OTHER_NAMES.search(names[column])))
    if named := [column for column in marked + numeric if names[column:] and _RESULT_NAMES.search(names[column])]:
        return named[0]
    by_contents = {tuple(tuple(row[column : column + 1]) for row in rows): column for column in marked or numeric}
    likely = list(by_contents.values())
    if len(likely) > 1 and not has_bars:  # With bars, the result is known to come last.
        raise SelfplayError("several columns could be the result; add a header row that calls one of them result")
    return likely[-1] if likely else None
