"""The check of where a command is to write, before it does its work: no output may replace an input."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, reason

# Files that others refer to, and so are inputs without being named. None is ever an output.
_KEPT = {".py": "Python code", ".ini": "the rules of variants", ".tables": "a model's tables"}


def check_target(out: PathText, inputs: Iterable[object] = ()) -> None:
    """Refuses a folder, a place that cannot be written, and a file that something else needs.

    `inputs` are the command's other arguments as they were given: paths, names, players' commands, options, models and
    runs, or lists of them.
    """
    try:
        target = Path(out).resolve()
        if target.is_dir():
            raise SelfplayError("it is a folder; give a file's name", out)
        if target.exists() and any(os.path.isfile(path) and target.samefile(path) for path in _files_in(inputs)):  # noqa: PTH113
            raise SelfplayError("it is also an input, and would be lost; choose another name", out)
        check_not_kept(out)
        if run := _run_that_owns(target):
            raise SelfplayError(f"it is part of the run {run}, which would be spoiled; choose another name", out)
        folder = next(folder for folder in target.parents if folder.exists())
    except SelfplayError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise SelfplayError(f"cannot write it: {reason(error)}", out) from None
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise SelfplayError(f"cannot write it: {folder} is not a folder that you may write to", out)


def check_not_kept(out: PathText) -> None:
    """Refuses a file of a kind that models and games refer to."""
    for path in (Path(out), Path(os.path.realpath(out))) if os.path.isfile(out) else ():  # noqa: PTH113
        if kind := _KEPT.get(path.suffix.lower()):
            raise SelfplayError(f"it holds {kind}, so it is also an input, and would be lost; choose another name", out)


def _run_that_owns(target: Path) -> Path | None:
    """The run whose record this is, or among whose generations it lies."""
    for part in (target, *target.parents):
        is_in_run = (part.parent / "run.json").is_file() and (part.parent / "generations").is_dir()
        if is_in_run and part.name.lower() in ("run.json", "generations"):
            return part.parent
    return None


def _files_in(given: object) -> Iterator[str]:
    """All that an argument may name. A folder stands for its model, and text for each of its words."""
    if isinstance(given, str | os.PathLike):
        text = os.fspath(given)
        words = [text, text.partition(":")[0], *map(str.strip, text.split(","))]
        with suppress(ValueError):
            words += [part for word in shlex.split(text.partition(":")[2]) for part in (word, *re.split("[=,]", word))]
        for word in filter(None, words):
            yield from (word, str(Path(word, "model.json")))
    elif isinstance(given, Iterable):
        for item in given.values() if isinstance(given, Mapping) else given:
            yield from _files_in(item)
    elif given is not None:  # A run has a path, and a model is named after its file.
        yield from _files_in(getattr(given, "path", None) or getattr(given, "name", None))
