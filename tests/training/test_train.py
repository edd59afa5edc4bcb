import pytest
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.tree import DecisionTreeRegressor
from small_runs import without_plots  # noqa: F401 (a fixture)

import selfplay
from selfplay.training import trainer as training
from selfplay.training.curve import rating_limit
from selfplay.training.run import RunFolder

SMALL = {"generations": 2, "games": 50}


def first_batch(run, generation):
    return RunFolder.open(run.path).read_batch(generation, 0).choices.tolist()


def test_the_seed_alone_decides_the_games_and_the_weights(tmp_path):
    one, again, other = (
        selfplay.train("chess", out=tmp_path / f"{seed}-{workers}", seed=seed, workers=workers, **SMALL)
        for seed, workers in [(1, 1), (1, 3), (2, 1)]
    )
    assert one.model.weights == again.model.weights != other.model.weights
    assert first_batch(one, 1) == first_batch(again, 1) != first_batch(other, 1)
    assert first_batch(one, 1) != first_batch(one, 2)
    assert not one.model_of(0).vector.any()


def test_material_alone_finds_the_order_of_the_pieces(tmp_path):
    run = selfplay.train("chess", features="material", generations=5, games=300, out=tmp_path / "run")
    pawn, knight, bishop, rook, queen = run.curve[-1].piece_values.values()
    assert 0 < pawn < min(knight, bishop) <= max(knight, bishop) < rook < queen


@pytest.mark.parametrize(
    "settings",
    [
        {"target": "outcome"},
        {"target": "rootstrap"},
        {"target": "treestrap"},
        {"estimator": LogisticRegression(tol=1e-6)},
        {"estimator": Ridge()},
        {"estimator": Lasso(alpha=1e-3)},
    ],
    ids=str,
)
def test_every_target_and_estimator_learns(tmp_path, settings):
    run = selfplay.train("tic-tac-toe", generations=3, games=400, out=tmp_path / "run", **settings)
    assert selfplay.match(run.model, "tic-tac-toe/zero", games=600, depth=2).elo_low > 0


def test_validation_is_split_by_game(tmp_path, monkeypatch):
    seen, measure = [], training.mean_loss
    monkeypatch.setattr(training, "mean_loss", lambda model, design: seen.append(design) or measure(model, design))
    selfplay.train("tic-tac-toe", generations=1, games=200, out=tmp_path / "run")
    trained_on, held_out = (set(design.games.tolist()) for design in seen)
    assert (len(trained_on), len(held_out), trained_on & held_out) == (190, 10, set())


def test_init_keeps_frozen_weights_and_starts_new_groups_at_zero(tmp_path):
    run = selfplay.train(
        "chess", init="chess/textbook", features="squares", freeze="material.pawn", out=tmp_path / "run", **SMALL
    )
    start, end = run.model_of(0).weights, run.model.weights
    assert (start["material.queen@endgame"], start["squares.knight[f3]@middlegame"]) == (9, 0)
    assert end["material.pawn@middlegame"] == end["material.pawn@endgame"] == 1
    assert end["material.queen@endgame"] != 9
    assert end["squares.knight[f3]@middlegame"] != 0


def test_the_curve_is_rated_as_a_default_match_is(tmp_path):
    run = selfplay.train("tic-tac-toe", generations=3, games=400, out=tmp_path / "run")
    first, _, last = run.curve
    assert first.opponent == last.opponent == 0
    assert 0 < first.match_games < last.match_games
    fresh = selfplay.match(run.model, "tic-tac-toe/textbook")
    assert str(rating_limit(RunFolder.open(run.path))) == fresh.limit
    assert abs(last.elo - fresh.elo) < last.elo_error < 100


def test_training_never_overwrites_another_run_or_other_files(tmp_path):
    run = selfplay.train("tic-tac-toe", out=tmp_path / "run", seed=1, **SMALL)
    before = (run.path / "model.json").read_bytes()
    with pytest.raises(selfplay.SelfplayError, match="seed is 1 there and 2 here"):
        selfplay.train("tic-tac-toe", out=run.path, seed=2, **SMALL)
    assert (run.path / "model.json").read_bytes() == before
    with pytest.raises(selfplay.SelfplayError, match="not a run"):
        selfplay.train("tic-tac-toe", out=tmp_path, **SMALL)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": "luck"}, "unknown tic-tac-toe feature group"),
        ({"target": "hope"}, "unknown target"),
        ({"minutes": float("nan")}, "minutes must be"),
        ({"games": -1}, "games must be"),
        ({"lambda_": 2}, "lambda must be"),
        ({"workers": 0}, "workers must be"),
        ({"freeze": "nothing"}, "cannot freeze"),
        ({"init": "chess/textbook"}, "not of tic-tac-toe"),
    ],
)
def test_a_mistake_is_refused_and_leaves_no_folder(tmp_path, settings, message):
    with pytest.raises(selfplay.SelfplayError, match=message):
        selfplay.train("tic-tac-toe", out=tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


def test_an_estimator_must_be_linear(tmp_path):
    with pytest.raises(selfplay.SelfplayError, match="must be linear"):
        selfplay.train("tic-tac-toe", estimator=DecisionTreeRegressor(), out=tmp_path / "run", **SMALL)
