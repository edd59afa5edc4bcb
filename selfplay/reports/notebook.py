"""Positions, models, matches and runs as HTML for a notebook."""

from selfplay.arena.results import MatchResult, elo_text
from selfplay.drawing.narration import status, step_to
from selfplay.drawing.pages import Pages
from selfplay.drawing.renderer import Marks
from selfplay.drawing.renderers import renderer_of
from selfplay.evaluation.model import Model
from selfplay.reports import weights
from selfplay.rules.position import Position
from selfplay.training.run import RunFolder

_PAGES = Pages(__file__)


def position_html(position: Position) -> str:
    renderer = renderer_of(position.game)
    marks = Marks(last=step_to(position, renderer).path if position.parent else ())
    picture = renderer.picture(position, marks)
    return _PAGES.render(
        "notebook/position.html", picture=picture, status=status(position, renderer), text=str(position)
    )


def model_html(model: Model) -> str:
    return _PAGES.render(
        "notebook/model.html",
        model=model,
        heat_maps=weights.heat_maps(model),
        patterns=weights.strongest_patterns(model),
        tables=weights.weight_tables(model),
    )


def match_html(result: MatchResult) -> str:
    return _PAGES.render("notebook/match.html", result=result, elo_text=elo_text)


def run_html(run: RunFolder) -> str:
    from selfplay.reports.curves import panels_for  # Only a run needs Matplotlib.
    from selfplay.reports.figures import panel_address

    charts = [panel_address(draw) for draw in panels_for([run]).values()] if run.generations else []
    return _PAGES.render("notebook/run.html", run=run, charts=charts)
