"""Finds a model by its name, and reads it."""

import dataclasses
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from selfplay.evaluation.carrying import tell_of_edit
from selfplay.evaluation.groups import built_in_groups, load_group, load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_format import parse_document, reference_to
from selfplay.evaluation.search_constants import checked_constants
from selfplay.evaluation.table_file import read_tables
from selfplay.evaluation.weights import WeightSetter
from selfplay.rules.contract import Game
from selfplay.rules.definition import Definition
from selfplay.rules.loader import load_game, names_a_file, names_a_game
from selfplay.rules.parameters import read_parameters
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.files import BUNDLED, PathText, line_of_key, read_text
from selfplay.storage.limits import MAX_WEIGHT_SIZE, real_number
from selfplay.storage.sources import Source, named_edit, permitted_source

__all__ = [
    "bundled_models",
    "load_model",
    "read_model",
    "reference_to",
    "stored_game",
    "textbook_model",
    "with_named_edit",
    "zero_model",
]


def load_model(name: PathText | Model) -> Model:
    """A model from its file or its run's folder, or a bundled one such as `chess/textbook`."""
    if isinstance(name, Model):
        return name
    text = os.fspath(name)
    if os.path.isfile(text):  # noqa: PTH113 (unlike Path's, it never raises on a strange name)
        return with_named_edit(read_model(Path(text), text))
    if os.path.isfile(Path(text, "model.json")):  # noqa: PTH113
        return with_named_edit(read_model(Path(text, "model.json"), text))
    game, _, kind = text.rpartition("/")
    if kind.lower() == "zero" and names_a_game(game):
        return zero_model(load_game(game))
    if kind.lower() == "textbook" and names_a_game(game) and (textbook := textbook_model(load_game(game))):
        return textbook
    if kind.lower() == "textbook" and names_a_file(game):
        raise SelfplayError('it declares no textbook weights; give Game a textbook={"group.term": weight, ...}', game)
    if text.lower() in bundled_models():
        return read_model(BUNDLED / "models" / f"{text.lower()}.json", text.lower())
    if names_a_game(game) and not names_a_file(game):
        choices = [known for known in bundled_models() if known.startswith(f"{game.lower()}/")]
        choices += [f"{game.lower()}/textbook"] * bool(textbook_model(load_game(game)))
        raise SelfplayError(unknown("model", text, dict.fromkeys([*choices, f"{game.lower()}/zero"])))
    raise SelfplayError("no such model file, and no bundled model of that name, such as GAME/learned", text)


def bundled_models() -> list[str]:
    return sorted(f"{file.parent.name}/{file.stem}" for file in (BUNDLED / "models").glob("*/*.json"))


def textbook_model(game: Game) -> Model | None:
    """The game's hand-designed model, if it has one."""
    name = f"{game.name}/textbook"
    if game.textbook:
        return _declared_textbook(game, name)
    bundled = f"{game.name.partition(':')[0]}/textbook"  # It serves the game with any parameters.
    is_bundled = game.is_built_in and bundled in bundled_models()
    return read_model(BUNDLED / "models" / f"{bundled}.json", name, game) if is_bundled else None


def _declared_textbook(game: Game, name: str) -> Model:
    weights = {str(weight): value for weight, value in game.textbook.items()}
    scale = weights.pop("scale", None)
    try:
        everything = Layout(game, load_groups(game, built_in_groups(game)))
        Model(everything).with_weights(weights)  # A wrong name is then answered with all the right ones.
        used = {weight.partition(".")[0].strip().lower() for weight in weights}
        layout = Layout(game, [group for group in everything.groups if group.name in used])
        return Model(layout, link=game.recipe.link, scale=scale, name=name).with_weights(weights)
    except SelfplayError as error:
        raise SelfplayError(f"in the textbook weights: {error.cause}", getattr(game.source, "path", None)) from None


