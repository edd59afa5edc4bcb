"""`fit`, `import` and `export`."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import chess
import chess.pgn
import numpy as np
import pytest
from playing import random_model, random_positions
from scipy.special import expit
from sklearn.linear_model import LinearRegression

import selfplay
from selfplay.training.run import RunFolder
from selfplay.vocabulary import ordered, table, unordered

CHESS = selfplay.game("chess")
INPUTS = Path(__file__).parents[1] / "inputs"
MOVERS = INPUTS / "mover_results.csv"
RARE = INPUTS / "rare_feature.book"

# Eval as another engine would compute it, from the board and the side to move of a FEN.
C_PROGRAM = r"""
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include "weights.h"
#define BOTH(piece, at, phase) (SELFPLAY_MATERIAL_##piece[phase] + SELFPLAY_SQUARES_##piece[at][phase])

static double worth(int kind, int at, int phase) {
    double all[] = {BOTH(PAWN, at, phase), BOTH(KNIGHT, at, phase), BOTH(BISHOP, at, phase), BOTH(ROOK, at, phase),
                    BOTH(QUEEN, at, phase), SELFPLAY_SQUARES_KING[at][phase]};
    return all[kind];
}

int main(void) {
    const char *kinds = "pnbrqk";
    char board[100], side;
    while (scanf("%99s %c%*[^\n]", board, &side) == 2) {
        double sum[2] = {0, 0};
        int square = 56, phase = 0;
        for (char *c = board; *c; c++) {
            if (!isalpha(*c)) { square += *c == '/' ? -16 : *c - '0'; continue; }
            int kind = strchr(kinds, tolower(*c)) - kinds;
            for (int phase = 0; phase < 2; phase++)
                sum[phase] += isupper(*c) ? worth(kind, square, phase) : -worth(kind, square ^ 56, phase);
            phase += "011240"[kind] - '0';
            square++;
        }
        if (phase > 24) phase = 24;
        printf("%.9f\n", (side == 'w' ? 1 : -1) * (sum[0] * phase + sum[1] * (24 - phase)) / 24 / SELFPLAY_FACTOR);
    }
}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit") / "run"
    return selfplay.train("chess", features="material,squares", generations=2, games=30, out=folder)


def test_fit_recovers_planted_weights(tmp_path):
    planted = selfplay.load("chess/textbook")
    positions = random_positions("chess", 400, seed=5, most_plies=200)
    chances = [expit(planted.evaluate(one) * (1 - 2 * one.mover) / 10) for one in positions]
    (tmp_path / "labelled").write_text("".join(f"{one} [{chance}]\n" for one, chance in zip(positions, chances)) * 50)
    fitted = selfplay.fit("chess", tmp_path / "labelled", features="material", penalty=0)
    assert 0 < fitted.counts.used < fitted.counts.positions == 20_000
    assert 10 * fitted.model.vector == pytest.approx(planted.vector, rel=0.02)


def test_the_command_counts_what_it_read(cli):
    files = [INPUTS / name for name in ("black_starts.pgn", "result_conflict.pgn", "label_inside_fen.epd")]
    outcome = cli("fit", "chess", *files, "--features", "material", "--out", "fit.json", "--json")
    assert [outcome.json[key] for key in ("games", "positions", "skipped", "results")] == [1, 6, 1, [1, 1, 4]]
    assert "result_conflict.pgn, line 1" in outcome.err
    assert selfplay.load("fit.json").weights["material.rook@endgame"] > 0
    assert "given as 1-0" in cli("fit", "chess", *files, "--out", "strict.json", "--strict").error
    assert not Path("strict.json").exists()


def test_positions_that_are_not_quiet_are_left_out(tmp_path):
    quiet, in_check, queen_hangs = "4k3/8/8/8/8/8/4P3/4K3", "4k3/4r3/8/8/8/8/8/4K3", "4k3/8/8/8/8/3q4/4P3/4K3"
    (tmp_path / "three").write_text("".join(f"{board} w - - [1.0]\n" for board in (quiet, in_check, queen_hangs)))
    data = selfplay.dataset("chess", tmp_path / "three", features="material")
    assert dict(zip(data.names, data.matrix.toarray()[0]))["material.pawn@endgame"] == 1
    assert data.targets.tolist() == [1]


def test_a_rare_weight_stays_modest_and_an_unseen_one_stays_put():
    start = random_model("chess", features="material,squares")
    before, after = start.weights, selfplay.fit("chess", RARE, init=start).model.weights
    assert 0 < after["squares.knight[a8]@endgame"] - before["squares.knight[a8]@endgame"] < 0.5
    assert after["squares.knight[b8]@endgame"] == before["squares.knight[b8]@endgame"]
    assert after["material.queen@endgame"] == before["material.queen@endgame"]


def test_results_from_the_movers_side(cli):
    right = cli("fit", "chess", MOVERS, "--features", "material", "--results", "mover", "--out", "fit.json", "--json")
    assert (right.json["results"], right.json["warnings"]) == ([53, 26, 41], [])
    weights = selfplay.load("fit.json").weights
    assert all(weights[f"material.{piece}@middlegame"] > 0.5 for piece in ("knight", "bishop", "rook", "queen"))
    wrong = cli("fit", "chess", MOVERS, "--features", "material,squares", "--out", "fit.json", "--json")
    assert "side to move; if so, pass --results mover" in wrong.err
    assert wrong.json["validation_loss"] > right.json["validation_loss"]


