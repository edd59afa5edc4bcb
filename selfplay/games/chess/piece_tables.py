"""Takes in a chess engine's piece values and piece-square tables as a `material,squares` model.

The file is JSON, in centipawns, with the squares named from White's side. The tables leave out the pieces' values:

    {"mg_value": {"P": 82, ...}, "eg_value": {...}, "mg_table": {"P": {"a1": 0, ...}, ...}, "eg_table": {...}}
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from selfplay.evaluation.groups import load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.games.chess.fen import GRID
from selfplay.games.chess.game import GAME as CHESS
from selfplay.rules.contract import Game
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.files import PathText, read_json
from selfplay.storage.limits import MAX_WEIGHT_SIZE, real_number

CENTIPAWN_SCALE = 173.7  # 400 / ln 10, which makes a centipawn worth one Elo
_PIECES = {"P": "pawn", "N": "knight", "B": "bishop", "R": "rook", "Q": "queen", "K": "king"}
_PARTS = ("mg_value", "eg_value", "mg_table", "eg_table")


def read_piece_tables(game: Game, path: PathText) -> Model:
    if game is not CHESS:
        raise SelfplayError(f"piece-square tables can be imported for chess, not for {game.name}")
    layout = Layout(game, load_groups(game, "material,squares"))
    document = read_json(path)
    try:
        vector = _weights(document, layout)
    except SelfplayError as error:
        raise SelfplayError(error.cause, path) from None
    about = {"description": f"Imported from {Path(path).name}"}
    return Model(layout, vector, scale=CENTIPAWN_SCALE, name=Path(path).stem, about=about)


def _weights(document: Any, layout: Layout) -> Any:
    parts = _entries(document, "the file", _PARTS, allow_others=True)
    vector = np.zeros(layout.column_count)
    for phase, prefix in enumerate(("mg", "eg")):
        # Each side always has one king, so its value cancels and may be left out.
        values = _entries(parts[f"{prefix}_value"], f"{prefix}_value", list(_PIECES), optional="K")
        tables = _entries(parts[f"{prefix}_table"], f"{prefix}_table", list(_PIECES))
        for letter, piece in _PIECES.items():
            if letter != "K":
                layout.terms[f"material.{piece}"].of(vector)[0, phase] = _number(values, letter, f"{prefix}_value")
            where = f"{prefix}_table.{letter}"
            table = _entries(tables[letter], where, GRID.names)
            layout.terms[f"squares.{piece}"].of(vector)[:, phase] = [_number(table, at, where) for at in GRID.names]
    return vector


def _entries(
    given: Any, where: str, keys: Sequence[str], optional: str = "", allow_others: bool = False
) -> dict[str, Any]:
    """A JSON object that has these keys, in any letter case."""
    if not isinstance(given, dict):
        raise SelfplayError(f"{where} must be an object with keys such as {keys[0]!r}, not {quoted(given, 40)}")
    spellings = {key.lower(): key for key in keys}
    found = {}
    for name, value in given.items():
        key = spellings.get(name.strip().lower())
        if key is None and not allow_others:
            raise SelfplayError(f"in {where}: {unknown('key', name, keys)}")
        if key in found:
            raise SelfplayError(f"{where} gives {key!r} twice")
        if key is not None:
            found[key] = value
    if missing := [key for key in keys if key not in found and key != optional]:
        raise SelfplayError(f"{where} lacks {missing[0]!r}")
    return found


def _number(entries: dict[str, Any], key: str, where: str) -> float:
    return real_number(f"{where}.{key}", entries[key], -MAX_WEIGHT_SIZE, MAX_WEIGHT_SIZE)
