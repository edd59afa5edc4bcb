"""What a user is told of code that cannot be compiled, that raises, or that is likely to be a mistake."""

import re

import pytest

from selfplay.evaluation.groups import load_group
from selfplay.native import faults
from selfplay.native.build import build
from selfplay.rules.loader import load_game
from selfplay.storage.errors import SelfplayError
from selfplay.storage.sources import Source

HEAD = """import random, numpy as np
TABLE, SEEN = [1, 2, 3], {}
def pair(a, b): return a, b
@features(count=COUNT, n=table(["pawn", "rook"]))
def mine(us, them, f):
"""
REFUSED = {
    "f.count += us.pawns": "not a number: add len",
    "f.count = 1": "write += or -=",
    "f.n += 1": "say which entry",
    "f.n['king'] += 1": "choose from pawn, rook",
    "f.n[us.king / 8] += 1": "not a float; use //",
    "x = f.count + 1": "a term cannot be read",
    "f.count += len(us.king)": "this is a number, not a set",
    "for square in us.king: f.cuont += square": ("cannot be looped over", "unknown term 'cuont'"),
    "if us.prawns: f.count += missing": ("prawns", "'missing' is not defined"),
    "f.count += random.random()": "CHANCE",
    "f.count += np.zeros(3)[0]": "use a list",
    "TABLE.append(1)": "cannot be changed",
    "SEEN[us.king] = 1": "cannot be changed",
    "f.count += len(f'{us.king}')": "text cannot be built",
    "items = [1]; items.append((1, 2))": "both a whole number and a tuple of 2",
    "f.count += pair(1)": "missing a required argument: 'b'",
    "a, b, c = pair(1, us.king)": "a tuple of 2 cannot be unpacked into 3 names",
    "g = (s for s in us.pawns); f.count += sum(g) + sum(g)": "make a list of it",
    "with open('x') as file: pass": "read files outside",
    "f.count += us.pawns[0]": "square in squares",
}


def chess_group(tmp_path, *lines):
    (tmp_path / "mine.py").write_text(HEAD + "".join(f"    {line}\n" for line in lines))
    return load_group(load_game("chess"), tmp_path / "mine.py")


def test_every_fault_is_reported_in_one_run_in_the_users_terms(tmp_path):
    with pytest.raises(SelfplayError) as raised:
        chess_group(tmp_path, *REFUSED)
    said = [re.fullmatch(r".*mine.py, line (\d+): (.*)", line).groups() for line in str(raised.value).splitlines()]
    for number, causes in enumerate(REFUSED.values(), start=6):
        found = [text for line, text in said if int(line) == number]
        causes = [causes] if isinstance(causes, str) else causes
        assert len(found) == len(causes), found
        assert all(any(cause in text for text in found) for cause in causes), found


def test_a_square_used_as_a_set_draws_a_warning_also_from_the_cache(tmp_path, caplog):
    lines = "f.count += bool(them.king & us.attacks)", "f.count += bool(1 << them.king & us.attacks & 0xFF << 56)"
    group = chess_group(tmp_path, *lines)
    assert [remark.line for remark in group.score.remarks] == [6]
    assert "line 6: a square's number is used as a set" in caplog.text


RAISING = """TABLE = [1, 2, 3]
def endless(n): return endless(n + 1) + 1
def run(case, n):
    items = list(range(1000))
    if case == 0: return TABLE[n]
    if case == 1: return items[200 * n]
    if case == 2: return {1: 2}[n]
    if case == 3: return endless(n)
    if case == 4: return len([0] * 10**n * 1000)
    if case == 5: return sum(1 for _ in range(10 ** (2 * n)))
    if case == 6: raise ValueError(f"bad move {n} of {(case, n)}")
    if case == 7: return {1: 2}.get(n) + 1
    return len(items)
"""


@pytest.fixture(scope="module")
def raising():
    run = Source("raising.py", RAISING, "raising.py").run({}).run

    def entry(case: int, n: int) -> int:
        return run(case, n)

    entry.__module__ = "selfplay.example"
    return build("a test", entry, checked=True)["entry"]


@pytest.mark.parametrize(
    ("case", "line", "cause"),
    [
        (0, 5, "IndexError: index 7 is out of range for a length of 3"),
        (1, 6, "IndexError: index 1400 is out of range for a length of 1000"),
        (2, 7, "KeyError: 7 is not in the dict"),
        (3, 2, "RecursionError"),
        (4, 9, "MemoryError"),
        (5, 10, "endless"),
        (6, 11, "ValueError: bad move 7 of (6, 7)"),
        (7, 12, "TypeError: None is used"),
    ],
)
def test_an_exception_has_its_line_and_its_numbers_and_leaves_no_memory_taken(raising, case, line, cause):
    with pytest.raises(SelfplayError) as raised:
        raising(case, 7)
    assert (raised.value.line, cause in raised.value.cause) == (line, True), raised.value
    context = faults.fresh_context()
    start = context.top
    assert raising(-1, 0) == 1000
    assert context.top == start
