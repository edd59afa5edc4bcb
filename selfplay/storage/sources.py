"""Python files that hold a game or a feature group: reading them, running them, and who may run them.

A file runs only if the user has named it, now or earlier, with exactly this content. A stored model or run records the
file's name and hash and keeps a copy beside itself, but can never make it run.
"""

import ast
import builtins
import dataclasses
import functools
import hashlib
import logging
import os
import re
import shlex
import sys
import traceback
import types
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from selfplay.storage import trust_list
from selfplay.storage.constants import with_constants
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import PathText, read_text, write_file
from selfplay.storage.loop_guard import guard_loops

_log = logging.getLogger("selfplay")
_named: dict[str, "Source"] = {}  # by hash: the files that the user has named to this process
_VOCABULARIES = "selfplay.vocabulary."
_NEVER_HELPERS = sys.stdlib_module_names | {"numba", "numpy", "selfplay"}
# Numba would compile the real print into a call that hangs. This one still works outside compiled code.
_PRINT = functools.partial(print)


@dataclass(frozen=True)
class Source:
    """A file's text. It travels to workers whole, so they need no shared disk."""

    name: str  # the file's name, without folders
    text: str
    path: str = field(compare=False)  # where it was read, for messages
    helpers: tuple[tuple[str, str], ...] = ()  # the name and text of each file beside it that it imports
    parameters: tuple[tuple[str, str], ...] = ()  # other values for its constants, which do not enter its hash

    @classmethod
    def read(cls, path: PathText) -> "Source":
        text = read_text(path)
        helpers = dict[str, str]()
        waiting = list(_imports(text))
        while waiting:
            helper = Path(path).with_name(f"{waiting.pop()}.py")
            if helper.name not in (*helpers, Path(path).name) and os.path.isfile(helper):  # noqa: PTH113
                helpers[helper.name] = read_text(helper)
                waiting += _imports(helpers[helper.name])
        return cls(Path(path).name, text, str(path), tuple(sorted(helpers.items())))

    @property
    def sha256(self) -> str:
        """Of the decoded text and its helpers', so that line ends and a byte-order mark make no difference."""
        parts = [self.text, *(part for helper in self.helpers for part in helper)]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()

    def run(self, given: Mapping[str, Any]) -> types.ModuleType:
        """Runs the file as a module in which the `given` names need no import."""
        texts, modules = dict(self.helpers), dict[str, types.ModuleType]()

        def load(name: str, text: str, path: str) -> types.ModuleType:
            module = modules[name] = types.ModuleType(f"_selfplay_file_{self.sha256[:12]}_{len(modules)}")
            own_builtins = vars(builtins) | {"__import__": import_helper}
            vars(module).update(given, print=_PRINT, __file__=path, __builtins__=own_builtins)
            sys.modules[module.__name__] = module
            _execute(text, path, module, self.parameters if name == self.name else ())
            return module

        def import_helper(module: str, *rest: Any, **named: Any) -> types.ModuleType:
            """Helpers run from the text that was hashed, never from the disk or from Python's cache of modules."""
            name = f"{module}.py"
            if name not in texts:
                found = builtins.__import__(module, *rest, **named)
                return _overlaid(found, given) if found.__name__.startswith(_VOCABULARIES) else found
            return modules.get(name) or load(name, texts[name], str(Path(self.path).with_name(name)))

        return load(self.name, self.text, self.path)


def _overlaid(vocabulary: types.ModuleType, given: Mapping[str, Any]) -> types.ModuleType:
    """A game's vocabulary, as it is for the size of board or the variant that the file is run for."""
    module = types.ModuleType(vocabulary.__name__)
    vars(module).update(vars(vocabulary))
    if set(vocabulary.__all__) <= given.keys():
        vars(module).update(given)
    return module


def _imports(text: str) -> Iterator[str]:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # Running the file reports it.
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]
            yield from (name for name in names if name.isidentifier() and name not in _NEVER_HELPERS)


def _execute(text: str, path: str, module: types.ModuleType, parameters: tuple[tuple[str, str], ...]) -> None:
    try:
        tree = guard_loops(with_constants(ast.parse(text, path), parameters, path))
        vars(module)["__syntax_tree__"] = tree  # for the compiler
        exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        raise SelfplayError(f"not valid Python: {error.msg}", error.filename or path, error.lineno) from None
    except (Exception, SystemExit) as error:
        if isinstance(error, SelfplayError) and (error.line is not None or error.path == path):
            raise
        lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == path]
        cause = str(error) if isinstance(error, SelfplayError) else f"{type(error).__name__}: {error}"
        raise SelfplayError(cause, path, lines[-1] if lines else None) from None


