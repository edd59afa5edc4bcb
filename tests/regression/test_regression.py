import numpy as np
import pytest
from playing import random_model
from scipy import sparse, special
from sklearn import linear_model, svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import selfplay
from selfplay.arena.batches import Batch, Pairing, play_batch
from selfplay.arena.openings import Book
from selfplay.arena.players import Player
from selfplay.evaluation.evaluator import new_recorder
from selfplay.native.stopping import new_stop
from selfplay.regression.design import Design
from selfplay.regression.fitting import Fitter
from selfplay.regression.other_estimators import choose_estimator
from selfplay.regression.rows import pack_rows
from selfplay.search.limit import Limit
from selfplay.training.targets import Sampling, samples_from


def problem(rows=3000, columns=30):
    random = np.random.default_rng(0)
    matrix = sparse.random_array((rows, columns), density=0.2, rng=random, format="csr")
    matrix.data = np.round(8 * matrix.data - 4) / 2  # whole numbers and halves, which are packed differently
    return matrix, special.expit(matrix @ random.normal(size=columns)), random


def played_games(game, count, player):
    book = Book.read(game, None)
    pairings = tuple(Pairing(book.opening(index, 2, 0), (0, 0), index) for index in range(count))
    return play_batch(Batch(game, (player,), pairings), new_stop())


def test_it_reaches_the_optimum_of_scikit_learns_logistic_regression():
    matrix, chances, random = problem()
    labels = random.random(len(chances)) < chances
    theirs = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-10, max_iter=1000).fit(matrix, labels)
    ours = selfplay.Regression(penalty=2).fit(matrix, labels)
    assert ours.coef_ == pytest.approx(theirs.coef_[0], abs=1e-3)
    assert ours.predict(matrix) == pytest.approx(theirs.predict_proba(matrix)[:, 1], abs=1e-3)


def test_whitening_reaches_the_same_optimum_in_fewer_steps():
    matrix, chances, random = problem(rows=60_000, columns=20)
    matrix = sparse.hstack([matrix, matrix @ random.integers(-3, 4, (20, 10))], format="csr")  # sums of the others
    labels = random.random(len(chances)) < chances
    theirs = LogisticRegression(C=0.5, fit_intercept=False, solver="newton-cholesky", tol=1e-12).fit(matrix, labels)
    plain, whitened = (selfplay.Regression(2, tol=1e-5).fit(matrix, labels, whiten=on) for on in (False, True))
    assert whitened.coef_ == pytest.approx(theirs.coef_[0], abs=1e-3)
    assert whitened.n_iter_ < plain.n_iter_ / 2


def test_the_identity_link_is_ridge_regression():
    matrix, targets, _ = problem()
    theirs = Ridge(alpha=5, fit_intercept=False).fit(matrix.toarray(), targets)
    assert selfplay.Regression(5, "identity").fit(matrix, targets).coef_ == pytest.approx(theirs.coef_, abs=1e-4)


def test_it_works_in_scikit_learns_own_tools():
    matrix, targets, _ = problem()
    assert cross_val_score(selfplay.Regression(penalty=0.01), matrix, targets, cv=3).min() > 0.99


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_scikit_learns_checks_wherever_the_targets_suit_its_link():
    check_estimator(selfplay.Regression(link="identity"))
    failures = [one["exception"] for one in check_estimator(selfplay.Regression(), on_fail=None) if one["exception"]]
    causes = [f"{error} {error.__cause__} {error.__context__}" for error in failures if "Skip" not in repr(error)]
    assert [cause for cause in causes if "targets must be from 0 to 1" not in cause] == []


def test_sample_weights_and_probabilities_are_logistic_regressions():
    matrix, chances, random = problem()
    labels = random.random(len(chances)) < chances
    weights = random.integers(0, 4, len(labels)) * 0.7
    theirs = LogisticRegression(fit_intercept=False, tol=1e-10, max_iter=1000).fit(matrix, labels, weights)
    ours = selfplay.Regression().fit(matrix, labels, sample_weight=weights)
    assert ours.predict_proba(matrix) == pytest.approx(theirs.predict_proba(matrix), abs=1e-3)


