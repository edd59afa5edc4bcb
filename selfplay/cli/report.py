"""`selfplay report`."""

from typing import Annotated

from typer import Argument, Option

from selfplay.cli.options import AsJson, Trust
from selfplay.cli.output import emit
from selfplay.storage.errors import SelfplayError


def command(
    runs: Annotated[list[str], Argument(metavar="RUN...", help="A run's folder, or several to compare.")],
    out: Annotated[str, Option(metavar="FILE", help="The page to write.")] = "report.html",
    trust: Trust = None,
    as_json: AsJson = False,
) -> None:
    """Write one HTML page on what a run learned: its curves, its weights on the board, and a sample game."""
    from selfplay.reports.report import write_report
    from selfplay.training.run import RunFolder

    if not out.lower().endswith((".html", ".htm")):
        raise SelfplayError("a report's name must end in .html", out)
    write_report([RunFolder.open(run) for run in runs], out)
    emit(as_json, {"report": out}, f"Wrote {out}")
