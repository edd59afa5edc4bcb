import json
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from pages import OWN_GAMES, SCRIPT, Page, script_run
from playing import random_model, random_positions

import selfplay
from selfplay.drawing.pages import signed
from selfplay.native.structs import bytes_of
from selfplay.regression.rows import Samples
from selfplay.reports import weights
from selfplay.reports.board_weights import board_weights
from selfplay.reports.calibration import calibrate, held_out_samples
from selfplay.reports.comparison import compare_weights
from selfplay.reports.sample_game import sample_game
from selfplay.rules.loader import built_in_games
from selfplay.training.run import RunFolder


@pytest.fixture(scope="module", autouse=True)
def without_curve_files():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selfplay.Run, "plot", lambda self, path: None)
        yield


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return selfplay.train("tic-tac-toe", out=tmp_path_factory.mktemp("runs") / "first", generations=3, games=200)


def read(path):
    return Page(path.read_text(encoding="utf-8"))


def samples_of(positions, targets):
    turns = np.array([position.facts.turn for position in positions], np.int32)
    states = np.array([bytes_of(position.state) for position in positions])
    return Samples(states, turns, turns, np.array(targets, np.float32), np.arange(len(positions)))


@pytest.mark.parametrize("game", [*built_in_games(), *OWN_GAMES], ids=lambda game: game.rpartition("/")[2])
def test_training_any_game_leaves_a_report_that_needs_nothing_else(game, tmp_path):
    is_poker = game in ("kuhn", "leduc")
    run = selfplay.train(game, out=tmp_path / "run", generations=1, games=4, depth=None if is_poker else 1, workers=1)
    html = (run.path / "report.html").read_text(encoding="utf-8")
    page = Page(html)
    assert {"Learning curve", "Exploitability" if is_poker else "Loss"} <= {image["alt"] for image in page.all("img")}
    assert len(page.all("template")) >= 3
    assert ("Learned beside hand-designed" in page.text) == (game in built_in_games() and not is_poker)
    assert ("What a piece is really worth" in page.text) == (game in ("chess", "checkers"))
    addresses = {one[key] for _, one in page.elements for key in ("src", "href") if key in one}
    own = {f"#{one['id']}" for _, one in page.elements if "id" in one}
    assert all(address.startswith("data:") for address in addresses - own)
    assert not re.search(r"url\(|@import|\bnan\b", re.sub(r'"data:[^"]*"', "", html))


def test_the_report_gives_the_runs_figures(run):
    page, last = read(run.path / "report.html"), run.curve[-1]
    assert f"{signed(last.elo, 100)} ± {last.elo_error:.0f} Elo above tic-tac-toe/textbook" in page.text
    assert "600 games in 3 generations" in page.text
    assert "Positions from 30 self-play games that were held out" in page.text


def test_the_reports_command_gives_the_same_weights(cli, run):
    command = re.search(r"selfplay (train .*? --generations 3)", read(run.path / "report.html").text)[1]
    assert cli(*shlex.split(command), "--out", "again").code == 0
    assert selfplay.load("again").weights == run.model.weights


def test_runs_are_compared_side_by_side(cli, run, tmp_path):
    selfplay.train("tic-tac-toe", out="second", generations=1, games=40, features="cells")
    assert cli("report", run.path, "second", "--out", "both.html", "--json").json == {"report": "both.html"}
    page = read(tmp_path / "both.html")
    assert "tic-tac-toe/textbook log-odds first log-odds second log-odds" in page.text
    assert "A dot marks a term that the model does not have" in page.text
    assert len(page.of_class("sample")) == 2
    assert page.of_class("differs")


def test_a_run_whose_games_are_gone_has_no_calibration(cli, run, tmp_path):
    shutil.copytree(run.path, "copy", ignore=shutil.ignore_patterns("*.games"))
    assert cli("report", "copy").code == 0
    assert "There is no calibration" in read(tmp_path / "report.html").text


