"""Weights that come in as CSV, or as a table in the shape of the board."""

import json

import pytest
from playing import random_model

import selfplay
from selfplay.api.imports import import_weights

QUARTER = [[100, -25, 10, 5], [-25, -50, 1.5, 1], [10, 1.5, 6, 2], [5, 1, 2, 3]]
TABLE = [row + row[::-1] for row in QUARTER + QUARTER[::-1]]


def imported(tmp_path, game, text, **options):
    (tmp_path / "sheet").write_text(text, "utf-8-sig")
    return import_weights(game, tmp_path / "sheet", **options)


def written(rows, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in rows)


def test_our_own_export_comes_back_exactly(cli):
    model = random_model("chess", features="material,squares")
    selfplay.export(model, "weights.csv")
    assert cli("import", "chess", "weights.csv", "--out", "back.json", "--json").json["features"] == model.features
    assert selfplay.load("back.json").weights == model.weights


@pytest.mark.parametrize(
    "text",
    [
        "material.pawn,1.5\nmaterial.rook@middlegame,5\nmaterial.rook@endgame,-6",
        "My weights, v1.2\n\nName;MG;EG\r\nMaterial.Pawn;1,5;1,5\r\n;;\r\nmaterial.rook;5;−6",
        'weight,name,error\n"1,5",material.pawn,9\n5,material.rook@middlegame,9\n-6,material.rook@endgame,9',
        "material.pawn\t1.5\t\nmaterial.rook\t5\t-6",
        "material.pawn   1.5\nmaterial.rook 5 -6",
    ],
)
def test_names_and_weights_as_spreadsheets_save_them(tmp_path, text):
    weights = imported(tmp_path, "chess", text).weights
    assert [weight for weight in weights.values() if weight] == [1.5, 1.5, 5, -6]
    assert weights["material.rook@endgame"] == -6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,weight\nmaterial.pawn,one\nmaterial.rook,5", "line 2: .* must have a weight's name and a number"),
        ("name,weight\nmaterial.pawn,1,5", "line 2: it has more cells than the header"),
        ("material.pawn,1\nmaterial.pwan,2", "line 2: unknown term"),
        ("mine.pair,1", "line 1: chess has no built-in group 'mine'"),
        ('material.queen,"1,000"', "could be a decimal point"),
        (written(TABLE), "say with --term"),
        (written(TABLE[1:]), "8 rows of 8 numbers, and this has 7 rows"),
        (written([*TABLE[1:], [1] * 7]), "line 8: a table needs"),
    ],
)
def test_what_is_unclear_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(selfplay.SelfplayError, match=message):
        imported(tmp_path, "chess", text)


@pytest.mark.parametrize(
    "text",
    [
        written(TABLE),
        "Weighted squares\n" + written(TABLE, "  "),
        written(TABLE, ";").replace(".", ","),
        written([["", *"ABCDEFGH"], *([at, *row] for at, row in enumerate(TABLE, 1))], "\t"),
        json.dumps({"name": "mine", "weights": TABLE}),
        json.dumps(TABLE),
    ],
)
def test_a_table_of_the_board_gives_the_sum_of_its_squares(tmp_path, text):
    model = imported(tmp_path, "othello", text)
    assert model.evaluate(model.game.position().play("d3")) == 3 - (3 * 3 + 2)
    assert [model.weights[f"squares.disc[{cell}]@{model.layout.phases[0]}"] for cell in ("a1", "b2")] == [100, -50]


def test_a_table_is_read_as_the_board_is_drawn_unless_its_rows_are_numbered(tmp_path):
    rows = [[8 * row + column for column in range(8)] for row in range(8)]
    options = {"term": "squares.knight@endgame", "init": "chess/textbook"}
    weights = imported(tmp_path, "chess", written(rows), **options).weights
    assert [weights[f"squares.knight[b8]@{phase}"] for phase in ("middlegame", "endgame")] == [0, 1]
    assert weights["material.rook@endgame"] == 5
    numbered = written([at, *row] for at, row in enumerate(rows, 1))
    assert imported(tmp_path, "chess", numbered, **options).weights["squares.knight[b1]@endgame"] == 1
    with pytest.raises(selfplay.SelfplayError, match=r"line 1: .*is the same weight"):
        imported(tmp_path, "othello", written(rows))
