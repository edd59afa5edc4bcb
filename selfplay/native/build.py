"""Turns Python functions into machine code that Python and other machine code can call."""

import ctypes
import functools
import importlib.metadata
import logging
import os
import sys
import typing
from collections.abc import Callable
from typing import Any

from selfplay.native import cache, faults, machine
from selfplay.native.fingerprint import Fingerprint
from selfplay.native.squares import Squares
from selfplay.native.structs import Linked, checked_address, element_of
from selfplay.storage.progress import COMPILE_LOG

_log = logging.getLogger("selfplay")
# By fingerprint and Linked Structs. They are never dropped, since Structs hold addresses of the code.
_engines: dict[tuple[object, ...], Any] = {}

_C_TYPES: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool, Squares: ctypes.c_uint64}


class Native:
    """A compiled function. A call releases the interpreter's lock; a `Callable` field of a Struct may hold it."""

    def __init__(self, function: Callable[..., Any], address: int, remarks: list[faults.Remark]) -> None:
        self.address = address
        self.remarks = remarks  # on its whole program
        hints = typing.get_type_hints(function, include_extras=True)
        self._result = hints.pop("return")
        self._kinds = list(hints.values())
        self.signature = self._kinds, self._result
        # status = f(&result, &context, ...), with a Span as its address and its length.
        parameters: list[Any] = [ctypes.c_void_p, ctypes.c_void_p]
        for kind in self._kinds:
            parameters += (
                [ctypes.c_void_p, ctypes.c_int64] if element_of(kind) else [_C_TYPES.get(kind, ctypes.c_void_p)]
            )
        self._call = ctypes.CFUNCTYPE(ctypes.c_int32, *parameters)(address)

    def __call__(self, *arguments: Any) -> Any:
        flat = []
        for kind, argument in zip(self._kinds, arguments, strict=True):
            if kind in _C_TYPES:
                flat.append(argument)
            elif element_of(kind):
                flat += [checked_address(kind, argument), len(argument)]
            else:
                flat.append(checked_address(kind, argument))
        result = _C_TYPES.get(self._result, ctypes.c_void_p)()
        context = faults.fresh_context()
        if status := self._call(ctypes.byref(result), ctypes.byref(context), *flat):
            raise faults.exception_from(status, context)
        if context.cut_short:
            faults.warn_of_cut(context.cut_short)
        return Squares(result.value) if self._result is Squares else result.value


def bounds_checks_forced() -> bool:
    return "1" in (os.environ.get("SELFPLAY_BOUNDSCHECK"), os.environ.get("NUMBA_BOUNDSCHECK"))


@functools.cache
def _toolchain() -> tuple[object, ...]:
    return sys.version, *map(importlib.metadata.version, ("numba", "llvmlite", "numpy")), machine.processor()


def build(title: str, *entries: Callable[..., Any], checked: bool = False) -> dict[str, Native]:
    """Compiles the fully annotated `entries` and all they call, or finds them in the cache. Gives them by name.

    `title` tells the user what is being compiled. With `checked`, a bad index or a division by zero raises.
    """
    checked = checked or bounds_checks_forced()
    fingerprint = Fingerprint(_toolchain(), checked, [(entry.__name__, entry) for entry in entries])
    key = str(fingerprint)
    linked = fingerprint.linked
    faults.remember_files(fingerprint.files)
    if (key, *linked) not in _engines:  # Threads that race compile the same thing, and all use the first to finish.
        code = machine.Code.from_bytes(cache.read_code(key) or _compile(title, entries, checked, key))
        _engines.setdefault((key, *linked), (_link(machine.load_object(code), linked), code.remarks))
    engine, stored_remarks = _engines[key, *linked]
    remarks = [faults.located(remark) for remark in stored_remarks]
    for remark in remarks:
        if remark.sort == "warning":
            faults.warn(remark.file, remark.line, remark.text)
    address_of = engine.get_function_address
    return {entry.__name__: Native(entry, address_of(f"selfplay_{entry.__name__}"), remarks) for entry in entries}


def _link(engine: Any, linked: list[Linked]) -> Any:
    by_name = {type(struct).__name__: struct for struct in linked}
    if len(by_name) < len(linked):
        raise TypeError("a program may use only one instance of each Linked class")
    for name, struct in by_name.items():
        if variable := engine.get_global_value_address(machine.LINKED_PREFIX + name):
            ctypes.c_void_p.from_address(variable).value = struct.address
    return engine


def lazily_built(title: str, entry: Callable[..., Any]) -> Callable[[], Native]:
    """A function that gives `entry` compiled, building it on the first call."""
    return functools.cache(lambda: build(title, entry)[entry.__name__])


def _compile(title: str, entries: tuple[Callable[..., Any], ...], checked: bool, key: str) -> bytes:
    COMPILE_LOG.info("Compiling %s (once; the result is cached)", title)
    try:
        # Numba takes longer to import than everything else together, and a warm start never needs it.
        from selfplay.native.compiler.program import compile_program

        stored = compile_program(entries, checked).to_bytes()
    finally:
        COMPILE_LOG.debug("Done with %s", title)
    if not cache.store_code(key, stored):
        _warn_of_no_cache()
    return stored


@functools.cache
def _warn_of_no_cache() -> None:
    _log.warning("Cannot write to %s, so each start compiles again; set SELFPLAY_CACHE_DIR", cache.cache_folder())
