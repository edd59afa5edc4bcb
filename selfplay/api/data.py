"""Learning from files of games or labelled positions, or from the games of a run."""

import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.api.runs import Run
from selfplay.evaluation.model import Model
from selfplay.regression.design import Design
from selfplay.regression.fitting import Fitter, mean_loss
from selfplay.rules.contract import Game
from selfplay.rules.loader import load_game
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.limits import real_number
from selfplay.training.refit import StoredGames
from selfplay.training.starting import starting_model
from selfplay.training.user_data import Counts, read_rows
from selfplay.workers.pool import Workers

_log = logging.getLogger("selfplay")
_TOLERANCE = 0.01  # standard errors from the optimum

Files = PathText | Run | Iterable[PathText | Run]


@dataclass(frozen=True, repr=False)
class Fit:
    """A model fitted to files, and what was in them."""

    model: Model
    counts: Counts
    loss: float  # the mean over the positions used: cross-entropy, or half the squared error

    def __repr__(self) -> str:
        return f"{self.counts}\nFitted {len(self.model.vector):,} weights, with a loss of {self.loss:.5f}."


@dataclass(frozen=True)
class Dataset:
    """A regression problem: the mover's expected score is `expit(matrix @ weights / scale)`."""

    matrix: Any  # a SciPy CSR array with a row for each quiet position, as its mover sees it
    targets: NDArray[np.float64]  # the mover's result: from 0 to 1 or, from a run that learns points, in points
    games: NDArray[np.int64]  # equal for the rows of one game, to split by
    names: list[str]  # of the columns, as in `Model.weights`


def fit(
    game: Game | PathText,
    files: Files,
    *,
    features: str | Iterable[PathText] | None = None,
    init: Model | PathText | None = None,
    freeze: str | Iterable[str] = (),
    penalty: float | None = None,
    smoothing: float | None = None,
    lambda_: float | None = None,
    window: int | None = None,
    strict: bool = False,
    workers: int | None = None,
    progress: Callable[[Counts], None] | None = None,
) -> Fit:
    """Learns from PGN or labelled positions, plain or compressed, or from runs. The result has the `model`.

    A bad game or line is counted and skipped or, if `strict`, raises. With `init`, the penalty pulls towards that
    model's weights, and `features` join its groups at zero. `lambda_` and `window` are for runs.
    """
    played = load_game(game)
    paths = _paths(files)
    threads = Workers.local(workers).count
    sources = _sources(played, paths, lambda_, window)
    start = _start(played, sources, features, init)
    if smoothing is None:  # It moves weights that the data never saw, which suits only a game's own recipe.
        smoothing = played.recipe.smoothing if _are_runs(sources) else 0.0
    fitter = Fitter(
        prior=start,
        penalty=real_number("the penalty", played.recipe.penalty if penalty is None else penalty, 0, 1e12),
        smoothing=real_number("smoothing", smoothing, 0, 1e12),
        freeze=tuple(filter(None, freeze.split(","))) if isinstance(freeze, str) else tuple(freeze),
        tol=_TOLERANCE,
        whiten=True,
    )
    chunks, counts = read_rows(start, sources, strict, progress or (lambda _: None))
    _warn(counts)
    design = Design.of(start.layout, chunks, threads)
    fitted = fitter.fit(design)
    about = {"description": f"Fitted to {', '.join(Path(path).name for path in paths)}", "positions": counts.used}
    model = Model(fitted.layout, fitted.vector, fitted.link, fitted.scale, about=about)
    return Fit(model, counts, mean_loss(model, design) or 0.0)


def dataset(
    game: Game | PathText, files: Files, *, features: str | Iterable[PathText] | None = None, strict: bool = False
) -> Dataset:
    """The sparse design matrix and the targets that `fit` would learn from."""
    played = load_game(game)
    sources = _sources(played, _paths(files), None, None)
    start = _start(played, sources, features, None)
    chunks, counts = read_rows(start, sources, strict, lambda _: None)
    _warn(counts)
    design = Design.of(start.layout, chunks)
    targets = design.targets.astype(np.float64)
    targets = (1 + targets) / 2 if start.link == "logistic" else targets
    return Dataset(design.matrix(), targets, design.games, start.layout.column_names())


def _sources(
    game: Game, paths: list[PathText], lambda_: float | None, window: int | None
) -> list[PathText | StoredGames]:
    if (lambda_, window) != (None, None) and not any(Path(path).is_dir() for path in paths):
        raise SelfplayError("lambda and the window apply only to a run's folder")
    return [StoredGames(path, game, lambda_, window) if Path(path).is_dir() else path for path in paths]


def _are_runs(sources: list[PathText | StoredGames]) -> bool:
    return all(isinstance(source, StoredGames) for source in sources)


def _start(
    game: Game,
    sources: list[PathText | StoredGames],
    features: str | Iterable[PathText] | None,
    init: Model | PathText | None,
) -> Model:
    """A run's own groups and link are the default for it. Files give only wins and losses, so they are logistic."""
    first = sources[0]
    if isinstance(first, StoredGames) and features is None and init is None:
        start = Model(first.model.layout, link=first.model.link)
    else:
        start = starting_model(game, game.recipe, features, init)
    if _are_runs(sources) or start.link == "logistic":
        return start
    if init is not None:
        raise SelfplayError(f"files give wins and losses, so they cannot continue {start.name}, which predicts points")
    return Model(start.layout)


def _paths(files: Files) -> list[PathText]:
    """A mistyped name should not wait until the files before it have been read."""
    given = [files] if isinstance(files, str | os.PathLike | Run) else files
    paths = [one.path if isinstance(one, Run) else one for one in given]
    if not paths:
        raise SelfplayError("there is no file to learn from")
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (unlike Path's, it never raises on a strange name)
            raise SelfplayError("cannot read it: there is no such file", path)
    return paths


def _warn(counts: Counts) -> None:
    skipped = counts.notices.skipped
    if skipped.count:
        _log.warning("%s", "\n  ".join([f"skipped {skipped.count:,} of the games or lines:", *skipped.lines()]))
    for line in counts.notices.mended.lines():
        _log.warning("%s", line)
