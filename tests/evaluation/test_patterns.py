import itertools
import random
from collections import Counter

import numpy as np
import pytest

from selfplay.evaluation.groups import load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.evaluation.patterns import patterns
from selfplay.rules.grid import Grid
from selfplay.rules.loader import load_game
from selfplay.storage.errors import SelfplayError

OTHELLO = load_game("othello")
LAYOUT = Layout(OTHELLO, load_groups(OTHELLO, "patterns"))
SMALL = Grid(3, 3, symmetry="square")


def content(us, them, cell):
    return 0


def entries_of(shape, grid=SMALL):
    return patterns(grid, content, {"shape": shape}).terms["shape"].axes[-1].patterns


def test_mirror_images_are_one_entry():
    """By Burnside's lemma, a row of n has (3ⁿ + 3^⌈n/2⌉) / 2, and the whole 3×3 board 2,862."""
    assert len(entries_of("a1 b1 c1")) == 18
    assert len(entries_of("a1 b1")) == 9
    assert len(entries_of(range(9))) == 2862
    assert len(entries_of("a1 b1 c1", Grid(3, 3))) == 27
    assert len(entries_of(SMALL.lines(3))) == 3 * 18  # a side, a middle line and a diagonal


def test_every_label_leads_back_to_its_entry():
    entries = entries_of(SMALL.lines(3))
    assert [entries.index(label) for label in entries] == list(range(len(entries)))
    assert entries.index("a1 b1 c1=xo-") == entries.index("a1 b1 c1=-ox") != entries.index("a1 b1 c1=x-o")


def test_an_entry_can_be_drawn():
    entries = entries_of(["A1", "b1", "b2"])
    assert entries.board(entries.index("xo-")) == ["x", "o", "", "", "-", "", "", "", ""]


@pytest.mark.parametrize("seed", range(3))
def test_counts_are_those_of_reading_the_board_by_hand(seed):
    marks = random.Random(seed).choices("-XO", k=64)
    expected = Counter()
    for placed in LAYOUT.terms.values():
        cells = placed.term.axes[0].patterns.shapes[0].cells
        images = [[image[cell] for cell in cells] for image in OTHELLO.grid.symmetries()]
        for squares in {frozenset(image): image for image in images}.values():
            label = "".join(marks[square] for square in squares).lower()
            expected[placed.entry_name(LAYOUT.find(f"{placed.name}[{label}]")[1])] += 1
    assert expected.total() == 46
    assert Model(LAYOUT, np.ones(LAYOUT.column_count)).explain(OTHELLO.position("".join(marks) + " X")) == expected


def test_large_tables_are_saved_beside_the_model_and_read_back_exactly(tmp_path):
    vector = np.random.default_rng(0).normal(size=LAYOUT.column_count)
    for weights in (vector, vector * 2):
        Model(LAYOUT, weights).save(tmp_path / "model.json")
    (tables,) = tmp_path.glob("*.tables")
    assert np.array_equal(load_model(tmp_path / "model.json").vector, vector * 2)
    tables.write_bytes(tables.read_bytes()[:-1])
    with pytest.raises(SelfplayError, match="damaged"):
        load_model(tmp_path / "model.json")


@pytest.mark.parametrize("label", ["", "xx", "x" * 11, "z" * 10, "a1=" + "x" * 10])
def test_a_wrong_label_is_refused(label):
    with pytest.raises(SelfplayError, match="has no entry"):
        LAYOUT.find(f"patterns.edge[{label}]")


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ("a1 z9", "no cell 'z9'"),
        ([0, 64], "from 0 to 63"),
        ("a1 a1", "same cell twice"),
        ("", "one or more shapes"),
        ([], "one or more shapes"),
        (["a1 b1", "a2 b2 c2"], "same number of cells"),
        (5, "must be cells"),
        (range(20), "use fewer cells"),
        (list(itertools.islice(itertools.combinations(range(64), 12), 200)), "use fewer cells"),
    ],
)
def test_a_wrong_shape_is_refused_by_cause(shape, cause):
    with pytest.raises(SelfplayError, match=cause):
        entries_of(shape, OTHELLO.grid)


def test_a_content_without_a_letter_is_an_error(tmp_path):
    (path := tmp_path / "wrong.py").write_text('X = patterns(GRID, lambda us, them, cell: 3, {"corner": "a1"})')
    with pytest.raises(SelfplayError, match="not an index into its letters"):
        Model(Layout(OTHELLO, load_groups(OTHELLO, [path]))).evaluate(OTHELLO.position())