def test_mistakes_are_explained(cli, run, tmp_path):
    assert "not a run's folder" in cli("report", "nowhere").error
    assert "must end in .html" in cli("report", run.path, "--out", "model.json").error
    selfplay.train(OWN_GAMES[1], out="pig", generations=1, games=4)
    assert "tic-tac-toe and pig" in cli("report", run.path, "pig").error
    record = tmp_path / "pig" / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"generations": []}))
    assert "has not finished a generation" in cli("report", "pig").error
    assert not (tmp_path / "report.html").exists()


def test_names_that_look_like_scripts_show_as_text(cli, tmp_path):
    runs = [script_run(tmp_path / name).path for name in "ab"]
    assert cli("report", *runs).code == 0
    page = read(tmp_path / "report.html")
    assert f"{runs[0]} " in page.text
    assert f"<img src=x onerror=alert(1)>.{SCRIPT}" in page.text
    assert len(page.all("script")) == 1
    assert not any("onerror" in attributes for _, attributes in page.elements)


def test_calibration_finds_a_model_that_is_right_and_one_that_is_too_sure():
    model, positions = random_model("tic-tac-toe"), random_positions("tic-tac-toe", 200, seed=1, most_plies=7)
    samples = samples_of(positions, [2 * model.expected(model.evaluate(one)) - 1 for one in positions])
    right = calibrate(model, samples)
    assert right.predicted == pytest.approx(right.real, abs=1e-5)
    too_sure = calibrate(selfplay.Model(model.layout, 5 * model.vector), samples)
    assert np.ptp(too_sure.predicted) > 2 * np.ptp(too_sure.real)


def test_calibration_uses_real_outcomes(run):
    assert set(held_out_samples(RunFolder.open(run.path), run.model).targets) <= {-1, 0, 1}


def test_of_many_textbook_weights_those_that_count_in_play_are_compared():
    textbook = selfplay.load("backgammon/textbook")
    position = textbook.game.position("4HPwATDgc/ABMA 31").play("8/5 6/5")
    compared = compare_weights(textbook, [("same", textbook)], samples_of([position], [0]))
    assert set(textbook.explain(position)) <= {name.partition(",")[0] for name in compared.names}
    assert compared.left_out > 0
    assert compared.columns[0].values == compared.columns[1].values


def test_a_heat_map_puts_each_weight_on_its_own_square():
    model = random_model("chess", features="squares")
    board = next(one for one in board_weights(model) if (one.term, one.detail) == ("squares.knight", "endgame"))
    assert board.weights["c7"] == model.weights["squares.knight[c7]@endgame"]
    assert len(weights.heat_maps(model)) == 12


def test_the_strongest_patterns_are_the_best_and_then_the_worst():
    model = random_model("othello", features="patterns")
    shown = [float(tile.title.replace("−", "-")) for tile in weights.strongest_patterns(model)]
    assert shown[0] == pytest.approx(model.vector.max(), abs=0.006)
    assert shown[6] == pytest.approx(model.vector.min(), abs=0.006)


def test_the_sample_game_is_legal_and_its_terms_add_up_to_the_first_seats_eval(run):
    model, sample = run.model, sample_game(run.model, "backdrop")
    line = model.game.position().play_all(step.name for turn in sample.turns for step in turn).history()
    assert line[-1].result is not None
    assert len(sample.frames) == len(line)
    for frame, position in zip(sample.frames, line[:-1]):
        wanted = model.evaluate(position) * (-1 if position.mover else 1)
        assert sum(row.value for row in frame.terms.rows) == pytest.approx(wanted, abs=1e-4)


def test_the_engine_starts_without_the_libraries_for_pages():
    program = """
import sys, selfplay.api.engines, selfplay.cli.main
try:
    selfplay.cli.main.main(["analyse", "tic-tac-toe/textbook", "--depth", "1"])
finally:
    assert not {"flask", "jinja2", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
