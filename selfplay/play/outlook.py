"""The page's panel "What the engine thinks"."""

from selfplay.drawing.narration import status
from selfplay.drawing.renderer import Marks, Renderer
from selfplay.drawing.term_table import counted_places, term_table
from selfplay.play.advice import Advice
from selfplay.play.page_game import PAGES

_TERMS = 6


def outlook_html(advice: Advice | None, renderer: Renderer) -> str:
    if advice is None:
        return PAGES.render("outlook.html", advice=None)
    reasons = advice.reasons()
    if advice.strategy:
        return PAGES.render("outlook.html", mixture=advice.mixture(renderer), notes=reasons.notes)
    line = advice.line(renderer)
    positions = advice.positions
    places = counted_places(advice.model, positions[-1], renderer, advice.seat) if positions and reasons.terms else {}
    table = term_table(advice.model, reasons.terms, _TERMS, places) if reasons.terms is not None else None
    counted = sorted({place for row in table.rows for place in row.places}) if table else []
    pictures = [
        renderer.picture(position, Marks(last=step.path, counted=counted if position is positions[-1] else ()))
        for position, step in zip(positions, line)
    ]
    return PAGES.render(
        "outlook.html",
        advice=advice,
        line=line,
        pictures=pictures,
        ending=status(positions[-1], renderer, advice.seat) if positions and positions[-1].result else "",
        table=table,
        has_marks=bool(counted),
        notes=reasons.notes,
    )
