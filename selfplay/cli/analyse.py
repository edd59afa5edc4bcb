"""`selfplay analyse`."""

import dataclasses
import functools
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from selfplay.cli import options
from selfplay.cli.output import columns, emit

if TYPE_CHECKING:
    from selfplay.evaluation.model import Model
    from selfplay.evaluation.units import Unit
    from selfplay.rules.position import Position
    from selfplay.search.analysis import Analysis, Line
    from selfplay.search.explanation import Explanation

_TERMS_SHOWN = 12


def command(
    model: options.ModelName,
    position: options.PositionText = None,
    moves: Annotated[list[str] | None, Option("--move", help="Play this move first. Repeatable.")] = None,
    line: Annotated[str, Option("--moves", metavar="LINE", help='Play a line first, such as "1. e4 e5 2. Nf3".')] = "",
    depth: options.Depth = None,
    nodes: options.Nodes = None,
    movetime: options.Movetime = None,
    tc: options.TimeControl = None,
    plain: options.Plain = False,
    without: Annotated[str, Option(metavar="A,B", help="Search techniques to switch off, such as null_move.")] = "",
    hash_mb: Annotated[float, Option("--hash", help="Megabytes for the transposition table.")] = 16,
    threads: Annotated[int, Option(help="Threads that search together. Only one is exactly repeatable.")] = 1,
    lines: Annotated[int, Option(help="Show so many of the best moves, each with its score and line.")] = 1,
    centipawns: Annotated[bool, Option("--centipawns", help="Show scores with a pawn worth 100 on average.")] = False,
    seed: options.Seed = 0,
    trust: options.Trust = None,
    as_json: options.AsJson = False,
) -> None:
    """Search a position, and explain Eval there and at the end of the line. Scores are for the side to move."""
    from selfplay.evaluation.model_file import load_model
    from selfplay.rules.move_lists import play_line
    from selfplay.search.engine import Engine
    from selfplay.search.explanation import end_of_line, explain
    from selfplay.search.limit import Clock
    from selfplay.training.piece_values import shown_unit

    loaded = load_model(model)
    unit = shown_unit(loaded, centipawns)
    place = functools.reduce(play_line, [*(moves or ()), line], loaded.game.position(position))
    if loaded.is_strategy:
        limits = {"depth": depth, "nodes": nodes, "movetime": movetime, "tc": tc, "plain": plain, "without": without}
        _show_strategy(loaded, place, seed, [name for name, value in limits.items() if value], as_json)
        return
    if tc is not None:
        movetime = 1000 * Clock.read(tc).allowance(overhead=0)[0]
    engine = Engine(
        loaded, hash_mb=hash_mb, seed=seed, without=[name for name in without.split(",") if name], threads=threads
    )
    found = engine.search(place, depth=depth, nodes=nodes, movetime=movetime, plain=plain, lines=lines)
    root = explain(loaded, place, place.facts.turn)
    end = explain(loaded, end_of_line(loaded, place, found.line), place.facts.turn)
    terms = {name: value * unit.factor for name, value in loaded.explain(place).items()}
    document = dataclasses.asdict(found) | {"eval": sum(terms.values()), "terms": terms, "result": place.result}
    document |= {"unit": unit.name, "score": _in_unit(found, unit)}
    document["lines"] = [dataclasses.asdict(one) | {"score": _in_unit(one, unit)} for one in found.lines]
    document |= {"sides": _by_side(root, unit), "end": _end_document(root, end, unit)}
    text = [f"{place.diagram()}\n{place}", _verdict(loaded, found, unit, place.result is not None)]
    text += [_lines_table(loaded, found, unit)] * (lines > 1)
    text += [_term_table("Before any search", root, unit), _end_text(root, end, unit), f"Unit: {unit}."]
    emit(as_json, document, "\n\n".join(filter(None, text)))


def _show_strategy(model: "Model", position: "Position", seed: int, limits: list[str], as_json: bool) -> None:
    from selfplay.search.engine import Engine
    from selfplay.storage.errors import SelfplayError

    if limits:
        raise SelfplayError(f"{model.name} holds a mixed strategy and does not search, so it takes no --{limits[0]}")
    shares = model.strategy(position)
    move = Engine(model, seed=seed).search(position).move
    table = columns([["Move", "Played"], *([name, f"{share:.1%}"] for name, share in shares.items())])
    no_choice = "Chance is to move." if position.result is None else "The game is over."
    text = f"{table}\n\nDrawn with seed {seed}: {move}" if shares else no_choice
    document = {"move": move, "score": None, "strategy": shares, "result": position.result}
    emit(as_json, document, f"{position.diagram()}\n{position}\n\n{text}")


