"""Learning from files of games or labelled positions, or from the games of a run."""

import dataclasses
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from selfplay.api.runs import Run
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.regression.dataset import Dataset
from selfplay.regression.design import Design
from selfplay.regression.fitting import Fitter, loss_name, mean_loss, row_losses
from selfplay.regression.other_estimators import choose_estimator, link_for
from selfplay.regression.rows import Rows
from selfplay.regression.validation import held_out_stretches
from selfplay.rules.contract import Game
from selfplay.rules.loader import load_game
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.limits import MAX_PENALTY, real_number
from selfplay.storage.progress import Callback, reporter
from selfplay.training.refit import StoredGames
from selfplay.training.starting import starting_model, with_credible_scale
from selfplay.training.user_data import Counts, DataReader
from selfplay.workers.pool import Workers

__all__ = ["Dataset", "Fit", "dataset", "fit"]

_TOLERANCE = 0.01  # standard errors from the optimum
_ONE_HELD_OUT_IN = 10
_SHARE_FOR_READING = 0.6  # of the progress

Files = PathText | Run | Iterable[PathText | Run]


@dataclass(frozen=True, repr=False)
class Fit:
    """A model fitted to files, and what was in them. A loss is the mean cross-entropy, or half squared error."""

    model: Model
    counts: Counts
    loss: float  # on the positions that it was fitted to
    validation_loss: float | None = None  # on a tenth of the games, of a fit to the rest; None for a single game

    def __repr__(self) -> str:
        unit = loss_name(self.model.link)
        held_out = "none, as there is only one game" if self.validation_loss is None else f"{self.validation_loss:.5f}"
        return (
            f"{self.counts}\nFitted {len(self.model.vector):,} weights. Loss a position ({unit}; lower is better):\n"
            f"  held-out  {held_out}\n  training  {self.loss:.5f}"
        )


def fit(
    game: Game | PathText,
    files: Files,
    *,
    features: str | Iterable[PathText] | None = None,
    init: Model | PathText | None = None,
    freeze: str | Iterable[str] = (),
    penalty: float | None = None,
    smoothing: float | None = None,
    estimator: Any = None,
    results: str = "white",
    lambda_: float | None = None,
    window: int | None = None,
    strict: bool = False,
    workers: int | None = None,
    progress: Callback | None = None,
) -> Fit:
    """Learns from PGN or labelled positions, plain or compressed, or from runs. The result has the `model`.

    A bad game or line is counted and skipped or, if `strict`, raises. With `init`, the penalty pulls towards that
    model's weights, and `features` join its groups at zero. `estimator` is a linear one from scikit-learn. `results`
    says whether a labelled position has the first player's result ("white") or the mover's ("mover"). `lambda_` and
    `window` are for runs.
    """
    played = load_game(game)
    paths = paths_of(files)
    threads = Workers.local(workers).count
    report = reporter(progress, detailed=True)
    sources = sources_of(played, paths, lambda_, window)
    start = _start(played, sources, features, init)
    strength = real_number(
        "the penalty", default_penalty(played, sources) if penalty is None else penalty, 0, MAX_PENALTY
    )
    chosen = choose_estimator(estimator, strength)
    if chosen is not None:
        _refuse_unused(init=init, smoothing=smoothing or None, penalty=None if isinstance(estimator, str) else penalty)
        start = Model(start.layout, link=link_for(chosen, start.link))
    fitter = Fitter(
        prior=start,
        penalty=strength,
        smoothing=real_number("smoothing", played.recipe.smoothing if smoothing is None else smoothing, 0, MAX_PENALTY),
        freeze=tuple(filter(None, freeze.split(","))) if isinstance(freeze, str) else tuple(freeze),
        estimator=chosen,
        tol=_TOLERANCE,
        whiten=True,
        keeps_unseen=not are_runs(sources),
    )
    reader = DataReader(start, strict, results)
    counts = reader.counts
    chunks: list[Rows] = []
    for done, source in enumerate(sources):
        for _, rows in reader.batches(source):
            chunks += rows
            report(_SHARE_FOR_READING * done / len(sources), f"read {counts.used:,} quiet positions", counts)
    reader.finish()
    design = Design.of(start.layout, chunks, threads)
    report(_SHARE_FOR_READING, f"fitting {counts.used:,} positions", counts)
    rough, validation_loss = _validate(fitter, design)
    fitted = dataclasses.replace(fitter, must_converge=True).fit(design, rough)
    report(1, f"fitted {counts.used:,} positions", counts)
    about = {"description": f"Fitted to {', '.join(Path(path).name for path in paths)}", "positions": counts.used}
    model = Model(fitted.layout, fitted.vector, fitted.link, fitted.scale, about=about, search=fitted.search)
    return Fit(model, counts, mean_loss(model, design) or 0.0, validation_loss)


def _refuse_unused(**settings: object) -> None:
    for name, value in settings.items():
        if value is not None:
            raise SelfplayError(f"{name} is for the default estimator; another one has its own settings")


def _validate(fitter: Fitter, design: Design) -> tuple[Model | None, float | None]:
    """A fit to all but the held-out games, from which the whole fit is a short way, and its loss on them."""
    is_held_out = held_out_stretches(design.games, _ONE_HELD_OUT_IN) >= 0
    if not is_held_out.any():
        return None, None
    model = fitter.fit(design.weighted(~is_held_out))
    return model, float(row_losses(model, design)[is_held_out].mean())


def dataset(
    game: Game | PathText,
    files: Files,
    *,
    features: str | Iterable[PathText] | None = None,
    results: str = "white",
    strict: bool = False,
) -> Dataset:
    """The sparse design matrix and the targets that `fit` would learn from, with their positions."""
    played = load_game(game)
    sources = sources_of(played, paths_of(files), None, None)
    start = _start(played, sources, features, None)
    reader = DataReader(start, strict, results)
    batches = [batch for source in sources for batch in reader.batches(source)]
    reader.finish()
    design = Design.of(start.layout, [chunk for _, rows in batches for chunk in rows])
    return Dataset.of(start, design, np.concatenate([samples.states for samples, _ in batches]))


def sources_of(
    game: Game, paths: list[PathText], lambda_: float | None, window: int | None
) -> list[PathText | StoredGames]:
    if (lambda_, window) != (None, None) and not any(Path(path).is_dir() for path in paths):
        raise SelfplayError("lambda and the window apply only to a run's folder")
    return [StoredGames(path, game, lambda_, window) if Path(path).is_dir() else path for path in paths]


def are_runs(sources: list[PathText | StoredGames]) -> bool:
    return all(isinstance(source, StoredGames) for source in sources)


def default_penalty(game: Game, sources: list[PathText | StoredGames]) -> float:
    recipe = game.recipe
    return recipe.penalty if recipe.file_penalty is None or are_runs(sources) else recipe.file_penalty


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
        start = starting_model(game, game.recipe, features, init and with_credible_scale(load_model(init)))
    if are_runs(sources) or start.link == "logistic":
        return start
    if init is not None:
        raise SelfplayError(f"files give wins and losses, so they cannot continue {start.name}, which predicts points")
    return Model(start.layout)


def paths_of(files: Files) -> list[PathText]:
    """A mistyped name should not wait until the files before it have been read."""
    given = [files] if isinstance(files, str | os.PathLike | Run) else files
    paths = [one.path if isinstance(one, Run) else one for one in given]
    if not paths:
        raise SelfplayError("there is no file to learn from")
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (unlike Path's, it never raises on a strange name)
            raise SelfplayError("cannot read it: there is no such file", path)
    return paths
