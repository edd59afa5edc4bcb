"""Calibration: a model's predictions against real results, in games that were held out of every fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from selfplay.arena.records import PlayedGames
from selfplay.evaluation.evaluator import compiled_evaluate
from selfplay.evaluation.model import Model
from selfplay.native.structs import from_bytes
from selfplay.regression.rows import Samples
from selfplay.reports.figures import colour, literal, tidy
from selfplay.storage.errors import SelfplayError
from selfplay.training.run import RunFolder
from selfplay.training.targets import Sampling, samples_from
from selfplay.training.trainer import VALIDATION_SHARE

_GENERATIONS = 4
_ENOUGH_GAMES = 600
_POSITIONS_A_GAME = 10
_MOST_BINS = 10
_GAMES_A_BIN = 5


@dataclass(frozen=True)
class Calibration:
    """Positions in bins of equal size, from the least promising to the most."""

    is_logistic: bool
    games: int
    predicted: NDArray[np.float64]
    real: NDArray[np.float64]
    error: NDArray[np.float64]  # half of a 95% interval, for which a game counts once however many positions it gave


def held_out_samples(run: RunFolder, model: Model) -> Samples | None:
    """Positions with their games' outcomes, from the latest generations. None if those games are no longer stored."""
    sampling = Sampling(1.0, model.link == "logistic", _POSITIONS_A_GAME)
    parts = []
    games = 0
    for played in _held_out_games(run):
        parts.append(samples_from(model.game, played, sampling, seed=games, first_game=games))
        games += len(played)
        if games >= _ENOUGH_GAMES:
            break
    if not any(parts):
        return None
    return Samples(*(np.concatenate(columns) for columns in zip(*(vars(part).values() for part in parts))))


def _held_out_games(run: RunFolder) -> Iterator[PlayedGames]:
    for generation in reversed(run.generations[-_GENERATIONS:]):
        first = 0
        try:
            for played in run.batches_of(generation.number):
                is_held_out = (first + np.arange(len(played))) % VALIDATION_SHARE == 1
                first += len(played)
                if is_held_out.any():
                    yield _only(played, is_held_out)
        except SelfplayError:  # A folder may have been copied without its games.
            continue


def _only(played: PlayedGames, chosen: NDArray[np.bool_]) -> PlayedGames:
    plies = np.repeat(chosen, played.lengths)
    columns = {name: column for name, column in vars(played).items() if name != "faults"}
    return PlayedGames(
        **{name: column[plies if name in ("choices", "values") else chosen] for name, column in columns.items()}
    )


def calibrate(model: Model, samples: Samples) -> Calibration:
    evaluate = compiled_evaluate()
    evaluator = model.new_evaluator()
    is_logistic = model.link == "logistic"
    scores = (
        evaluate(evaluator, from_bytes(model.game.state, state), turn, viewer)
        for state, turn, viewer in zip(samples.states, samples.turns.tolist(), samples.viewers.tolist())
    )
    predicted = np.array([model.expected(score) for score in scores])
    real = (1 + samples.targets) / 2 if is_logistic else samples.targets
    games = len(np.unique(samples.games))
    bins = np.array_split(np.argsort(predicted, kind="stable"), min(games // _GAMES_A_BIN + 1, _MOST_BINS))
    return Calibration(
        is_logistic,
        games,
        predicted=np.array([predicted[one].mean() for one in bins]),
        real=np.array([real[one].mean() for one in bins]),
        error=np.array([1.96 * real[one].std() / np.sqrt(len(np.unique(samples.games[one]))) for one in bins]),
    )


def draw_calibration(axes: Axes, calibrations: Sequence[tuple[str, Calibration | None]]) -> None:
    """Runs whose link differs from the first one's are left out, as their results are in other units."""
    found = [(index, label, one) for index, (label, one) in enumerate(calibrations) if one]
    is_logistic = found[0][2].is_logistic
    for index, label, one in found:
        if one.is_logistic == is_logistic:
            style = {"marker": "o", "markersize": 4, "elinewidth": 1, "color": colour(index)}
            axes.errorbar(one.predicted, one.real, one.error, label=literal(label), **style)  # type: ignore[arg-type]
    ends = [*axes.get_xlim(), *axes.get_ylim()]
    low, high = (0.0, 1.0) if is_logistic else (min(ends), max(ends))
    axes.plot([low, high], [low, high], "--", color="#999999", linewidth=1, zorder=0)
    axes.set(xlim=(low, high), ylim=(low, high), ylabel="real")
    if is_logistic:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    tidy(axes, f"Real against predicted {'score' if is_logistic else 'points'} (95%)", "predicted")
    if len(calibrations) > 1:
        axes.legend(frameon=False, fontsize=8)
