"""Gives our objects a `_repr_html_`, which notebooks look for. Their own layers lie below the reports, so cannot."""

from typing import Any

from selfplay.arena.results import MatchResult
from selfplay.evaluation.model import Model
from selfplay.rules.position import Position


def _html(thing: Any) -> str:
    from selfplay.reports import notebook  # only once something is displayed

    if isinstance(thing, Position):
        return notebook.position_html(thing)
    return notebook.model_html(thing) if isinstance(thing, Model) else notebook.match_html(thing)


def add_display() -> None:
    for kind in (Position, Model, MatchResult):
        kind._repr_html_ = _html  # type: ignore[union-attr]
