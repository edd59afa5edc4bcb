"""Bringing in weights that were made elsewhere."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from selfplay.evaluation.groups import built_in_groups, load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.weight_sheets import Entry, board_table, named_weights
from selfplay.evaluation.weights import WeightSetter
from selfplay.rules.contract import Game
from selfplay.rules.loader import load_game
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import PathText, parse_json, read_text
from selfplay.training.starting import starting_model

_JSON_OBJECT = re.compile(r'\s*\{\s*["}]')


def import_weights(
    game: Game | PathText,
    file: PathText,
    *,
    term: str | None = None,
    features: str | Iterable[PathText] | None = None,
    init: Model | PathText | None = None,
    scale: float | None = None,
) -> Model:
    """A model from CSV of names and weights, from a table shaped like the board, or from an engine's tables in JSON.

    A table fills `term`, which may be left out if the game has only one term of cells. Built-in groups are found by
    name; your own go in `features`. Other weights are zero, or those of `init`. `scale` is the Eval of one log-odds.
    """
    played = load_game(game)
    text = read_text(file)
    if _JSON_OBJECT.match(text):
        read: Callable[[Game, PathText], Model] | None = played.part("piece_tables.read_piece_tables", None)
        if read and term is None:
            if (features, init) != (None, None):
                raise SelfplayError("an engine's piece-square tables are a whole model, with no features or init", file)
            whole = read(played, file)
            return Model(whole.layout, whole.vector, whole.link, scale or whole.scale, whole.name, whole.about)
        text = _only_table(parse_json(text, file), file)
    start = None if features is None and init is None else starting_model(played, played.recipe, features, init)
    phases = Layout(played, ()).phases
    if entries := named_weights(text, phases, file):
        if term is not None:
            raise SelfplayError("its rows name their own terms; a term is given only for a table", file)
    else:
        entries = _cells_as_weights(text, played, start, term, file)

    start = _with_built_in_groups(played, start, entries, file)
    vector = start.vector.copy()
    setter = WeightSetter(start.layout, vector)
    for entry in entries:
        try:
            setter.set(entry.name, entry.values)
        except SelfplayError as error:
            raise SelfplayError(error.cause, file, entry.line) from None
    scale = start.stated_scale if scale is None and init is not None else scale
    about = {"description": f"Imported from {Path(file).name}"}
    return Model(start.layout, vector, start.link, scale, Path(file).stem, about, start.search)


def _only_table(document: dict[str, object], file: PathText) -> str:
    tables = [value for value in document.values() if isinstance(value, list) and value and isinstance(value[0], list)]
    if len(tables) != 1:
        raise SelfplayError(f"as JSON it must hold one table, as a list of rows, and it has {len(tables)}", file)
    return json.dumps(tables[0])


def _cells_as_weights(text: str, game: Game, start: Model | None, term: str | None, file: PathText) -> list[Entry]:
    if game.grid is None:
        raise SelfplayError("it has no rows of a weight's name and a number, such as an export to .csv has", file)
    cells = board_table(text, game.grid, file)
    if term is None:
        layout = start.layout if start else Layout(game, load_groups(game, built_in_groups(game)))
        of_cells = [name for name, placed in layout.terms.items() if [a.has_cells for a in placed.term.axes] == [True]]
        if len(of_cells) != 1:
            raise SelfplayError(
                f"say with --term which term the table is for: {', '.join(of_cells) or 'none fits'}", file
            )
        term = of_cells[0]
    name, at, phase = term.partition("@")
    return [Entry(cell.line, f"{name}[{cell.name}]{at}{phase}", cell.values) for cell in cells]


def _with_built_in_groups(game: Game, start: Model | None, entries: list[Entry], file: PathText) -> Model:
    start = start or Model(Layout(game, ()), link=game.recipe.link)
    groups = {group.name.lower(): group for group in start.layout.groups}
    for entry in entries:
        if not entry.name.lower().startswith(tuple(f"{name}." for name in groups)):
            name = entry.name.lower().partition(".")[0]
            if name not in built_in_groups(game):
                cause = f"{game.name} has no built-in group {quoted(name)}; if it is yours, give its file in --features"
                raise SelfplayError(cause, file, entry.line)
            groups[name] = load_groups(game, [name])[0]
    return start.with_layout(Layout(game, groups.values()))