def _in_unit(found: "Analysis | Line", unit: "Unit") -> float:
    return found.score * (unit.factor if found.mate is None else 1)


def _score_text(model: "Model", found: "Analysis | Line", unit: "Unit") -> str:
    if found.mate is None:
        return f"{unit.text(found.score)} {unit.name}"
    ending = "wins" if found.score > 0 else "loses"
    return f"{ending} by {abs(found.score):g}" if model.game.is_for_points else f"{ending} in {abs(found.mate)}"


def _lines_table(model: "Model", found: "Analysis", unit: "Unit") -> str:
    scores = [_score_text(model, one, unit) for one in found.lines]
    width = max(map(len, scores), default=0)
    rows = enumerate(zip(scores, found.lines), 1)
    return "\n".join(f"{number:2}. {score:>{width}}  {' '.join(one.line)}" for number, (score, one) in rows)


def _verdict(model: "Model", found: "Analysis", unit: "Unit", is_over: bool) -> str:
    if is_over:
        result = "a win" if found.score > 0 else "a loss" if found.score else "a draw"
        return f"The game is over: {result} for the side to move."
    outlook = (
        f"an expected score of {found.expected:.0%}" if model.link == "logistic" else f"{found.expected:+z.2f} expected"
    )
    score = _score_text(model, found, unit) + f" ({outlook})" * (model.stated_scale is not None and found.mate is None)
    effort = f"Depth {found.depth}, {found.nodes:,} nodes in {found.seconds:.3f} s"
    return (
        f"Best move: {found.move or 'none; chance is to move'}\nScore: {score}\nLine: {' '.join(found.line)}\n{effort}"
    )


def _moves_between(root: "Explanation", end: "Explanation") -> list[str]:
    later = end.position.history()[root.position.plies + 1 :]
    return root.position.line_text(position.last_move for position in later)


def _by_side(found: "Explanation", unit: "Unit") -> dict[str, dict[str, float]]:
    return {term.name: {"ours": term.ours * unit.factor, "theirs": term.theirs * unit.factor} for term in found.terms}


def _end_document(root: "Explanation", end: "Explanation", unit: "Unit") -> dict[str, Any]:
    return {
        "line": _moves_between(root, end),
        "position": str(end.position),
        "result": end.position.result,
        "eval": end.total * unit.factor,
        "terms": {term.name: term.value * unit.factor for term in end.terms},
        "sides": _by_side(end, unit),
    }


def _end_text(root: "Explanation", end: "Explanation", unit: "Unit") -> str:
    if end.position is root.position:
        return ""
    head = f"After {' '.join(_moves_between(root, end))}:\n{end.position.diagram()}\n{end.position}\n\n"
    if end.position.result is not None:
        return f"{head}The game is over there, so no term counts."
    return head + _term_table("At the end of the line", end, unit)


def _term_table(title: str, found: "Explanation", unit: "Unit") -> str:
    """In a duel, each side's own terms, and then the viewer's less the opponent's."""
    game = found.position.game
    viewer = game.seat_name(found.viewer)
    rows = [(f"  {term.name}", term.ours, term.theirs, term.value) for term in found.largest(_TERMS_SHOWN)]
    total = ("Eval", sum(term.ours for term in found.terms), sum(term.theirs for term in found.terms), found.total)
    even = [term for term in found.terms if abs(term.value) <= 1e-12]
    if even and game.is_duel:
        each = sum(term.ours for term in even)
        rows.append((f"  {len(even)} that cancel out", each, each, 0.0))
    heads = [viewer, game.seat_name(1 - found.viewer), f"For {viewer}"] if game.is_duel else [f"For {viewer}"]
    table = [[name, *map(unit.text, values[-len(heads) :])] for name, *values in (*rows, total)]
    note = f"\nEach is multiplied by {found.multiplier:g} in this position." * (found.multiplier != 1)
    return columns([[title, *heads], *table]) + note