def test_smoothing_reaches_the_solution_of_the_normal_equations():
    matrix, targets, _ = problem()
    steps = np.diff(np.eye(30), axis=0)
    exact = np.linalg.solve(matrix.T @ matrix + np.eye(30) + 500 * steps.T @ steps, matrix.T @ targets)
    ours = selfplay.Regression(link="identity", smoothing=500, differences=steps).fit(matrix, targets)
    assert ours.coef_ == pytest.approx(exact, abs=1e-4)


def test_a_fit_that_stops_short_says_so():
    with pytest.warns(ConvergenceWarning, match="did not converge in 2 steps"):
        selfplay.Regression(max_iter=2).fit(*problem()[:2])


@pytest.mark.parametrize(
    "settings",
    [{"penalty": bad} for bad in (-1, np.nan, np.inf, "much", None, [1, 2], [-1] * 30)]
    + [{"smoothing": -1}, {"smoothing": 1}, {"tol": -1}, {"max_iter": 0}, {"link": "log"}],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(selfplay.SelfplayError, match=next(iter(settings))):
        selfplay.Regression(**settings).fit(*problem(rows=20)[:2])


@pytest.mark.parametrize(
    "estimator",
    [
        *[linear_model.BayesianRidge(), linear_model.Lars(), linear_model.PoissonRegressor(), svm.LinearSVC()],
        *[linear_model.TweedieRegressor(power=0, link="log"), linear_model.SGDClassifier(loss="modified_huber")],
        selfplay.Regression(penalty=-1),
    ],
)
def test_an_estimator_that_we_cannot_use_is_refused_before_any_work(tmp_path, estimator):
    with pytest.raises(selfplay.SelfplayError, match=r"cannot use|penalty"):
        selfplay.train("tic-tac-toe", estimator=estimator, generations=1, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "estimator", [linear_model.SGDClassifier(loss="log_loss"), linear_model.ElasticNet(), svm.LinearSVR()]
)
def test_other_linear_estimators_are_taken(estimator):
    assert not choose_estimator(estimator, 1).fit_intercept


@pytest.mark.parametrize("estimator", [None, "logistic"])
def test_planted_weights_are_recovered_from_chess_positions(estimator):
    planted = random_model("chess", features="material")
    game, layout = planted.game, planted.layout
    samples = samples_from(game, played_games(game, 100, Player("random", Limit())), Sampling(1, True, 40), seed=0)
    recorder = new_recorder(layout)
    samples.targets[:] = np.tanh(Design.of(layout, pack_rows(recorder, samples)).matrix() @ planted.vector / 2)
    fitter = Fitter(prior=selfplay.Model(layout), penalty=1e-3, estimator=choose_estimator(estimator, 1e-3))
    assert fitter.fit(Design.of(layout, pack_rows(recorder, samples))).vector == pytest.approx(planted.vector, abs=2e-3)


def test_a_groups_own_penalty_holds_that_group_alone():
    planted = random_model("chess", features="material,squares")
    game, layout = planted.game, planted.layout
    samples = samples_from(game, played_games(game, 100, Player("random", Limit())), Sampling(1, True, 40), seed=0)
    design = Design.of(layout, pack_rows(new_recorder(layout), samples))
    fitted = Fitter(prior=selfplay.Model(layout), penalty=1, group_penalties={"squares": 1e9}).fit(design)
    moved = {name.split(".")[0] for name, weight in fitted.weights.items() if np.abs(weight).max() > 1e-3}
    assert moved == {"material"}


@pytest.mark.parametrize("lambda_", [0, 0.7, 1])
def test_targets_are_lambda_returns_for_the_side_to_move(lambda_):
    model = selfplay.load("tic-tac-toe/textbook")
    played = played_games(model.game, 20, Player("self", Limit(depth=1), model))
    expected = []
    for index in range(len(played)):
        carried, returns = played.payoffs[index, 0], []
        for ply, value in reversed(list(enumerate(played.values[played.plies_of(index), 0].tolist()))[2:]):
            carried = lambda_ * carried + (1 - lambda_) * value
            returns.append(-carried if ply % 2 else carried)
        expected += reversed(returns)
    samples = samples_from(model.game, played, Sampling(lambda_, True, 9), seed=0)
    assert samples.targets == pytest.approx(expected, abs=1e-6)
    assert played.payoffs.any()
