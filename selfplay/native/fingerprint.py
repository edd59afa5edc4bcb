"""The key of the compile cache: a hash of everything that can change a program's machine code."""

import dis
import enum
import functools
import hashlib
import inspect
import sys
import sysconfig
import types
import typing
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from selfplay.native.squares import is_squares
from selfplay.native.structs import Linked, Table, field_type, fields_of, is_struct

_PACKAGE = Path(__file__).parent.parent
_NUMBA_KNOWS = {"builtins", "math", "numba", "numpy", "operator"}  # Numba has its own versions of their functions
_INDIRECT = {"getattr", "hasattr", "setattr"}  # With these, any attribute may be reached.
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]
_SCALARS = (int, float, complex, str, bytes, range, types.NoneType, np.generic, np.dtype)


def is_ours(function: Any) -> bool:
    """Whether the function is part of this package, rather than a feature group or a user's game."""
    return (function.__module__ or "").startswith("selfplay.")


def is_compilable(value: object) -> bool:
    """Whether `value` is a function, class or module from outside the standard library, NumPy and Numba."""
    if not isinstance(value, types.ModuleType | types.FunctionType | type):
        return False
    name = value.__name__ if isinstance(value, types.ModuleType) else value.__module__ or ""
    root = name.partition(".")[0]
    return root not in _NUMBA_KNOWS and not (root in sys.stdlib_module_names and _is_in_standard_library(name))


def _is_in_standard_library(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    return file is None or file.startswith(sysconfig.get_path("stdlib"))


def unwrapped(value: Any) -> Any:
    """The function inside Numba's decorator or `functools.cache`, neither of which changes its results."""
    return (
        value.__wrapped__
        if hasattr(value, "__wrapped__")
        and not inspect.isfunction(value)
        and not isinstance(value, types.MethodType)
        and is_compilable(value.__wrapped__)
        else value
    )


def code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    """A function's code, and that of each function inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from code_objects(constant)


def _globals_in(code: types.CodeType) -> list[str]:
    """The global names that the code reads. `dis` would take longer than the rest of a warm start."""
    if len(code.co_names) >= 128:  # Their numbers no longer fit in one byte.
        return list(code.co_names)
    steps = zip(code.co_code[::2], code.co_code[1::2])
    return [code.co_names[argument >> 1] for opcode, argument in steps if opcode == _LOAD_GLOBAL]


@functools.cache
def _source_digest(module: str) -> bytes:
    """The hash of a module's text or, for a package, of all its modules."""
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path.with_suffix(".py")]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


