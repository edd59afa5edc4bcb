"""Takes in a chess engine's piece values and piece-square tables as a `material,squares` model.

The file is JSON, in centipawns, with the squares named from White's side. The tables leave out the pieces' values:

    {"mg_value": {"P": 82, ...}, "eg_value": {...}, "mg_table": {"P": {"a1": 0, ...}, ...}, "eg_table": {...}}
"""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from selfplay.evaluation.elo import ELO_A_LOGIT
from selfplay.evaluation.groups import load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.games.chess.fen import GRID
from selfplay.rules.contract import Game
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, read_json
from selfplay.storage.limits import MAX_WEIGHT_SIZE

CENTIPAWN_SCALE = round(ELO_A_LOGIT, 1)  # which makes a centipawn worth one Elo
_PIECES = {"P": "pawn", "N": "knight", "B": "bishop", "R": "rook", "Q": "queen", "K": "king"}
_MISSING = re.compile(r"Object missing required field `(\w+)`(?: - at `\$\.(.*)`)?")


def _object(keys: Any, kind: Any, *optional: tuple[str, Any, Any]) -> Any:
    return msgspec.defstruct("Object", [*((key, kind) for key in keys), *optional], forbid_unknown_fields=True)


_WEIGHT = Annotated[float, msgspec.Meta(ge=-MAX_WEIGHT_SIZE, le=MAX_WEIGHT_SIZE)]
_VALUES = _object("PNBRQ", _WEIGHT, ("K", Any, 0))  # Each side always has one king, so its value cancels.
_TABLES = _object(_PIECES, _object(GRID.names, _WEIGHT))
_FILE = msgspec.defstruct(
    "File", [("mg_value", _VALUES), ("eg_value", _VALUES), ("mg_table", _TABLES), ("eg_table", _TABLES)]
)


def read_piece_tables(game: Game, path: PathText) -> Model:
    try:
        given = msgspec.to_builtins(msgspec.convert(_respelled(read_json(path), path), _FILE))
    except msgspec.ValidationError as error:
        missing = _MISSING.fullmatch(str(error))
        cause = f"{missing[2] or 'the file'} lacks {missing[1]!r}" if missing else str(error)
        raise SelfplayError(cause, path) from None
    layout = Layout(game, load_groups(game, "material,squares"))
    vector = np.zeros(layout.column_count)
    for phase, prefix in enumerate(("mg", "eg")):
        for letter, piece in _PIECES.items():
            if letter != "K":
                layout.terms[f"material.{piece}"].of(vector)[0, phase] = given[f"{prefix}_value"][letter]
            layout.terms[f"squares.{piece}"].of(vector)[:, phase] = list(given[f"{prefix}_table"][letter].values())
    about = {"description": f"Imported from {Path(path).name}"}
    return Model(layout, vector, scale=CENTIPAWN_SCALE, name=Path(path).stem, about=about)


def _respelled(given: Any, path: PathText) -> Any:
    """With the pieces' letters in upper case, and all other keys in lower case."""
    if not isinstance(given, dict):
        return given
    found = {}
    for name, value in given.items():
        key = name.strip().upper() if name.strip().upper() in _PIECES else name.strip().lower()
        if key in found:
            raise SelfplayError(f"{key!r} is given twice", path)
        found[key] = _respelled(value, path)
    return found