def with_named_edit(model: Model) -> Model:
    """If the user has named the model's game file since it was edited, the model for its new text."""
    old = model.game.source
    edit = old and named_edit(old.name, old.sha256, in_place=True)
    return model.for_game(load_game(dataclasses.replace(edit, parameters=old.parameters))) if old and edit else model


def zero_model(game: Game) -> Model:
    """A model that knows only wins and losses."""
    return Model(Layout(game, ()), link=game.recipe.link, name=f"{game.name}/zero")


def resolve_reference(reference: Any, stored_in: PathText) -> str | Source:
    """A built-in name, or a file that the user has allowed. A bare file name is refused: it would be run unasked."""
    if isinstance(reference, str) and not names_a_file(reference.strip()):
        return reference
    if isinstance(reference, dict) and all(isinstance(reference.get(key), str) for key in ("file", "sha256")):
        return permitted_source(reference["file"], reference["sha256"], stored_in)
    raise SelfplayError(f'{quoted(reference)} must be a built-in name, or an object with "file" and "sha256"')


def stored_game(reference: Any, stored_in: PathText) -> Game:
    """The game that `reference_to` described."""
    if isinstance(reference, dict) and "text" in reference:
        parts = [reference.get(key) for key in ("file", "name", "text")]
        if not all(isinstance(part, str) for part in parts):
            raise SelfplayError('a game with a "text" must have a "file" and a "name", and all must be strings')
        return load_game(Definition(*map(str, parts)))
    found = resolve_reference(reference, stored_in)
    return _with_parameters(found, reference) if isinstance(found, Source) else load_game(found)


def _with_parameters(source: Source, reference: dict[str, Any]) -> Game:
    return load_game(dataclasses.replace(source, parameters=read_parameters(str(reference.get("parameters", "")))))


def _game_of(reference: Any, path: Path) -> tuple[Game, bool]:
    """Also whether it is an edit that the user has named, standing in for a text that is lost or not trusted."""
    try:
        return stored_game(reference, path), False
    except SelfplayError:
        edit = isinstance(reference, dict) and named_edit(str(reference.get("file")), str(reference.get("sha256")))
        if not edit:
            raise
        return _with_parameters(edit, reference), True


def read_model(path: Path, name: str, for_game: Game | None = None) -> Model:
    """Unless a game is given, with the very text of the game that it was made with, if that can be had."""
    text = read_text(path)
    document = parse_document(text, path)
    key = "game"  # the one being read, so that an error can give its line
    try:
        game, is_edited = (for_game, False) if for_game else _game_of(document.game, path)
        key = "features"
        kept = [
            one for one in document.features if not is_edited or isinstance(one, dict) or one in built_in_groups(game)
        ]
        layout = Layout(game, [load_group(game, resolve_reference(group, path)) for group in kept])
        key = "stages"
        if document.stages not in (None, list(layout.phases)):
            raise SelfplayError(f"the phases of {game.name} are {json.dumps(layout.phases)}")
        key = "tables"
        vector = np.zeros(layout.column_count)
        if document.tables:
            read_tables(document.tables, path, layout, vector)
        setter = WeightSetter(layout, vector)
        lost = [weight for weight in document.weights if is_edited and not setter.knows(weight)]
        for key in document.weights.keys() - set(lost) if lost else document.weights:
            setter.set(key, document.weights[key])
        if is_edited:
            tell_of_edit(name, game, list(dict.fromkeys(weight.partition("[")[0] for weight in lost)))
        key = "scale"
        scale = None if document.scale is None else real_number("the scale", document.scale, 1e-6, MAX_WEIGHT_SIZE)
        key = "search"
        search = checked_constants(document.search)
        key = "link"
        return Model(layout, vector, document.link.lower(), scale, name, document.about, search)
    except SelfplayError as error:
        if error.path is not None:
            raise
        raise SelfplayError(error.cause, path, line_of_key(text, key)) from None
