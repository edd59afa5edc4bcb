"""`selfplay fit`."""

import time
from typing import Annotated

from typer import Argument, Option

from selfplay.cli.options import AsJson, Features, GameName, Results, Trust, WorkerCount, arguments
from selfplay.cli.output import emit, progress_bar


def command(
    game: GameName,
    files: Annotated[list[str], Argument(metavar="FILE...", help="PGN, labelled positions or runs' folders.")],
    out: Annotated[str, Option(metavar="MODEL", help="Where to write the model.")],
    features: Features = None,
    init: Annotated[str | None, Option(metavar="MODEL", help="Start from this model; --features adds to it.")] = None,
    freeze: Annotated[str, Option(metavar="A,B", help="Groups, terms or entries that keep their weights.")] = "",
    penalty: Annotated[float | None, Option(help="The L2 penalty. By default the game's.")] = None,
    smoothing: Annotated[float | None, Option(help="The penalty on differences between neighbouring weights.")] = None,
    estimator: Annotated[str | None, Option(help="logistic, ridge or lasso, from scikit-learn.")] = None,
    results: Results = "white",
    lambda_: Annotated[float | None, Option("--lambda", help="For a run: 0, its scores, to 1, its outcomes.")] = None,
    window: Annotated[int | None, Option(help="For a run: how many of its last generations to use.")] = None,
    strict: Annotated[bool, Option("--strict", help="Stop at a bad game or line, instead of skipping it.")] = False,
    workers: WorkerCount = None,
    trust: Trust = None,
    as_json: AsJson = False,
) -> None:
    """Learn a model from your own games or labelled positions, plain or compressed, or from a run's games."""
    given = arguments(locals())
    from selfplay.api.data import fit
    from selfplay.storage.outputs import check_target
    from selfplay.training.user_data import NothingToLearnError

    started = time.perf_counter()
    check_target(given.pop("out"), inputs=[game, files, features, trust])
    try:
        with progress_bar() as show:
            fitted = fit(**given, progress=show)
    except NothingToLearnError as error:
        if as_json:
            emit(as_json, error.counts.to_json() | {"model": None}, "")
        raise
    fitted.model.save(out)
    losses = {"loss": fitted.loss, "validation_loss": fitted.validation_loss}
    document = fitted.counts.to_json() | losses | {"model": out, "seconds": time.perf_counter() - started}
    emit(as_json, document, f"{fitted}\nModel: {out}")
