"""`selfplay analyse`."""

import dataclasses
from typing import TYPE_CHECKING, Annotated

from typer import Option

from selfplay.cli import options
from selfplay.cli.output import columns, emit

if TYPE_CHECKING:
    from selfplay.evaluation.model import Model
    from selfplay.search.engine import Analysis

_TERMS_SHOWN = 12


def command(
    model: options.ModelName,
    position: options.PositionText = None,
    moves: Annotated[list[str] | None, Option("--move", help="Play this move first. Repeatable.")] = None,
    depth: options.Depth = None,
    nodes: options.Nodes = None,
    movetime: options.Movetime = None,
    tc: options.TimeControl = None,
    plain: options.Plain = False,
    without: Annotated[str, Option(metavar="A,B", help="Search techniques to switch off, such as null_move.")] = "",
    hash_mb: Annotated[float, Option("--hash", help="Megabytes for the transposition table.")] = 16,
    seed: options.Seed = 0,
    trust: options.Trust = None,
    as_json: options.AsJson = False,
) -> None:
    """Search a position, and break its Eval into terms. Scores are for the side to move."""
    from selfplay.evaluation.model_file import load_model
    from selfplay.search.engine import Engine
    from selfplay.search.limit import Clock

    loaded = load_model(model)
    place = loaded.game.position(position).play_all(moves or ())
    if tc is not None:
        movetime = 1000 * Clock.read(tc).allowance(overhead=0)[0]
    engine = Engine(loaded, hash_mb=hash_mb, seed=seed, without=[name for name in without.split(",") if name])
    found = engine.search(place, depth=depth, nodes=nodes, movetime=movetime, plain=plain)
    terms = loaded.explain(place)
    document = dataclasses.asdict(found) | {"eval": sum(terms.values()), "terms": terms, "result": place.result}
    text = [f"{place.diagram()}\n{place}", _verdict(loaded, found, place.result is not None), _term_table(terms)]
    emit(as_json, document, "\n\n".join(text))


def _verdict(model: "Model", found: "Analysis", is_over: bool) -> str:
    if is_over:
        result = "a win" if found.score > 0 else "a loss" if found.score else "a draw"
        return f"The game is over: {result} for the side to move."
    outlook = (
        f"an expected score of {found.expected:.0%}" if model.link == "logistic" else f"{found.expected:+.2f} expected"
    )
    score = f"{found.score:+.3f} ({outlook})"
    if found.mate is not None:
        ending = "wins" if found.score > 0 else "loses"
        score = f"{ending} by {abs(found.score):g}" if model.game.is_for_points else f"{ending} in {abs(found.mate)}"
    effort = f"Depth {found.depth}, {found.nodes:,} nodes in {found.seconds:.3f} s"
    return (
        f"Best move: {found.move or 'none; chance is to move'}\nScore: {score}\nLine: {' '.join(found.line)}\n{effort}"
    )


def _term_table(terms: dict[str, float]) -> str:
    from selfplay.drawing.narration import largest_terms

    parts = [(f"  {name}", f"{value:+.3f}") for name, value in largest_terms(terms, _TERMS_SHOWN)]
    return columns([("Eval, before any search", f"{sum(terms.values()):+.3f}"), *parts])
