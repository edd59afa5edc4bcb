"""The commands, on tic-tac-toe. At a ply or so a move, features matter there; given time, no model can lose."""

import shutil

import pytest

import selfplay

SETTINGS = {"base": "tic-tac-toe/zero", "rounds": 2, "games": 300, "terms": 3, "seed": 1, "depth": 1}
COMMAND = ["discover", "tic-tac-toe", *(word for name, value in SETTINGS.items() for word in (f"--{name}", value))]


@pytest.fixture(scope="module", autouse=True)
def matches_of_one_ply():
    """A match against the clock would make these tests depend on the machine."""
    from selfplay.search.limit import Limit

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("selfplay.discovery.campaign.Limit", lambda movetime: Limit(depth=1 if movetime < 100 else 9))
        yield


def test_it_writes_a_file_that_can_be_checked_edited_and_trained_on(cli, tmp_path, monkeypatch):
    found = cli(*COMMAND, "--out", "found", "--workers", 1, "--json").json
    assert 1 <= found["features"] <= 3
    assert found["elo_low"] < found["elo"] > 0
    assert selfplay.load(found["model"]).features == ["found"]
    page = (tmp_path / "found/report.html").read_text()
    assert all(one["name"] in page for one in found["found"])
    assert 'class="counted"' in page

    def stop(fraction, text):
        if text.startswith("generation 3"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        selfplay.discover("tic-tac-toe", out="again", workers=3, progress=stop, **SETTINGS)
    (tmp_path / "again/generations/0002/model.json").write_text("{")
    again = selfplay.discover("tic-tac-toe", out="again", workers=2, **SETTINGS)
    text = (tmp_path / found["file"]).read_text()
    assert again.file.read_text() == text

    shutil.move("again", "moved")
    (tmp_path / "moved/found.py").write_text(text + "# edited\n")
    monkeypatch.setattr("selfplay.storage.sources._named", {})
    for slow in ("plot", "report"):
        monkeypatch.setattr(selfplay.Run, slow, lambda self, path: None)
    trained = selfplay.train("tic-tac-toe", init="moved", features="moved/found.py", generations=1, games=20)
    assert trained.model_of(0).weights == again.model.weights
    assert "kept as moved/found_edited.py" in cli(*COMMAND, "--out", "moved").err
    assert (tmp_path / "moved/found_edited.py").read_text().endswith("# edited\n")
    assert cli("check", found["file"], "--game", "tic-tac-toe").code == 0


def test_if_nothing_helps_the_model_is_left_as_it_was(cli):
    outcome = cli(*COMMAND, "--out", "none", "--movetime", 100, "--json").json
    assert (outcome["features"], outcome["conclusion"][:14]) == (0, "Nothing helped")
    assert selfplay.load("none").features == []


def test_training_can_discover_from_zero(cli):
    command = ("train", "tic-tac-toe", "--features", "cells", "--games", 300, "--generations", 2, "--out", "run")
    model = selfplay.load(cli(*command, "--discover", "--json").json["model"])
    assert model.features == ["cells", "found"]
    assert any(weight for name, weight in model.weights.items() if name.startswith("found."))
    assert "discover is 60 there and not set here" in cli(*command).error


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("backgammon", "--base", "backgammon/textbook"), "not played on a grid"),
        (("othello", "--base", "chess/textbook"), "a model of chess, not of othello"),
        (("chess", "--base", "chess/textbook", "--rounds", 0), "rounds"),
        (("chess", "--base", "chess/textbook", "--terms", 0), "terms"),
    ],
)
def test_a_mistake_is_explained_and_leaves_no_folder(cli, tmp_path, words, message):
    assert message in cli("discover", *words, "--out", "out").error
    assert not (tmp_path / "out").exists()