class Fingerprint:
    """A hash of functions' code and of every function, constant and Struct that they reach.

    An attribute of a module, class or object is reached if any of that code mentions its name. Comments, and code
    that is not reached, do not count, so an edit recompiles only the programs that it changes.
    """

    def __init__(self, *values: object) -> None:
        self.names: set[str] = set()  # the globals and attributes that the code mentions
        self.files: set[str] = set()  # the files outside this package that it comes from
        self.linked: list[Linked] = []
        self._hash = hashlib.sha256(_source_digest("selfplay.native"))
        self._seen: dict[int, tuple[int, object]] = {}
        self._owners: list[tuple[Any, set[str]]] = []  # each with its attributes that are not hashed yet
        self._reads_any_name = False
        self._add(values)
        self._add_attributes()

    def __str__(self) -> str:
        return self._hash.hexdigest()[:40]

    def _text(self, *parts: object) -> None:
        self._hash.update(repr(parts).encode())

    def _add(self, value: Any) -> None:
        if type(value) in _SCALARS or type(value) is bool:
            self._text(value)
        elif type(value) is tuple:
            self._text("tuple", len(value))
            for item in value:
                self._add(item)
        elif typing.get_args(value):
            self._add((str(typing.get_origin(value)), typing.get_args(value)))
        elif id(value) in self._seen:
            self._text("again", self._seen[id(value)][0])
        else:
            self._seen[id(value)] = (len(self._seen), value)
            self._add_object(unwrapped(value))

    def _add_object(self, value: Any) -> None:
        if isinstance(value, types.FunctionType) and is_compilable(value):
            self._add_function(value)
        elif isinstance(value, types.ModuleType | types.FunctionType | type) and not is_compilable(value):
            self._text(getattr(value, "__module__", ""), value.__name__)
        elif isinstance(value, Linked):
            self.linked.append(value)
            self._add(("linked", type(value).__name__, type(value)))
        elif is_squares(value):
            self._text("Squares", value.capacity)
        elif isinstance(value, Table):
            self._add((value.kind, value.values))
        else:
            self._add((_contents(value), None if isinstance(value, type | types.ModuleType) else type(value)))
            if is_compilable(value) or is_compilable(type(value)):
                self._owners.append((value, {name for name in dir(value) if not name.startswith("__")}))

    def _add_function(self, function: types.FunctionType) -> None:
        if module := getattr(function, "lowered_in", None):
            self._text(function.__name__, _source_digest(module))
            return
        scope = function.__globals__
        for code in code_objects(function.__code__):
            self._text(code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, code.co_freevars)
            self._text(code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags)
            constants = [c for c in code.co_consts if not isinstance(c, types.CodeType)]
            self._add(tuple(None if c is function.__doc__ else c for c in constants))
            if not is_ours(function):  # An error in such code reports its file and line.
                self.files.add(code.co_filename)
                self._text(Path(code.co_filename).name, list(code.co_lines()))
                self._reads_any_name |= bool(_INDIRECT & set(code.co_names))
            self.names.update(code.co_names)
            self._add(tuple((name, scope[name]) for name in dict.fromkeys(_globals_in(code)) if name in scope))
        self._add((function.__defaults__, function.__kwdefaults__, function.__annotations__, vars(function)))
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The cell is empty.
                self._add(cell.cell_contents)

    def _add_attributes(self) -> None:
        """Goes round until nothing is new, since a method can mention more names."""
        while any(waiting and (self._reads_any_name or self.names & waiting) for _, waiting in self._owners):
            for number, (owner, waiting) in enumerate(self._owners):
                if self._reads_any_name:
                    waiting -= {name for name in waiting - self.names if _is_out_of_reach(owner, name)}
                    self.names |= waiting
                for name in sorted(self.names & waiting):
                    waiting.remove(name)
                    if not (is_struct(owner) and name in fields_of(owner)):
                        self._add((number, name, _attribute(owner, name)))


def _is_out_of_reach(owner: Any, name: str) -> bool:
    """Whether it is of the package's own workings, which `getattr` in a user's code is not meant for."""
    declared = inspect.getattr_static(owner, name, None)
    return (
        name.startswith("_")
        or name == "address"
        or not is_compilable(
            getattr(declared, "__objclass__", owner if isinstance(owner, type | types.ModuleType) else type(owner))
        )
    )


def _attribute(owner: Any, name: str) -> Any:
    """Its value or, for a property, its code."""
    declared = inspect.getattr_static(owner, name, None)
    return declared.fget if isinstance(declared, property) else getattr(owner, name, None)


def _contents(value: Any) -> Any:
    """What a value holds, apart from its named attributes. Its `repr` may leave things out, or show an address."""
    kind: Any = value
    if is_struct(value):
        return tuple((name, at.offset, at.length, field_type(kind, name)) for name, at in fields_of(kind).items())
    if isinstance(value, enum.EnumMeta):
        return tuple(value)
    if isinstance(value, type):
        special = tuple(item for item in vars(value).items() if item[0].startswith("__") and is_compilable(item[1]))
        fields = getattr(value, "_fields", None), getattr(value, "_field_defaults", None)
        return value.__bases__, fields, () if value.__module__.startswith("selfplay.native.") else special
    if isinstance(value, enum.Enum):
        return value.name, value.value
    if isinstance(value, np.ndarray):
        data = tuple(value.flat) if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()
        return str(value.dtype), value.shape, data
    if isinstance(value, Mapping):
        return tuple(value.items()), getattr(value, "default_factory", None)
    if isinstance(value, set | frozenset):  # The order of texts in a set differs from one process to the next.
        return tuple(value if all(isinstance(item, int) for item in value) else sorted(value, key=repr))
    if isinstance(value, tuple | list):
        return tuple(value)
    if isinstance(value, _SCALARS):
        return repr(value)
    if hasattr(value, "is_compile_time_constant"):
        return vars(value)
    if isinstance(value, types.ModuleType) or is_compilable(type(value)):
        return None
    if isinstance(value, types.MethodType):
        return value.__func__, value.__self__
    try:
        parts = value.__reduce_ex__(2)
    except TypeError:  # A file, a lock or the like, which cannot be compiled.
        return None
    return parts if isinstance(parts, str) else tuple(tuple(p) if isinstance(p, Iterator) else p for p in parts)