def named_source(path: PathText) -> Source:
    """Reads a file that the user has named, which lets models that use it, as it is now, be loaded from now on."""
    source = Source.read(path)
    _named.pop(source.sha256, None)  # so that the latest comes last
    _named[source.sha256] = source
    try:
        trust_list.add(source.sha256, str(Path(path).resolve()))
    except SelfplayError as error:
        _warn_once(f"{source.name} is trusted only until this program ends ({error}); set SELFPLAY_TRUST_DIR")
    return source


def permitted_source(name: str, sha256: str, wanted_by: PathText) -> Source:
    """The file that a stored model or run asks for, if it can be found and the user has allowed it to run."""
    if not re.fullmatch(r"[^/\\\x00-\x1f]{1,200}\.[pP][yY]", name) or not re.fullmatch(r"[0-9a-f]{64}", sha256):
        raise SelfplayError(f'{quoted(name)} must be a .py file\'s name, without folders, and "sha256" its hash')
    if sha256 in _named:
        return dataclasses.replace(_named[sha256], name=name)
    original = trust_list.place_of(sha256)
    places: list[PathText] = [*([original] if original else []), *_copies(name, sha256, wanted_by), name]
    found = [Source.read(place) for place in places if os.path.isfile(place)]  # noqa: PTH113 (it never raises)
    source = next((source for source in found if source.sha256 == sha256), None)
    if source is None:
        raise SelfplayError(_why_not_found(name, original, found), wanted_by)
    if original is None:
        advice = f"read it, then allow it once with --trust {shlex.quote(source.path)} (trust=[...] in selfplay.load)"
        raise SelfplayError(f"it uses the Python code in {name!r}, which you have not trusted; {advice}", wanted_by)
    if found[0] is not source and found[0].path == original and found[0].sha256 not in _named:
        _warn_once(f"{original} has changed since {wanted_by} was made; the text it was made with is {source.path}")
    return dataclasses.replace(source, name=name)


def named_edit(name: str, sha256: str, in_place: bool = False) -> Source | None:
    """The latest other text that the user has named to this process under this file's name or, `in_place`, its path."""
    place = trust_list.place_of(sha256) if in_place else None
    edits = [one for one in _named.values() if one.name == name and place in (None, str(Path(one.path).resolve()))]
    return edits[-1] if edits and edits[-1].sha256 != sha256 and (place or not in_place) else None


def is_current(source: Source) -> bool:
    """Whether the file that the user once named still has this text."""
    place = trust_list.place_of(source.sha256)
    return bool(place and os.path.isfile(place) and Source.read(place).sha256 == source.sha256)  # noqa: PTH113


def _why_not_found(name: str, original: str | None, others: list[Source]) -> str:
    if not others:
        last_seen = f" (it was last at {original})" if original else ""
        return f"it needs the file {name!r}, which is missing{last_seen}; put that file in the same folder"
    return (
        f"{others[0].path}, or a file that it imports, has changed since this was made with it; bring back the old "
        f"text or, if the weights still mean the same, name the new text with --trust (for features, also set "
        f'"sha256" to {others[0].sha256})'
    )


def _copies(name: str, sha256: str, stored_file: PathText) -> tuple[Path, Path]:
    """Where a stored file's copy may lie: beside it or, if that name was taken, in a folder of its own."""
    folder = Path(stored_file).parent
    return folder / name, folder / f"{Path(name).stem}.{sha256[:12]}" / name


def keep_beside(source: Source, stored_file: PathText) -> None:
    """Copies a source next to a file that refers to it, so that their folder can be moved. It overwrites nothing."""
    for place in _copies(source.name, source.sha256, stored_file):
        texts = {place.with_name(name): text for name, text in (*source.helpers, (source.name, source.text))}
        present = [path for path in texts if os.path.lexists(path)]
        if all(path.is_file() and read_text(path) == texts[path] for path in present):
            for path in texts.keys() - present:
                write_file(path, texts[path])
            return


@functools.cache
def _warn_once(message: str) -> None:
    _log.warning("%s", message)
