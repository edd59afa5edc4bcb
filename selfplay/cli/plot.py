"""`selfplay plot`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from selfplay.cli.options import AsJson, Trust
from selfplay.cli.output import emit
from selfplay.storage.errors import SelfplayError
from selfplay.storage.outputs import check_target


def command(
    sources: Annotated[list[str], Argument(metavar="RUN...|MODEL...", help="Runs' folders, or models.")],
    out: Annotated[str, Option(metavar="FILE", help="The picture: .png, .svg or .pdf.")] = "plot.png",
    squares: Annotated[bool, Option("--squares", help="Draw the weights of runs instead of their curves.")] = False,
    centipawns: Annotated[bool, Option("--centipawns", help="For several models: make a pawn worth 100.")] = False,
    trust: Trust = None,
    as_json: AsJson = False,
) -> None:
    """Draw the learning curves of runs, a model's weights on the board, or several models' weights side by side."""
    from selfplay.evaluation.model_file import load_model
    from selfplay.reports.curves import curves_figure
    from selfplay.reports.figures import save_figure
    from selfplay.reports.heat_maps import heat_maps_figure
    from selfplay.reports.side_by_side import side_by_side_figure
    from selfplay.training.run import RunFolder

    check_target(out, inputs=sources)
    are_curves = not squares and all(Path(source).is_dir() or Path(source).name == "run.json" for source in sources)
    if centipawns and (are_curves or len(sources) == 1):
        raise SelfplayError("--centipawns is for several models' weights side by side")
    if are_curves:
        figure = curves_figure([RunFolder.open(source) for source in sources])
    elif len(sources) == 1:
        figure = heat_maps_figure(load_model(sources[0]))
    else:
        figure = side_by_side_figure([load_model(source) for source in sources], centipawns)
    save_figure(figure, out)
    emit(as_json, {"plot": out}, f"Wrote {out}")