def test_whites_results_draw_a_warning_only_if_they_are_read_as_the_movers(tmp_path):
    data = selfplay.dataset("chess", MOVERS, features="material", results="mover")
    lines = (f"{one} [{abs(one.mover - target)}]\n" for one, target in zip(data.positions, data.targets))
    (tmp_path / "whites").write_text("".join(lines))
    assert selfplay.fit("chess", tmp_path / "whites", features="material").counts.doubts == []
    (doubt,) = selfplay.fit("chess", tmp_path / "whites", features="material", results="mover").counts.doubts
    assert "--results white" in doubt


def test_files_are_smoothed_by_default_and_the_held_out_loss_shows_overfitting():
    common = {"features": "material,squares", "results": "mover"}
    default, stated = (selfplay.fit("chess", MOVERS, smoothing=given, **common) for given in (None, 200))
    assert default.model.weights == stated.model.weights
    rough = selfplay.fit("chess", MOVERS, smoothing=0, penalty=0.01, **common)
    assert rough.loss < default.loss < default.validation_loss < rough.validation_loss


def test_the_held_out_loss_is_that_of_a_fit_to_the_other_rows():
    data = selfplay.dataset("chess", MOVERS, features="material", results="mover")
    is_held_out = np.arange(len(data.targets))[::-1] % 10 == 0
    theirs = selfplay.Regression(penalty=0.1).fit(data.matrix[~is_held_out], data.targets[~is_held_out])
    losses = -np.log(theirs.predict_proba(data.matrix)) * np.column_stack([1 - data.targets, data.targets])
    ours = selfplay.fit("chess", MOVERS, features="material", results="mover")
    assert ours.validation_loss == pytest.approx(losses[is_held_out].sum(axis=1).mean(), abs=1e-3)


def test_an_axis_says_whether_it_is_ordered():
    term = table(unordered(6), 32, ["a", "b"], ordered(["near", "far"]), ordered(100))
    assert list(map(str, term.axes)) == ["6 unordered", "32 ordered", "2 unordered", "2 ordered", "100 ordered"]


def test_coefficients_and_estimators_become_models():
    data = selfplay.dataset("chess", MOVERS, features="material", results="mover")
    fitted = selfplay.Regression().fit(data.matrix, data.targets)
    same = selfplay.fit("chess", MOVERS, features="material", results="mover", estimator=selfplay.Regression())
    for model in (data.model(fitted), data.model(fitted.coef_), same.model):
        expected = [model.expected(model.evaluate(position)) for position in data.positions]
        assert expected == pytest.approx(fitted.predict(data.matrix), abs=1e-3)
    line = LinearRegression().fit(data.matrix, data.targets)
    model = data.model(line)
    payoffs = [model.expected(model.evaluate(position)) for position in data.positions[:9]]
    assert payoffs == pytest.approx(2 * (line.predict(data.matrix[:9]) - line.intercept_), abs=1e-5)
    with pytest.raises(selfplay.SelfplayError, match="10 coefficients"):
        data.model([1, 2, 3])
    with pytest.raises(selfplay.SelfplayError, match="smoothing is for the default estimator"):
        selfplay.fit("chess", MOVERS, estimator="ridge", smoothing=5)


def test_the_unit_of_the_starting_weights_does_not_decide_the_fit():
    starts = ("chess/textbook", INPUTS / "centipawns_no_scale.json")
    pawns, centipawns = (selfplay.fit("chess", MOVERS, init=start, results="mover") for start in starts)
    assert centipawns.model.vector == pytest.approx(100 * pawns.model.vector, abs=0.1)


def test_a_file_with_no_quiet_position_says_so(tmp_path):
    (tmp_path / "check").write_text("4k3/4r3/8/8/8/8/8/4K3 w - - [1.0]")
    with pytest.raises(selfplay.SelfplayError, match="no position to learn from"):
        selfplay.fit("chess", tmp_path / "check", features="material")


def test_frozen_weights_stay_and_new_groups_join():
    weights = selfplay.fit("chess", RARE, init="chess/textbook", features="squares", freeze="material").model.weights
    assert weights["material.pawn@endgame"] == 1
    assert weights["squares.pawn[e2]@endgame"] > 0


def test_fit_never_writes_over_its_input(cli):
    shutil.copy(RARE, "data.book")
    assert "also an input" in cli("fit", "chess", "data.book", "--out", "data.book").error
    assert "no such file" in cli("fit", "chess", "data.book", "other.book", "--out", "fit.json").error


def test_training_starts_from_a_book(tmp_path):
    book = INPUTS / "book_dialects.epd"
    run = selfplay.train("chess", features="material", book=book, generations=1, games=5, out=tmp_path / "run")
    selfplay.export(run, tmp_path / "games.pgn")
    assert (tmp_path / "games.pgn").read_text().count('[FEN "4k3/8/8/8/8/8/8/R3K3 w') == 5


