"""A game that another package adds through an entry point."""

import shutil
import sys
from pathlib import Path

import pytest

import selfplay

CONNECT_FOUR = Path(__file__).parents[2] / "examples" / "connect_four.py"
RENDERER = """
from selfplay.drawing.renderer import Renderer

class RENDERER(Renderer):
    def diagram(self, position):
        return "drawn by the package"
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    site = tmp_path / "site"
    for folder in ("more_games", "more_games-1.0.dist-info"):
        (site / folder).mkdir(parents=True)
    shutil.copy(CONNECT_FOUR, site / "more_games")
    (site / "more_games" / "renderer.py").write_text(RENDERER)
    (site / "more_games-1.0.dist-info" / "METADATA").write_text("Name: more-games\nVersion: 1.0\n")
    entries = "[selfplay.games]\nFour = more_games.connect_four\nbroken = more_games.missing\n"
    (site / "more_games-1.0.dist-info" / "entry_points.txt").write_text(entries)
    monkeypatch.syspath_prepend(site)
    yield
    for name in [name for name in sys.modules if name.startswith("more_games")]:
        del sys.modules[name]


def test_an_installed_game_trains_and_its_model_opens_by_the_games_name(cli, installed, monkeypatch):
    for slow in ("plot", "report"):
        monkeypatch.setattr(selfplay.Run, slow, lambda self, path: None)
    assert cli("perft", "four", "--depth", 4, "--json").json["nodes"] == 7**4
    assert cli("train", "four", "--generations", 1, "--games", 20, "--out", "run", "--json").json["games"] == 20
    assert selfplay.load("run").game is selfplay.load("four/zero").game is selfplay.game("FOUR")
    assert selfplay.load("run").vector.any()
    assert not list(Path("run").glob("*.py"))
    monkeypatch.setattr("sys.stdin", None)
    assert "drawn by the package" in cli("play", "run", "--depth", 1).out


def test_a_game_that_is_unknown_or_cannot_be_imported_is_refused(cli, installed):
    assert "four" in cli("perft", "fuor", "--depth", 1).error
    assert "more_games.missing" in cli("perft", "broken", "--depth", 1).error
