"""A user's ordinary Python gives the same results, changes and exceptions compiled as it does in the interpreter."""

import functools
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selfplay.native.build import build
from selfplay.storage.errors import SelfplayError
from selfplay.storage.sources import Source

DRAFTS = Path(__file__).parent / "drafts"
FILE = Source.read(DRAFTS / "constructs.py").run({})
CASES = [name for name in vars(FILE) if name.startswith("case_")]


def entry_for(function, digest=FILE.digest):
    def entry(board: FILE.Board, a: int, b: int) -> int:
        return digest(function(board, a, b))

    entry.__module__ = "selfplay.example"
    return entry


@functools.cache
def compiled(name):
    return build(name, entry_for(getattr(FILE, name)), checked=True)["entry"]


def outcome(function, cells, a, b):
    board = FILE.Board(cells=cells)
    try:
        return function(board, a, b), list(board.cells)
    except SelfplayError as error:
        return error.cause.partition(":")[0]
    except Exception as error:
        return type(error).__name__


@pytest.mark.parametrize("name", CASES)
def test_a_construct_does_what_it_does_in_python(name):
    function = compiled(name)
    results = set()

    @settings(max_examples=60)
    @given(st.lists(st.integers(0, 2), min_size=9, max_size=9), st.integers(-10, 10), st.integers(-10, 10))
    def compare(cells, a, b):
        expected = outcome(entry_for(getattr(FILE, name)), cells, a, b)
        assert outcome(function, cells, a, b) == expected
        results.add(type(expected))

    compare()
    assert tuple in results
