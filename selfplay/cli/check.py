"""`selfplay check`."""

import dataclasses
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from selfplay.cli.options import AsJson, Trust
from selfplay.cli.output import columns, emit

if TYPE_CHECKING:
    from selfplay.checks.group_check import GroupReport, TermReport
    from selfplay.checks.position_check import PositionReport
    from selfplay.rules.position import Position

_MOST_ENTRIES_SHOWN = 32  # of a table


def command(
    file: Annotated[str, Argument(metavar="FILE.py", help="Your features or your game; or a built-in group's name.")],
    game: Annotated[str | None, Option(help="The game that the features are for. By default chess.")] = None,
    base: Annotated[str | None, Option(metavar="MODEL", help="Measure with this model, and compare with it.")] = None,
    position: Annotated[
        str | None, Option(help="Show what each term counts for each side in this position. `print` works here.")
    ] = None,
    trust: Trust = None,
    as_json: AsJson = False,
) -> None:
    """Run your file on many positions, with every index checked.

    For features: how often each fires, its cost, and whether it is new. For a game: whether its rules hold together,
    and where its time goes.
    """
    from selfplay.api.checks import check_features, check_in_position, holds_game
    from selfplay.checks.game_check import check_game
    from selfplay.checks.timing import advice_for_game, nanoseconds_by_part
    from selfplay.rules.loader import load_game

    if position is not None:
        place, found = check_in_position(file, game, base, position)
        document = {"game": place.game.name, "position": str(place), "moves": place.moves()}
        emit(as_json, document | dataclasses.asdict(found), _position_summary(place, found))
    elif holds_game(file):
        own = load_game(file)
        passed = check_game(own)
        text = "\n  ".join([f"{file} keeps these rules:", *passed])
        hints = [f"\nTo check the features: selfplay check {name} --game {file}" for name in own.own_features]
        times = nanoseconds_by_part(own)
        advice = advice_for_game(own, times)
        results = {"game": own.name, "passed": passed, "nanoseconds": times, "advice": advice}
        emit(as_json, results, "\n".join([text, "", _times_table(times), *[""] * bool(advice), *advice, *hints]))
    else:
        model, report = check_features(file, game, base)
        document = {"game": model.game.name, "base": model.name} | dataclasses.asdict(report)
        emit(as_json, document, _summary(file, model.name, report))


def _times_table(nanoseconds: dict[str, float]) -> str:
    total = sum(nanoseconds.values())
    rows = ([part, f"{each:,.0f}", f"{each / total:.0%}"] for part, each in nanoseconds.items())
    return columns([["Time in random games", "ns a call", "Share"], *rows])


def _summary(file: str, base: str, report: "GroupReport") -> str:
    rows = [
        [
            term.name,
            f"{term.counted:.1%}",
            f"{term.fires:.1%}",
            f"{term.entries_seen:,} of {term.entries:,}",
            f"{term.largest:.4g}",
            term.axes,
        ]
        for term in report.terms
    ]
    notes = [note for term in report.terms if (note := _note(term))]
    notes += ["No term repeats another."] * (not any(term.repeats or term.adds_up_to for term in report.terms))
    notes += ["Its counts are not always the same for one position, so no seed can repeat a run."] * (
        not report.is_steady
    )
    if report.nanoseconds is not None:
        notes.insert(0, f"It costs about {report.nanoseconds:,.0f} ns a node, {report.slowdown:.0%} on top of {base}.")
    notes += report.advice
    table = columns([["Term", "Counted in", "Not cancelled in", "Entries seen", "Largest", "Axes"], *rows])
    return "\n".join([f"{file} ran without a fault on {report.positions:,} positions.\n", table, "", *notes])


def _note(term: "TermReport") -> str:
    if term.repeats:
        return f"{term.name} repeats what exists: it is {term.repeats}."
    if not term.counted:
        return f"{term.name} never fires: neither side counted it in any position, so nothing can be learned from it."
    if not term.fires:
        advice = "count it for one side, as with us.to_move or once=True"
        return f"{term.name} cancels out: both sides always count the same, so nothing can be learned; {advice}."
    if term.adds_up_to:
        return f"The entries of {term.name} add up to a multiple of {term.adds_up_to}, so the two share that weight."
    return ""


def _position_summary(position: "Position", report: "PositionReport") -> str:
    """In a duel, the last column is what the mover's Eval multiplies by the weight."""
    turn = position.facts.turn
    is_duel = position.game.is_duel
    rows = [["Count", *report.seats, *[f"Net, for {report.seats[turn]}"] * is_duel]]
    for term, entries in report.counts.items():
        for name, counts in list(entries.items())[:_MOST_ENTRIES_SHOWN] or [(term, [0] * len(report.seats))]:
            net = [counts[turn] - counts[1 - turn]] if is_duel else []
            rows.append([name, *(f"{count:.6g}" for count in (*counts, *net))])
        if len(entries) > _MOST_ENTRIES_SHOWN:
            rows.append([f"and {len(entries) - _MOST_ENTRIES_SHOWN:,} more", *[""] * (len(rows[0]) - 1)])
    parts = [f"{position.diagram()}\n{position}"]
    if position.game.source:
        parts.append(f"Payoffs: {position.result}" if position.result else f"Moves: {', '.join(position.moves())}")
    parts += [f"Printed by {name}:\n{text.rstrip()}" for name, text in report.printed.items()]
    parts += [columns(rows)] * bool(report.counts)
    parts += [f"Eval is multiplied by {report.multiplier:g}."] * (report.multiplier != 1)
    return "\n\n".join(parts)
