"""A user's feature file: checking it, trusting it, and trying it."""

import json
import shutil
from pathlib import Path

import chess
import numpy as np
import pytest
from playing import random_model, random_positions
from scipy.special import expit

import selfplay
from selfplay.evaluation.evaluator import new_recorder
from selfplay.native.structs import bytes_of
from selfplay.regression.design import Design
from selfplay.regression.fitting import Fitter
from selfplay.regression.rows import Samples, pack_rows
from selfplay.regression.standard_errors import standard_errors
from tests.stress.trial_errors import verdict_between_equals

PASSED = Path(__file__).parents[2] / "examples" / "passed.py"
HEAD = "@features(count=COUNT, by_rank=RANKS)\ndef mine(us, them, f):\n"


def test_a_users_feature_counts_what_python_chess_counts():
    layout = random_model("chess", features=[PASSED]).layout
    ones, total = selfplay.Model(layout, np.ones(layout.column_count)), 0
    for position in random_positions("chess", 30, seed=8, most_plies=250):
        board, lead = chess.Board(str(position)), 0
        for side, sign in ((board, 1), (board.mirror(), -1)):
            for own in side.pieces(chess.PAWN, chess.WHITE):
                enemies = side.pieces(chess.PAWN, chess.BLACK)
                lead += sign * all(abs(other % 8 - own % 8) > 1 or other // 8 <= own // 8 for other in enemies)
        assert ones.evaluate(position) == pytest.approx(lead if board.turn else -lead)
        total += abs(lead)
    assert total > 5


def test_check_says_how_often_each_term_fires_and_what_it_repeats(cli):
    Path("mine.py").write_text(HEAD + "    f.count += 2 * len(us.rooks)\n    f.by_rank[0] += len(us.pawns) > 9\n")
    report = cli("check", "mine.py", "--base", "chess/textbook", "--json").json
    count, by_rank = report["terms"]
    assert (count["repeats"], by_rank["fires"]) == ("a multiple of material.rook", 0)
    assert 0.05 < count["fires"] < 0.95
    assert "mine.by_rank never fires" in cli("check", "mine.py", "--base", "chess/textbook").out


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("f.count += len(us.pawns", "not valid Python"),
        ("f.count += len(us.prawns)", "prawns"),
        ("f.cuont += 1", "cuont"),
        ("f.count += missing(us)", "missing"),
        ("f.count += len(open('counts').read())", "open"),
        ("f.by_rank[us.king] += 1", "not from 0 to 7"),
        ("f.count += 1 / len(us.queens)", "zero"),
        ("raise ValueError('no')", "no"),
        ("while us.king >= 0: f.count += 1", "endless"),
        ("us.king = 0", "must not change the position"),
    ],
)
def test_a_fault_gets_a_short_message_with_the_users_line(cli, body, message):
    Path("faulty.py").write_text(f"{HEAD}    {body}\n")
    said = cli("train", "chess", "--features", "material,faulty.py", "--out", "run").error.splitlines()[-1]
    assert said.startswith("Error: faulty.py, line 3: ")
    assert message in said
    assert len(said) < 300
    assert not Path("run").exists()


@pytest.fixture
def elsewhere(cli, monkeypatch):
    """A model and its file, moved to a machine that has never seen them."""
    model = random_model("chess", features=["material", shutil.copy(PASSED, ".")])
    model.save("made/model.json")
    Path("made").rename("moved")
    Path("passed.py").unlink()
    monkeypatch.setenv("SELFPLAY_TRUST_DIR", "other trust")
    monkeypatch.setattr("selfplay.storage.sources._named", {})
    return model


def test_a_model_runs_its_file_only_once_it_is_trusted(cli, elsewhere):
    assert json.loads(Path("moved/model.json").read_text())["features"][1]["file"] == "passed.py"
    assert f"--trust {Path('moved/passed.py')}" in cli("show", "moved/model.json").error
    assert cli("show", "moved/model.json", "--trust", "moved/passed.py").code == 0
    selfplay.storage.sources._named.clear()
    assert selfplay.load("moved/model.json").weights == elsewhere.weights


def test_a_changed_or_missing_file_is_named(cli, elsewhere):
    Path("moved/passed.py").write_text("open('ran', 'w').close()")
    assert "has changed" in cli("show", "moved/model.json").error
    Path("moved/passed.py").unlink()
    assert "'passed.py', which is missing" in cli("show", "moved/model.json").error
    assert not Path("ran").exists()


def test_a_trial_leaves_its_models_weights_and_plot(cli):
    found = cli("try", PASSED, "--base", "chess/textbook", "--games", 200, "--minutes", 0.02, "--json").json
    assert selfplay.load(found["model"]).features == ["material", "passed"]
    assert selfplay.load(found["control"]).features == ["material"]
    assert Path(found["plot"]).read_bytes().startswith(b"\x89PNG")
    assert (found["verdict"] == "open") == (found["games_needed"] > 0)
    weights = {weight["name"]: weight for weight in found["weights"]}
    assert weights["passed.pawn[7]@endgame"]["value"] > weights["passed.pawn[7]@endgame"]["error"] > 0


def test_dropping_all_that_a_model_knows_is_worse(tmp_path):
    found = selfplay.trial(base="chess/textbook", drop="material", games=100, resolution=100, out=tmp_path)
    assert found.verdict == "worse"
    assert "Dropping material loses" in found.conclusion


@pytest.mark.parametrize(
    ("words", "message"),
    [([], "name a feature file"), (["material"], "already has"), (["--drop", "kings"], "cannot drop")],
)
def test_a_trial_of_nothing_is_refused(cli, words, message):
    assert message in cli("try", "--base", "chess/textbook", *words).error


def test_equals_are_seldom_called_better():
    verdicts = [verdict_between_equals(seed, resolution=60) for seed in range(150)]
    assert verdicts.count("open") > 120
    assert 0 < verdicts.count("better") < 15


def test_errors_match_the_spread_of_weights_when_a_games_positions_are_alike():
    textbook, rng = selfplay.load("chess/textbook"), np.random.default_rng(0)
    fitter = Fitter(prior=selfplay.Model(textbook.layout), penalty=0.01)
    positions = random_positions("chess", 300, seed=9, most_plies=200)
    games = np.repeat(np.arange(len(positions)), 9)  # Taken as independent, they would give a third of the error.
    states = np.array([bytes_of(position.state) for position in positions])[games]
    turns = np.array([position.mover for position in positions], np.int32)[games]
    chances = expit([textbook.evaluate(position) / 10 for position in positions])

    def fitted():
        targets = np.where(rng.random(len(chances)) < chances, 1, -1).astype(np.float32)[games]
        rows = pack_rows(new_recorder(textbook.layout), Samples(states, turns, turns, targets, games))
        design = Design.of(textbook.layout, rows)
        model = fitter.fit(design)
        return model.vector[1], standard_errors(fitter, model, [design], np.array([1]))[1]

    weights, errors = zip(*(fitted() for _ in range(60)))
    assert np.mean(errors) == pytest.approx(np.std(weights), rel=0.25)


def test_trying_an_edited_file_tries_its_new_text_and_does_not_say_otherwise(cli):
    random_model("chess", features=["material", shutil.copy(PASSED, ".")]).save("base/model.json")
    Path("passed.py").write_text(PASSED.read_text() + "# edited\n")
    selfplay.storage.sources._named.clear()
    tried = cli("try", "passed.py", "--base", "base/model.json", "--games", 20, "--minutes", 0.005, "--json")
    assert "has changed" not in tried.err
    assert selfplay.load(tried.json["model"]).layout.groups[-1].source.text.endswith("# edited\n")
