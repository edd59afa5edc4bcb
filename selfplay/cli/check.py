"""`selfplay check`."""

import dataclasses
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from selfplay.cli.options import AsJson, Trust
from selfplay.cli.output import columns, emit

if TYPE_CHECKING:
    from selfplay.checks.group_check import GroupReport, TermReport


def command(
    file: Annotated[str, Argument(metavar="FILE.py", help="Your features or your game; or a built-in group's name.")],
    game: Annotated[str | None, Option(help="The game that the features are for. By default chess.")] = None,
    base: Annotated[str | None, Option(metavar="MODEL", help="Measure with this model, and compare with it.")] = None,
    trust: Trust = None,
    as_json: AsJson = False,
) -> None:
    """Run your file on many positions, with every index checked.

    For features: how often each fires, its cost, and whether it is new. For a game: whether its rules hold together.
    """
    from selfplay.api.checks import check_features, holds_game
    from selfplay.checks.game_check import check_game
    from selfplay.rules.loader import load_game

    if holds_game(file):
        own = load_game(file)
        passed = check_game(own)
        emit(as_json, {"game": own.name, "passed": passed}, "\n  ".join([f"{file} keeps these rules:", *passed]))
    else:
        model, report = check_features(file, game, base)
        document = {"game": model.game.name, "base": model.name} | dataclasses.asdict(report)
        emit(as_json, document, _summary(file, model.name, report))


def _summary(file: str, base: str, report: "GroupReport") -> str:
    rows = [
        [term.name, f"{term.fires:.1%}", f"{term.entries_seen:,} of {term.entries:,}", f"{term.largest:.4g}"]
        for term in report.terms
    ]
    notes = [_note(term) for term in report.terms if term.repeats or not term.fires] or ["No term repeats another."]
    notes += ["Its counts are not always the same for one position, so no seed can repeat a run."] * (
        not report.is_steady
    )
    cost = f"It costs about {report.nanoseconds:,.0f} ns a node, {report.slowdown:.0%} on top of {base}."
    table = columns([["Term", "Fires in", "Entries seen", "Largest"], *rows])
    return "\n".join([f"{file} ran without a fault on {report.positions:,} positions.\n", table, "", cost, *notes])


def _note(term: "TermReport") -> str:
    if term.repeats:
        return f"{term.name} repeats what exists: it is {term.repeats}."
    return f"{term.name} never fires, or is always the same for both sides, so nothing can be learned from it."
