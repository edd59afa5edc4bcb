import numpy as np
import pytest
from playing import random_model
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score

import selfplay
from selfplay.arena.batches import Batch, Pairing, play_batch
from selfplay.arena.openings import Book
from selfplay.arena.players import Player
from selfplay.evaluation.evaluator import new_recorder
from selfplay.native.stopping import new_stop
from selfplay.regression.design import Design
from selfplay.regression.fitting import Fitter, choose_estimator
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


@pytest.mark.parametrize("estimator", [None, "logistic"])
def test_planted_weights_are_recovered_from_chess_positions(estimator):
    planted = random_model("chess", features="material")
    game, layout = planted.game, planted.layout
    samples = samples_from(game, played_games(game, 100, Player("random", Limit())), Sampling(1, True, 40), seed=0)
    recorder = new_recorder(layout)
    samples.targets[:] = np.tanh(Design.of(layout, pack_rows(recorder, samples)).matrix() @ planted.vector / 2)
    fitter = Fitter(prior=selfplay.Model(layout), penalty=1e-3, estimator=choose_estimator(estimator, 1e-3))
    assert fitter.fit(Design.of(layout, pack_rows(recorder, samples))).vector == pytest.approx(planted.vector, abs=2e-3)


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
