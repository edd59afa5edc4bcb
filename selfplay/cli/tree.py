"""`selfplay tree`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from selfplay.cli import options
from selfplay.cli.output import emit
from selfplay.storage.outputs import check_target

if TYPE_CHECKING:
    from selfplay.search.trees.trace import Trace


def command(
    source: Annotated[str, Argument(metavar="FILE", help="A tree in JSON or, with --depth, a MODEL.")],
    algorithm: Annotated[
        str | None, Option(help="minimax, alphabeta, expectiminimax or maxn. By default, what suits the tree.")
    ] = None,
    out: Annotated[str | None, Option(metavar="FILE", help="Draw the tree, as .png, .svg or .pdf.")] = None,
    bounds: Annotated[
        tuple[float, float] | None,
        Option(metavar="LOW HIGH", help="The lowest and highest possible leaf, which let a search prune more."),
    ] = None,
    position: options.PositionText = None,
    depth: Annotated[int | None, Option(help="Search a position of the model's game to this many plies.")] = None,
    trust: options.Trust = None,
    as_json: options.AsJson = False,
) -> None:
    """Run a textbook search step by step, and draw its tree."""
    from selfplay.api.trees import trace_search

    if out is not None:
        check_target(out, inputs=[source])
    used, trace = trace_search(source, algorithm, position, depth, bounds)
    name = None if trace.move is None else trace.tree.root.children[trace.move].move
    summary = _summary(used, trace, name)
    if out is not None:
        from selfplay.reports.figures import save_figure
        from selfplay.reports.tree_picture import tree_figure

        save_figure(tree_figure(trace, summary), out)
    document = {"value": trace.value, "move": trace.move, "leaves": trace.leaves, "algorithm": used, "move_text": name}
    steps = trace.steps or [f"The tree has {trace.tree.size[0]:,} nodes, too many to list the steps."]
    emit(as_json, document | {"steps": trace.steps}, "\n".join([*steps, "", summary]))


def _summary(algorithm: str, trace: "Trace", move: str | None) -> str:
    root = trace.tree.root
    by_move = "" if move is None else f" by move {move}"
    return f"{algorithm}: value {trace.label(root)}{by_move}, from {trace.leaves:,} of {trace.tree.size[1]:,} leaves"
