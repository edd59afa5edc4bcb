"""The host processor as an LLVM target, and the loader of machine code."""

import ctypes
import functools
import importlib
import json
import os
import sys
import time
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from selfplay.native.faults import Remark

CLOCK_SYMBOL = "selfplay_clock_gettime"
LINKED_PREFIX = "selfplay_linked_"  # and then the name of a Linked class: a variable that holds its address
CLOCK_ID = getattr(time, "CLOCK_MONOTONIC", 0)


@functools.cache
def processor() -> tuple[str, str, str]:
    """LLVM's names for the platform, the processor and its features. NUMBA_CPU_NAME chooses another processor."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    if chosen := os.environ.get("NUMBA_CPU_NAME"):
        return llvm.get_process_triple(), chosen, ""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def has_fast_pext() -> bool:
    """Whether it has BMI2's PEXT and PDEP, and not as the slow microcode of AMD's processors before Zen 3."""
    _, name, features = processor()
    return "+bmi2" in features and name not in ("bdver4", "znver1", "znver2")


def target_machine() -> Any:
    triple, name, features = processor()
    target = llvm.Target.from_triple(triple)
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(name, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True)


def _read_clock(clock: int, reading: Any) -> int:
    """Stands in where the C library has no clock_gettime. It is slower, as it takes the interpreter's lock."""
    reading[0], reading[1] = divmod(time.perf_counter_ns(), 10**9)
    return 0


_portable_clock_gettime = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.POINTER(ctypes.c_int64))(_read_clock)


@functools.cache
def _register_clock() -> None:
    clock = _portable_clock_gettime if sys.platform == "win32" else ctypes.CDLL(None).clock_gettime
    llvm.add_symbol(CLOCK_SYMBOL, ctypes.cast(clock, ctypes.c_void_p).value)


class Code(NamedTuple):
    """A compiled program."""

    object_file: bytes
    needs_numba: bool  # whether it calls Numba's run-time helpers
    remarks: list[Remark]

    def to_bytes(self) -> bytes:
        return json.dumps([self.needs_numba, self.remarks]).encode() + b"\n" + self.object_file

    @classmethod
    def from_bytes(cls, data: bytes) -> "Code":
        header, _, object_file = data.partition(b"\n")
        needs_numba, remarks = json.loads(header)
        return cls(object_file, needs_numba, [Remark(*remark) for remark in remarks])


def load_object(code: Code) -> Any:
    """Puts an object file into memory, where it stays as long as the engine that is returned."""
    _register_clock()
    if code.needs_numba or sys.platform == "win32":  # Numba supplies its own helpers and, on Windows, C's mathematics.
        importlib.import_module("numba.core.registry").cpu_target.target_context.refresh()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    return engine
