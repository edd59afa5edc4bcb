import json
import pickle
from pathlib import Path

import chess
import numpy as np
import pytest
from playing import random_model, random_positions

import selfplay
from selfplay.evaluation.evaluator import new_recorder
from selfplay.native.structs import bytes_of
from selfplay.regression.design import Design
from selfplay.regression.rows import Samples, pack_rows
from selfplay.rules.loader import built_in_games

GAME_FILES = [Path(__file__).parents[2] / "examples" / name for name in ("connect_four.py", "pig.py", "battleships.py")]
CHESS = selfplay.game("chess")
BY_HAND = {
    "format": "selfplay-model",
    "version": 1,
    "game": "chess",
    "features": ["material", "squares"],
    "weights": {"material.pawn": 100, "squares.knight[f3]": [24, 48]},
}


def write(tmp_path, text=None, **changes):
    path = tmp_path / "model.json"
    path.write_text(text or json.dumps(BY_HAND | changes, indent=1))
    return path


def design_of(model, positions):
    turns = np.array([position.facts.turn for position in positions], np.int32)
    states = np.array([bytes_of(position.state) for position in positions])
    samples = Samples(states, turns, turns, np.zeros(len(turns), np.float32), np.arange(len(turns)))
    return Design.of(model.layout, pack_rows(new_recorder(model.layout), samples))


@pytest.mark.parametrize("game", [*built_in_games(), *map(str, GAME_FILES)], ids=lambda game: Path(game).stem)
def test_search_regression_and_explanation_see_the_same_eval(game):
    model, positions = random_model(game), random_positions(game, 60, seed=1, most_plies=250)
    evals = [model.evaluate(position) for position in positions]
    assert [sum(model.explain(position).values()) for position in positions] == pytest.approx(evals, abs=1e-9)
    assert design_of(model, positions).matrix() @ model.vector == pytest.approx(evals, abs=1e-5)
    assert np.std(evals) > 0.01


def test_swapping_colours_keeps_eval():
    model = random_model("chess")
    for position in random_positions("chess", 60, seed=2, most_plies=250):
        mirrored = CHESS.position(chess.Board(str(position)).mirror().fen())
        assert model.evaluate(mirrored) == pytest.approx(model.evaluate(position), abs=1e-12)


def test_the_textbook_counts_material():
    model = selfplay.load("chess/textbook")
    values = dict(zip(chess.PIECE_TYPES, (1, 3, 3, 5, 9, 0)))
    for position in random_positions("chess", 20, seed=3):
        board = chess.Board(str(position))
        expected = sum(values[p.piece_type] * (1 if p.color == board.turn else -1) for p in board.piece_map().values())
        assert model.evaluate(position) == expected


def test_features_count_what_their_names_say():
    model = random_model("chess", features="pawns,activity")
    ones = selfplay.Model(model.layout, np.ones(len(model.vector)))
    found = ones.explain(CHESS.position("4k3/7p/8/1P6/8/2P5/2P5/2B1KB1R w - - 0 1"))
    assert found["pawns.passed[5]"] == found["pawns.doubled"] == found["activity.bishop_pair"] == 1
    assert found["pawns.isolated[open]"] == -1
    assert found["activity.rook_file[half open]"] == found["activity.rook_moves[8]"] == 1


def test_a_model_written_by_hand(tmp_path):
    position = CHESS.position("4k3/8/8/8/8/5N2/4P3/4K3 w - - 0 1")  # 23/24 of the way to the endgame
    assert selfplay.load(write(tmp_path)).explain(position) == {"material.pawn": 100, "squares.knight[f3]": 47}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_model_as_an_editor_saves_it(tmp_path, encoding):
    text = json.dumps(BY_HAND | {"about": {"by": "Blåbær"}}, indent=1, ensure_ascii=False).replace("f3", "F3")
    (tmp_path / "saved.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    saved = selfplay.load(tmp_path / "saved.json")
    assert (saved.weights, saved.about) == (selfplay.load(write(tmp_path)).weights, {"by": "Blåbær"})


def test_saving_and_pickling_lose_nothing(tmp_path):
    model = random_model("chess")
    model.save(tmp_path / "model.json")
    assert selfplay.load(tmp_path / "model.json").weights == model.weights == pickle.loads(pickle.dumps(model)).weights


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"weights": {"material.pawn": float("nan")}}, "line 10: the weight of 'material.pawn' must be a number"),
        ({"weights": {"material.pawn": "1"}}, "must be a number"),
        ({"weights": {"material.prawn": 1}}, "unknown term 'material.prawn'"),
        ({"weights": {"squares.knight[j9]": 1}}, "no entry 'j9'"),
        ({"weights": {"squares.knight": 1}}, r"written like 'squares.knight\[a1\]'"),
        ({"weights": {"material.pawn": [1, 2, 3]}}, "one for each of middlegame, endgame"),
        ({"version": 3}, "line 3: the model has format version 3"),
        ({"game": "chequers"}, "unknown game 'chequers'"),
        ({"features": ["luck"]}, "unknown chess feature group 'luck'"),
        ({"scale": 0}, "the scale must be"),
        ({"wieghts": {}}, "unknown key 'wieghts'"),
        ({"text": '{"format": "selfplay-model",\n "vers'}, "line 2: not valid JSON"),
        ({"text": "[1]"}, "not a model"),
    ],
)
def test_a_damaged_model_is_refused_with_its_file_and_cause(tmp_path, changes, message):
    with pytest.raises(selfplay.SelfplayError, match=f"model.json.*{message}"):
        selfplay.load(write(tmp_path, **changes))


def test_loading_runs_no_file_that_the_user_did_not_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "unnamed.py").write_text("open('ran', 'w').close()")
    for feature in ("unnamed.py", {"file": "unnamed.py", "sha256": "0" * 64}):
        with pytest.raises(selfplay.SelfplayError, match=r"unnamed\.py"):
            selfplay.load(write(tmp_path, features=[feature]))
    assert not (tmp_path / "ran").exists()


def test_a_model_refuses_another_games_position():
    with pytest.raises(selfplay.SelfplayError, match="model of chess, not of tic-tac-toe"):
        selfplay.Engine("chess/textbook").search(selfplay.game("tic-tac-toe").position(), depth=1)
