"""`selfplay plot`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from selfplay.cli.options import AsJson, Trust
from selfplay.cli.output import emit
from selfplay.storage.errors import SelfplayError
from selfplay.storage.outputs import check_target


def command(
    sources: Annotated[list[str], Argument(metavar="RUN...|MODEL", help="Runs' folders, or one model.")],
    out: Annotated[str, Option(metavar="FILE", help="The picture: .png, .svg or .pdf.")] = "plot.png",
    squares: Annotated[bool, Option("--squares", help="Draw a run's heat maps instead of its curves.")] = False,
    trust: Trust = None,
    as_json: AsJson = False,
) -> None:
    """Draw the learning curves of runs, overlaid, or a model's weights as heat maps on the board."""
    from selfplay.evaluation.model_file import load_model
    from selfplay.reports.curves import curves_figure
    from selfplay.reports.figures import save_figure
    from selfplay.reports.heat_maps import heat_maps_figure
    from selfplay.training.run import RunFolder

    check_target(out, inputs=sources)
    if squares and len(sources) > 1:
        raise SelfplayError("heat maps are of one model at a time")
    if squares or (len(sources) == 1 and not Path(sources[0]).is_dir()):
        figure = heat_maps_figure(load_model(sources[0]))
    else:
        figure = curves_figure([RunFolder.open(source) for source in sources])
    save_figure(figure, out)
    emit(as_json, {"plot": out}, f"Wrote {out}")
