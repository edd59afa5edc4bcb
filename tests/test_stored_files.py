"""Files that version 0.1.0 wrote must open in every later one. Never make them again: add new ones beside them.

selfplay train chess --features material --generations 2 --games 6 --seed 1            (run/)
selfplay train chess --features material,squares --generations 2 --games 60 --seed 1   (chess.json)
selfplay train othello --features patterns --generations 1 --games 4 --seed 1          (othello.json, with its tables)

learned/ holds that release's chess/learned and go/learned.
Each run in runs/ has its command in its run.json. The books and the game file that they name lie beside them.
"""

import hashlib
import itertools
import shutil
from pathlib import Path

import pytest

import selfplay
from selfplay.training.run import RunFolder

STORED = Path(__file__).parent / "stored"
# A hash of each run's starting positions and moves, as text, as the release itself replayed them.
RUNS = {
    "backgammon": "ab069f9b578ad8a1",
    "checkers": "5664feb04da04d6e",
    "chess-book": "9200c5fb33a5fe89",
    "chess-pgn-book": "b15bbb78e6ed7c40",
    "connect-four": "46ac2f551788464f",
    "go": "97f0cf8e7dde07c5",
    "oh-hell": "88b9392575a9e7d8",
    "oh-hell-open": "cf9f1d9fad55ea70",
    "othello": "d2480987acacb121",
    "tic-tac-toe": "c4cff835e0977efe",
}


@pytest.mark.parametrize(
    ("name", "start", "moves", "weights", "value"),
    [
        ("chess.json", "r1bq1rk1/pp3ppp/2n5/3p4/8/2P2N2/P4PPP/R2QKB1R w KQ - 0 11", "", 778, 0.188),
        ("othello.json", None, "f5 d6 c3 d3 c4 f4", 2392, 0.0072),
        ("learned/chess.json", "r1bq1rk1/pp3ppp/2n5/3p4/8/2P2N2/P4PPP/R2QKB1R w KQ - 0 11", "", 3753, -0.9005666667),
        ("learned/go.json", None, "e5 c3 d3 c4 d4 c5 g7", 7534, 0.2235191667),
    ],
    ids=["json", "tables", "chess/learned", "go/learned"],
)
def test_a_stored_model_opens_whole_and_means_what_it_did(name, start, moves, weights, value):
    model = selfplay.load(STORED / name)
    assert model.vector.astype(bool).sum() == weights
    assert model.evaluate(model.game.position(start).play_all(moves.split())) == pytest.approx(value)


def test_a_stored_run_opens_whole():
    """A move is stored as its place in the list of legal ones, so this also pins the order of that list."""
    run, folder = selfplay.Run(STORED / "run"), RunFolder.open(STORED / "run")
    assert (run.generations, run.games) == (2, 12)
    assert run.model.weights == run.model_of(2).weights != run.model_of(1).weights != run.model_of(0).weights
    for batch in (*folder.batches_of(1), *folder.batches_of(2)):
        ends = [batch.last_position(folder.game, index) for index in range(6)]
        assert [list(end.result) for end in ends] == batch.payoffs.tolist()


def test_a_stored_run_can_be_extended(cli, tmp_path):
    shutil.copytree(STORED / "run", tmp_path / "run")
    command = RunFolder.open("run").command.split()[1:]
    outcome = cli(*command, "--generations", 3, "--out", "run", "--json")
    assert outcome.json["games"] == 18
    assert "Warning" not in outcome.err
    assert selfplay.Run("run").curve[:2] == selfplay.Run(STORED / "run").curve


@pytest.fixture
def stored_runs(cli, tmp_path):
    shutil.copytree(STORED / "runs", tmp_path, dirs_exist_ok=True)
    selfplay.game("connect_four.py")


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_of_each_game_replays_move_for_move(name, stored_runs):
    folder, texts = RunFolder.open(name), []
    for batch in (*folder.batches_of(1), *folder.batches_of(2)):
        for index in range(len(batch)):
            line = batch.last_position(folder.game, index).history()
            texts += [str(line[0]), *(before.move_text(after.last_move) for before, after in itertools.pairwise(line))]
    assert hashlib.sha256(" ".join(texts).encode()).hexdigest()[:16] == RUNS[name]


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_of_each_game_resumes(name, stored_runs, cli, monkeypatch):
    for slow in ("plot", "report"):
        monkeypatch.setattr(selfplay.Run, slow, lambda self, path: None)
    before = selfplay.Run(name).model.weights
    outcome = cli(*RunFolder.open(name).command.split()[1:], "--generations", 3, "--out", name, "--json")
    assert outcome.json["games"] == 18
    assert "Warning" not in outcome.err
    assert selfplay.Run(name).model_of(2).weights == before
