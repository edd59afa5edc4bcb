"""`selfplay show`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from selfplay.cli.options import AsJson, ModelName, Trust
from selfplay.cli.output import columns, emit

if TYPE_CHECKING:
    from selfplay.evaluation.layout import Placed
    from selfplay.evaluation.model import Model
    from selfplay.evaluation.units import Unit

_LISTED_IN_FULL = 4  # entries of a table
_LISTED_WHEN_ASKED = 200


def command(
    model: ModelName,
    term: Annotated[str | None, Option(help="List a group, a term such as squares.knight, or one entry.")] = None,
    centipawns: Annotated[bool, Option("--centipawns", help="Show weights with a pawn worth 100 on average.")] = False,
    trust: Trust = None,
    as_json: AsJson = False,
) -> None:
    """Print a model: what its pieces are really worth, and its weights."""
    from selfplay.evaluation.model_file import load_model
    from selfplay.training.piece_values import shown_unit, values_in_own_games

    loaded = load_model(model)
    unit = shown_unit(loaded, centipawns)
    values = values_in_own_games(loaded) if term is None and loaded.vector.any() else {}
    head = (
        f"{loaded.name}: {loaded.game.name}, {len(loaded.vector):,} weights, {loaded.link} link, scale {loaded.scale:g}"
    )
    about = "".join(f"\n{key}: {value}" for key, value in loaded.about.items())
    weights = _weight_table(loaded, unit) if term is None else _asked_for(loaded, term or "*", unit)
    document = {"game": loaded.game.name, "features": loaded.features, "link": loaded.link, "scale": loaded.scale}
    named = {name: weight * unit.factor for name, weight in loaded.weights.items() if weight} if as_json else {}
    values_shown = {name: value * unit.factor for name, value in values.items()}
    document |= {"scale": loaded.scale * unit.factor, "unit": unit.name}
    summarise = loaded.game.part("summary.summarise", None)
    summary: dict[str, dict[str, float]]
    title, summary = summarise(loaded) if summarise and term is None else ("", {})
    document |= {"summary": summary} if summary else {}
    worths = [piece_table(loaded, values), _summary_table(title, summary)]
    text = "\n\n".join(filter(None, [head + about, *worths, f"Weights are in {unit}.", weights]))
    emit(as_json, document | {"about": loaded.about, "piece_values": values_shown, "weights": named}, text)


def piece_table(model: "Model", values: dict[str, float]) -> str:
    """Effective piece values, beside the hand-designed model's."""
    from selfplay.training.piece_values import in_units_of_first, unit_text, values_in_own_games
    from selfplay.training.rating import baseline_for

    if not values:
        return ""
    learned, textbook = in_units_of_first(values), in_units_of_first(values_in_own_games(baseline_for(model.game)))
    rows = [(name, f"{value:.2f}", f"{textbook[name]:.3g}") for name, value in learned.items()]
    return columns([(f"Effective value ({unit_text(learned)})", "this model", "textbook"), *rows])


def _summary_table(title: str, summary: dict[str, dict[str, float]]) -> str:
    """The figures in which a game's players think, such as bridge's point count."""
    names = max(summary.values(), key=len, default={})
    rows = [[name, *(f"{one[name]:z.2f}" if name in one else "" for one in summary.values())] for name in names]
    return f"{title}\n{columns([['', *summary], *rows])}" if rows else ""


def _text(weight: float, unit: "Unit", style: str = "+z.2f") -> str:
    return format(weight, style) if unit.factor == 1 else unit.text(weight)


def _rows(model: "Model", placed: "Placed", entries: "list[int] | range", unit: "Unit") -> list[list[str]]:
    weights = placed.of(model.vector)
    blanks = [""] * (len(model.layout.phases) - placed.phases)
    return [
        [placed.entry_name(entry), *(_text(weight, unit, "+z.4g") for weight in weights[entry]), *blanks]
        for entry in entries
    ]


def _weight_table(model: "Model", unit: "Unit") -> str:
    """Small terms in full, and the range of each larger one."""
    terms = model.layout.terms.values()
    phases = model.layout.phases
    rows = [["Weight", *(phases if len(phases) > 1 else [""])]]
    for placed in terms:
        if placed.term.size <= _LISTED_IN_FULL:
            rows += _rows(model, placed, range(placed.term.size), unit)
        else:
            ranges = [
                f"{_text(column.min(), unit)} to {_text(column.max(), unit)}" for column in placed.of(model.vector).T
            ]
            rows.append(
                [f"{placed.name}[{placed.term.size:,} entries]", *ranges, *[""] * (len(phases) - placed.phases)]
            )
    hint = "\n\nList a table with --term NAME." * any(placed.term.size > _LISTED_IN_FULL for placed in terms)
    return columns(rows) + hint if terms else ""


def _asked_for(model: "Model", name: str, unit: "Unit") -> str:
    if not name.endswith("]"):
        return "\n\n".join(_entries(model, placed, unit) for placed in model.layout.matching(name))
    placed, entry = model.layout.find(name)
    return columns([["Weight", *model.layout.phases], *_rows(model, placed, [entry], unit)])


def _entries(model: "Model", placed: "Placed", unit: "Unit") -> str:
    """As a board if it is one. Of a huge table, only the largest weights."""
    weights = placed.of(model.vector)
    axes = placed.term.axes
    if len(axes) == 1 and (grid := axes[0].grid):
        order = range(grid.height) if grid.top_down else range(grid.height - 1, -1, -1)
        boards = []
        for phase, column in zip(model.layout.phases, weights.T):
            cells = column.reshape(grid.height, grid.width)
            rows = [[str(row + 1), *(_text(weight, unit) for weight in cells[row])] for row in order]
            boards.append(
                f"{placed.name}, {phase * (placed.phases > 1) or 'all phases'}\n"
                + columns([*rows, ["", *grid.letters[: grid.width]]])
            )
        return "\n\n".join(boards)
    largest = placed.largest_entries(model.vector, _LISTED_WHEN_ASKED)
    entries = range(placed.term.size) if placed.term.size <= _LISTED_WHEN_ASKED else largest
    return columns([["Weight", *model.layout.phases], *_rows(model, placed, entries, unit)])
