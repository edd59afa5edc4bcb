"""The joint fit of a run's matches, on simulated games with known strengths."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest

from selfplay.arena.statistics import score_of
from selfplay.reports.curves import curves_figure
from selfplay.training.curve import baseline_name, rated_jointly, rating_limit
from selfplay.training.run import Generation, RunFolder

BLANK = dict.fromkeys(("batches", "positions", "nodes", "draws", "seconds", "fit_seconds"), 0)
BLANK |= {"training_loss": None, "validation_loss": None, "match_limit": {"nodes": 2000}}


def rated(elos, matches, random, baseline="chess/textbook"):
    """`elos` starts with the baseline's, and `matches` gives some generations an opponent and a number of games."""
    generations = []
    for number in range(1, len(elos)):
        opponent, games = matches.get(number, (0, 0))
        score = random.binomial(games, score_of(elos[number] - elos[opponent])) / games if games else 0.5
        played = {"opponent": opponent, "match_games": games, "score": score}
        generations.append(Generation(number=number, games=round(400 * 1.2 ** min(number, 16)), **played, **BLANK))
    run = RunFolder(Path(), {}, "", baseline, {}, [])
    run.generations = rated_jointly(run, generations)
    return run


def test_a_few_games_a_generation_give_intervals_that_hold_the_truth():
    elos = np.array([0, *(450 - 1000 * 0.8 ** np.arange(24))])
    matches = {number: (0 if number % 4 == 1 else number - 2, 6) for number in range(1, 24, 2)} | {24: (0, 170)}
    random = np.random.default_rng(0)
    runs = [rated(elos, matches, random) for _ in range(60)]
    found, errors = np.array([[(one.elo, one.elo_error) for one in run.generations] for run in runs]).transpose(2, 0, 1)
    holds = abs(found - elos[1:]) <= errors
    assert holds.mean() > 0.9 and holds[:, -1].mean() > 0.88
    assert abs(found[:, -1].mean() - elos[-1]) < 20
    assert np.median(errors[:, -1]) < 100


def test_many_games_show_a_collapse_in_spite_of_the_smoothing():
    elos = [0, 100, 200, 250, 270, 280, 0, -20]
    run = rated(elos, dict.fromkeys(range(1, 8), (0, 2000)), np.random.default_rng(1))
    assert [one.elo for one in run.generations] == pytest.approx(elos[1:], abs=45)


def test_a_long_run_is_interpolated_between_knots():
    elos = [0, *(100 * np.log(np.arange(1, 301)) - 200)]
    run = rated(elos, dict.fromkeys(range(1, 301), (0, 100)), np.random.default_rng(2))
    assert [one.elo for one in run.generations[10:]] == pytest.approx(elos[11:], abs=50)


@pytest.mark.parametrize(("first", "origin"), [(1500, "generation 1"), (50, "hex/zero")])
def test_zero_weights_are_the_origin_only_if_they_can_be_measured(first, origin):
    elos = [0, first, first + 100, first + 150, first + 170]
    matches = {1: (0, 20), 2: (1, 50), 3: (2, 50), 4: (int(first > 1000), 200)}
    run = rated(elos, matches, np.random.default_rng(3), "hex/zero")
    assert baseline_name(run) == origin
    assert run.generations[-1].elo_error < 60
    assert run.generations[-1].elo == pytest.approx(elos[-1] - elos[int(first > 1000)], abs=60)


def test_a_run_of_the_first_release_keeps_its_points_and_its_limit():
    run = RunFolder.open(Path(__file__).parents[1] / "stored" / "run")
    assert str(rating_limit(run)) == "20 nodes a move"
    later = dataclasses.replace(run.generations[-1], number=3, match_limit={"soft_nodes": 20})
    assert rated_jointly(run, [*run.generations, later])[:2] == run.generations


@pytest.mark.parametrize("sign", [1, -1])
def test_piece_values_keep_their_sign_and_stay_in_the_picture(sign):
    values = {"pawn": 0.25 * sign, "rook": 1.25 * sign}
    generation = Generation(number=1, games=400, opponent=0, match_games=0, score=0.5, piece_values=values, **BLANK)
    axes = curves_figure([RunFolder(Path("run"), {}, "", "chess/textbook", {}, [generation])]).axes[-1]
    assert axes.get_title("left") == f"Piece values (pawn = {sign})"
    assert [line.get_ydata()[0] for line in axes.lines] == [sign, 5 * sign]
    assert axes.get_ylim()[0] < 5 * sign < axes.get_ylim()[1]
