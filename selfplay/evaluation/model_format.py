"""A model's file: versioned JSON that a person can read and write. docs/models.md describes the format."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.groups import Group
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.table_file import LARGE_TERM, TablesEntry, write_tables
from selfplay.rules.contract import Game
from selfplay.rules.parameters import write_parameters
from selfplay.storage.errors import SelfplayError, unknown
from selfplay.storage.files import PathText, line_of_key, parse_json, write_file
from selfplay.storage.outputs import check_not_kept
from selfplay.storage.sources import keep_beside

FORMAT = "selfplay-model"
# Version 2 added "search" and a file's "parameters". A model with neither is written as 1, which every release reads.
VERSION = 2


class Document(msgspec.Struct, kw_only=True):
    """The keys of a model's file, and their types."""

    format: str
    version: int
    about: dict[str, Any] = {}
    game: str | dict[str, Any]
    features: list[str | dict[str, Any]]
    link: str = "logistic"
    scale: float | None = None
    stages: list[Any] | None = None  # the names of the phases
    search: dict[str, Any] = {}
    tables: TablesEntry | None = None
    weights: dict[str, Any]


def parse_document(text: str, path: PathText) -> Document:
    given = parse_json(text, path)

    def error_at(key: str, cause: str) -> SelfplayError:
        return SelfplayError(cause, path, line_of_key(text, key))

    if not isinstance(given, dict) or given.get("format") != FORMAT:
        raise error_at("format", f'not a model: it must be a JSON object with "format": "{FORMAT}"')
    if isinstance(version := given.get("version"), int) and not 1 <= version <= VERSION:
        raise error_at(
            "version", f"the model has format version {version}, and this selfplay reads up to version {VERSION}"
        )
    for key in given:
        if key not in Document.__struct_fields__:
            raise error_at(key, unknown("key", key, Document.__struct_fields__))
    try:
        return msgspec.convert(given | {"tables": given.get("tables") or None}, Document)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        key = re.split(r"\W", place)[0]
        raise error_at(key, f'in "{place[:-1]}": {cause}' if key else cause) from None


def reference_to(thing: Game | Group) -> str | dict[str, str]:
    """How a stored file names a game or a feature group."""
    if isinstance(thing, Game) and (definition := thing.definition):
        return {"file": definition.file, "name": definition.name, "text": definition.text}
    if not (source := thing.source):
        return thing.name
    parameters = {"parameters": write_parameters(source.parameters)} if source.parameters else {}
    return {"file": source.name, "sha256": source.sha256, **parameters}


def write_model(
    path: PathText,
    layout: Layout,
    vector: NDArray[np.float64],
    link: str,
    scale: float | None,
    about: dict[str, Any],
    search: dict[str, int],
) -> None:
    """One weight a line; those that are zero are left out. The user's files that it needs are copied beside it."""
    check_not_kept(path)
    needs_version_2 = search or (layout.game.source and layout.game.source.parameters)
    head: dict[str, Any] = {"format": FORMAT, "version": VERSION if needs_version_2 else 1, "about": about}
    head |= {"game": reference_to(layout.game), "features": [reference_to(group) for group in layout.groups]}
    head |= {"link": link} | ({} if scale is None else {"scale": scale}) | {"stages": layout.phases}
    head |= {"search": search} if search else {}
    large = [placed for placed in layout.terms.values() if placed.term.size >= LARGE_TERM]
    lines = [
        f"  {json.dumps(placed.entry_name(entry))}: {json.dumps(values if len(set(values)) > 1 else values[0])}"
        for placed in layout.terms.values()
        if placed not in large
        for entry, values in enumerate((placed.of(vector) + 0.0).tolist())
        if any(values)
    ]
    for source in filter(None, (layout.game.source, *(group.source for group in layout.groups))):
        keep_beside(source, path)
    with write_tables(large, vector, Path(path)) as tables:
        fields = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in (head | tables).items()]
        fields.append(' "weights": {\n' + ",\n".join(lines) + "\n }")
        write_file(path, "{\n" + ",\n".join(fields) + "\n}\n")
