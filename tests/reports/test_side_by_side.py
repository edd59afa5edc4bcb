from pathlib import Path

import pytest

import selfplay
from selfplay.reports.curves import curves_figure
from selfplay.reports.side_by_side import side_by_side_figure
from selfplay.training.run import RunFolder

RUNS = Path(__file__).parents[1] / "stored" / "runs"


def test_two_models_are_drawn_in_one_unit():
    pawns = selfplay.load("chess/textbook")
    centipawns = selfplay.load(Path(__file__).parents[1] / "inputs" / "centipawns_no_scale.json")
    (axes,) = side_by_side_figure([pawns, centipawns]).axes
    first, second = ([bar.get_width() for bar in bars] for bars in axes.containers)
    assert first == pytest.approx(second)
    assert first[:5] == pytest.approx([1, 3, 3, 5, 9])
    assert "pawn" in axes.get_xlabel()


def test_a_model_of_wins_beside_one_of_points(cli):
    assert cli("plot", "othello/textbook", RUNS / "othello", "--out", "both.svg").code == 0
    assert "not of" in cli("plot", "othello/textbook", "chess/textbook").error


def test_every_panel_names_each_run():
    figure = curves_figure([RunFolder.open(RUNS / name) for name in ("chess-book", "chess-pgn-book")])
    assert len(figure.axes) == 3
    for axes in figure.axes:
        assert {"chess-book", "chess-pgn-book"} <= {text.get_text() for text in axes.get_legend().texts}


def test_many_terms_that_one_model_lacks_are_named_and_not_drawn():
    textbook = selfplay.load("chess/textbook")
    figure = side_by_side_figure([textbook, selfplay.load("chess/learned")])
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert all(label.startswith(("material.", "effective")) for label in labels)
    assert "squares" in figure.get_supxlabel()
