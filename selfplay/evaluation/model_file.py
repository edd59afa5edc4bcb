"""Models as versioned JSON that a person can read and write. docs/models.md describes the format."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.groups import Group, load_group
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.table_file import LARGE_TERM, read_tables, write_tables
from selfplay.rules.contract import Game
from selfplay.rules.loader import load_game, names_a_game
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.files import BUNDLED, PathText, line_of_key, parse_json, read_text, write_file
from selfplay.storage.limits import MAX_WEIGHT_SIZE, real_number
from selfplay.storage.sources import Source, keep_beside, permitted_source

FORMAT, VERSION = "selfplay-model", 1
_KEYS = ("format", "version", "about", "game", "features", "link", "scale", "stages", "tables", "weights")


def load_model(name: PathText | Model) -> Model:
    """A model from its file or its run's folder, or a bundled one such as `chess/textbook`."""
    if isinstance(name, Model):
        return name
    text = os.fspath(name)
    if os.path.isfile(text):  # noqa: PTH113 (unlike Path's, it never raises on a strange name)
        return _Reader(Path(text), text).model()
    if os.path.isfile(Path(text, "model.json")):  # noqa: PTH113
        return _Reader(Path(text, "model.json"), text).model()
    game, _, kind = text.rpartition("/")
    if kind.lower() == "zero" and names_a_game(game):
        return zero_model(load_game(game))
    if text.lower() in bundled_models():
        return _Reader(BUNDLED / "models" / f"{text.lower()}.json", text.lower()).model()
    if names_a_game(game) and not game.lower().endswith(".py"):
        choices = [known for known in bundled_models() if known.startswith(f"{game.lower()}/")]
        raise SelfplayError(unknown("model", text, [*choices, f"{game.lower()}/zero"]))
    raise SelfplayError("no such model file, and no bundled model of that name, such as GAME/learned", text)


def bundled_models() -> list[str]:
    return sorted(f"{file.parent.name}/{file.stem}" for file in (BUNDLED / "models").glob("*/*.json"))


def zero_model(game: Game) -> Model:
    """A model that knows only wins and losses."""
    return Model(Layout(game, ()), link=game.recipe.link, name=f"{game.name}/zero")


def reference_to(thing: Game | Group) -> str | dict[str, str]:
    """How a stored file names a game or a feature group."""
    return {"file": thing.source.name, "sha256": thing.source.sha256} if thing.source else thing.name


def resolve_reference(reference: Any, stored_in: PathText) -> str | Source:
    """A built-in name, or a file that the user has allowed. A bare file name is refused: it would be run unasked."""
    if isinstance(reference, str) and not reference.strip().lower().endswith(".py"):
        return reference
    if isinstance(reference, dict) and all(isinstance(reference.get(key), str) for key in ("file", "sha256")):
        return permitted_source(reference["file"], reference["sha256"], stored_in)
    raise SelfplayError(f'{quoted(reference)} must be a built-in name, or an object with "file" and "sha256"')


class _Reader:
    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name
        self.text = read_text(path)
        self.key = "format"  # the one being read, so that an error can give its line

    def model(self) -> Model:
        document = parse_json(self.text, self.path)
        try:
            return self._model_from(document)
        except SelfplayError as error:
            if error.path is not None:
                raise
            raise SelfplayError(error.cause, self.path, line_of_key(self.text, self.key)) from None

    def _get(self, document: dict[str, Any], key: str, kind: Any, default: Any = None) -> Any:
        self.key = key
        if key not in document and default is None:
            raise SelfplayError(f'"{key}" is missing')
        value = document.get(key, default)
        if not isinstance(value, kind):
            raise SelfplayError(f'"{key}" cannot be {quoted(value)}')
        return value

    def _model_from(self, document: Any) -> Model:
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise SelfplayError(f'not a model: it must be a JSON object with "format": "{FORMAT}"')
        if (version := self._get(document, "version", int)) != VERSION:
            raise SelfplayError(f"the model has format version {version}, and this selfplay reads version {VERSION}")
        for self.key in document:
            if self.key not in _KEYS:
                raise SelfplayError(unknown("key", self.key, _KEYS))
        game = load_game(resolve_reference(self._get(document, "game", str | dict), self.path))
        names = self._get(document, "features", list)
        layout = Layout(game, [load_group(game, resolve_reference(name, self.path)) for name in names])
        if self._get(document, "stages", list, list(layout.phases)) != list(layout.phases):
            raise SelfplayError(f"the phases of {game.name} are {json.dumps(layout.phases)}")
        vector = np.zeros(layout.column_count)
        if tables := self._get(document, "tables", dict, {}):
            read_tables(tables, self.path, layout, vector)
        self._read_weights(self._get(document, "weights", dict), layout, vector)
        about = self._get(document, "about", dict, {})
        scale = real_number("the scale", self._get(document, "scale", int | float, 1.0), 1e-6, MAX_WEIGHT_SIZE)
        return Model(layout, vector, self._get(document, "link", str, "logistic").lower(), scale, self.name, about)

    def _read_weights(self, weights: dict[str, Any], layout: Layout, vector: NDArray[np.float64]) -> None:
        seen = set()
        for self.key, value in weights.items():
            placed, entry = layout.find(self.key)
            if (placed.name, entry) in seen:
                raise SelfplayError(f"{quoted(self.key)} is given twice")
            seen.add((placed.name, entry))
            values = value if isinstance(value, list) else [value]
            if len(values) not in (1, placed.phases):
                several = f", or one for each of {', '.join(layout.phases)}" * (placed.phases > 1)
                raise SelfplayError(f"{quoted(self.key)} takes one number{several}")
            what = f"the weight of {quoted(self.key)}"
            placed.of(vector)[entry] = [real_number(what, one, -MAX_WEIGHT_SIZE, MAX_WEIGHT_SIZE) for one in values]


def save_model(model: Model, path: PathText) -> None:
    """One weight a line; those that are zero are left out. The user's files that it needs are copied beside it."""
    layout = model.layout
    head: dict[str, Any] = {"format": FORMAT, "version": VERSION, "about": model.about}
    head |= {"game": reference_to(model.game), "features": [reference_to(group) for group in layout.groups]}
    head |= {"link": model.link, "scale": model.scale, "stages": layout.phases}
    large = [placed for placed in layout.terms.values() if placed.term.size >= LARGE_TERM]
    lines = [
        f"  {json.dumps(placed.entry_name(entry))}: {json.dumps(values if len(set(values)) > 1 else values[0])}"
        for placed in layout.terms.values()
        if placed not in large
        for entry, values in enumerate((placed.of(model.vector) + 0.0).tolist())
        if any(values)
    ]
    for source in filter(None, (model.game.source, *(group.source for group in layout.groups))):
        keep_beside(source, path)
    with write_tables(large, model.vector, Path(path)) as tables:
        fields = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in (head | tables).items()]
        fields.append(' "weights": {\n' + ",\n".join(lines) + "\n }")
        write_file(path, "{\n" + ",\n".join(fields) + "\n}\n")
