"""What `check` says of a feature file."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from selfplay.checks.repeats import Counts

MINE = """
@features(total=COUNT, by_rank=RANKS, never=COUNT, king=COUNT)
def mine(us, them, f):
    for square in us.pawns:
        if not ahead(square) & them.pawns:
            f.total += 1
            f.by_rank[rank(square)] += 1
    f.never += len(us.pawns) > 9
    f.king += 1
"""


def test_a_sum_a_term_that_never_fires_and_one_that_cancels_out(cli):
    Path("mine.py").write_text(MINE)
    said = cli("check", "mine.py", "--base", "chess/textbook").out
    assert "mine.total repeats what exists: it is a multiple of the sum of mine.by_rank" in said
    assert "mine.never never fires" in said
    assert "mine.king cancels out" in said
    assert "No term repeats another" not in said


def test_each_sides_counts_in_a_position(cli):
    Path("mine.py").write_text(MINE)
    counts = cli("check", "mine.py", "--position", "4k3/7p/8/1P6/8/8/2P5/4K3 b - - 0 1", "--json").json["counts"]
    assert counts == {
        "mine.total": {"mine.total": [2, 1]},
        "mine.by_rank": {"mine.by_rank[2]": [1, 1], "mine.by_rank[5]": [1, 0]},
        "mine.never": {},
        "mine.king": {"mine.king": [1, 1]},
    }


def repeats(*terms):
    counts = Counts(sparse.csc_array(np.hstack(terms)), "abc"[: len(terms)], [term.shape[1] for term in terms])
    return [counts.repeats(at) or counts.adds_up_to(at) for at in range(len(terms))]


@pytest.mark.parametrize("entries", [8, 900])
def test_dependence_on_a_table_is_found_however_large_it_is_and_whichever_comes_first(entries):
    random = np.random.default_rng(0)
    table = (random.random((3000, entries)) < 2 / entries) * 1.0
    total = table.sum(axis=1, keepdims=True)
    weighted = table @ random.normal(size=(entries, 1))
    assert repeats(table, 3 * total) == ["b", "a multiple of the sum of a"]
    assert repeats(weighted, table) == ["a weighted sum of b", ""]
    assert repeats(total**2, table) == ["", ""]
