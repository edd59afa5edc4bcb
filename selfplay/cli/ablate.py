"""`selfplay ablate`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from selfplay.cli import options
from selfplay.cli.output import columns, emit, progress_bar

if TYPE_CHECKING:
    from selfplay.trials.ablation import Ablation

_CLEAR = 2  # standard errors


def command(
    model: options.ModelName,
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE...]", help="PGN, labelled positions or runs. By default new games.")
    ] = None,
    features: Annotated[str | None, Option(metavar="A,B", help="More groups, to weigh beside the model's.")] = None,
    terms: Annotated[str, Option(metavar="A,B", help="Only these terms or groups. By default all.")] = "",
    by_group: Annotated[bool, Option("--by-group", help="Leave out whole groups.")] = False,
    games: Annotated[int | None, Option(help="Games of self-play, if no file is given. By default 3,000.")] = None,
    results: options.Results = "white",
    seed: options.Seed = 0,
    workers: options.WorkerCount = None,
    trust: options.Trust = None,
    as_json: options.AsJson = False,
) -> None:
    """Find what each term is worth: how far the held-out loss rises when the rest are refitted without it."""
    given = options.arguments(locals())
    from selfplay.api.ablation import ablate

    with progress_bar() as show:
        found = ablate(given.pop("model"), given.pop("files") or (), **given, progress=show)
    emit(as_json, found.to_json(), _table(found))


def _table(found: "Ablation") -> str:
    rows = [["Without", "Weights", "Held-out loss", "Rise", "Standard error", ""]]
    for term in found.terms:
        verdict = "" if abs(term.rise) <= _CLEAR * term.error else "helps" if term.rise > 0 else "harms"
        losses = [f"{term.validation_loss:.6f}", f"{term.rise:+z.6f}", f"{term.error:.6f}"]
        rows.append([term.name, f"{term.weights:,}", *losses, verdict])
    return (
        f"{columns(rows)}\n\nWith every term the loss is {found.validation_loss:.6f} ({found.loss_name}), on "
        f"{found.held_out:,} positions held out from a fit to {found.positions:,}.\nThey are from {found.source}.\n"
        "A term that others can stand in for shows no rise. For a term's worth in Elo, use: selfplay try --drop"
    )