def test_imported_tables_give_exactly_their_evaluation(cli):
    rng, letters = np.random.default_rng(0), "PNBRQK"
    tables = {f"{phase}_value": {letter: int(rng.integers(900)) for letter in letters} for phase in ("mg", "eg")}
    for phase in ("mg", "eg"):
        tables[f"{phase}_table"] = {
            k: dict(zip(chess.SQUARE_NAMES, rng.integers(-99, 99, 64).tolist())) for k in letters
        }
    Path("tables.json").write_text(json.dumps(tables), "utf-16")
    model = selfplay.load(cli("import", "chess", "tables.json", "--out", "model.json", "--json").json["model"])
    for position in random_positions("chess", 20, seed=6, most_plies=200):
        board, expected = chess.Board(str(position)), 0
        phase = min(sum(int("011240"[piece.piece_type - 1]) for piece in board.piece_map().values()), 24)
        for square, piece in board.piece_map().items():
            letter, name = piece.symbol().upper(), chess.square_name(square if piece.color else square ^ 56)
            for prefix, share in (("mg", phase / 24), ("eg", 1 - phase / 24)):
                worth = tables[f"{prefix}_value"][letter] + tables[f"{prefix}_table"][letter][name]
                expected += share * worth * (1 if piece.color == board.turn else -1)
        assert model.evaluate(position) == pytest.approx(expected, abs=1e-9)
    del tables["eg_table"]["Q"]["d4"]
    Path("tables.json").write_text(json.dumps(tables))
    assert "eg_table.Q lacks 'd4'" in cli("import", "chess", "tables.json", "--out", "model.json").error


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")
@pytest.mark.parametrize(("centipawns", "rounding"), [(False, 1e-8), (True, 0.15)])
def test_the_c_header_gives_our_eval(tmp_path, centipawns, rounding):
    model = random_model("chess", features="material,squares")
    model = selfplay.Model(
        model.layout, model.vector + selfplay.load("chess/textbook").with_layout(model.layout).vector
    )
    selfplay.export(model, tmp_path / "weights.h", centipawns=centipawns)
    (tmp_path / "eval.c").write_text(C_PROGRAM)
    subprocess.run(["gcc", "-Wall", "-Werror", "eval.c", "-o", "eval"], cwd=tmp_path, check=True)
    positions = random_positions("chess", 40, seed=7, most_plies=250)
    printed = subprocess.check_output([tmp_path / "eval"], input="\n".join(map(str, positions)), text=True)
    assert list(map(float, printed.split())) == pytest.approx(list(map(model.evaluate, positions)), abs=rounding)


def test_rust_csv_and_numpy_hold_the_weights(cli):
    for name in ("weights.rs", "weights.csv", "weights.npz"):
        assert cli("export", "chess/textbook", "--out", name, "--centipawns").code == 0
    assert "pub const MATERIAL_ROOK: [i32; 2] = [500, 500];" in Path("weights.rs").read_text()
    assert dict(csv.reader(Path("weights.csv").read_text().splitlines()))["material.queen@endgame"] == "900"
    assert np.load("weights.npz")["material.knight"].tolist() == [300, 300]
    assert "does not show the format" in cli("export", "chess/textbook", "--out", "weights.doc").error


def test_a_runs_games_are_exported_for_other_tools(run, tmp_path):
    selfplay.export(run, tmp_path / "games.pgn")
    with (tmp_path / "games.pgn").open() as file:
        games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert len(games) == run.games
    assert not any(game.errors for game in games)
    assert all(game.end().board().result() in ("*", game.headers["Result"]) for game in games)

    sets = []
    for name in ("positions.book", "positions.epd", "positions.txt"):
        selfplay.export(run, tmp_path / name)
        sets.append(selfplay.dataset("chess", tmp_path / name, features="material", strict=True))
    assert sets[0].targets.tolist() == sets[1].targets.tolist() == sets[2].targets.tolist()
    assert set(sets[0].targets) == {0, 0.5, 1}


def test_a_position_that_was_not_searched_has_no_score_for_bullet(tmp_path):
    settings = {"features": "material", "init": "chess/textbook", "depth": 1, "random_moves": 0.3}
    run = selfplay.train("chess", **settings, generations=1, games=6, out=tmp_path / "run")
    for name in ("all.book", "searched.txt"):
        selfplay.export(run, tmp_path / name)
    lines = [line.split(" | ") for line in (tmp_path / "searched.txt").read_text().splitlines()]
    assert 0.5 < len(lines) / len((tmp_path / "all.book").read_text().splitlines()) < 0.9
    (played,) = RunFolder.open(run.path).batches_of(1)
    searched = {
        (str(position), round(2 * 173.7 * np.arctanh(np.clip(float(value), -0.9999, 0.9999))))
        for game in range(len(played))
        for position, value in zip(played.last_position(CHESS, game).history(), played.values[played.plies_of(game), 0])
        if not np.isnan(value)
    }
    assert {(fen, int(score)) for fen, score, _ in lines} <= searched
