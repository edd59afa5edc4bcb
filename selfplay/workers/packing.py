"""Tasks and results as bytes. A model may be megabytes, and many tasks share it, so it is packed apart from them."""

import hashlib
import io
import pickle
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import zstandard

from selfplay.evaluation.model import Model

_packed_models: weakref.WeakKeyDictionary[Model, tuple[str, bytes]] = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class PackedTask:
    data: bytes
    models: dict[str, bytes]  # by the digests that stand for them in `data`

    @classmethod
    def of(cls, thing: object) -> "PackedTask":
        packer = _TaskPacker()
        return cls(packer.pack(thing), packer.models)

    @property
    def digest(self) -> bytes:
        return hashlib.sha256(self.data).digest()


def pack(thing: object) -> bytes:
    return _Packer().pack(thing)


def unpack(data: bytes, models: Mapping[str, Model] | None = None) -> Any:
    """Unpacking can run any code, so this is only for what we have packed."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, digest: str) -> Model:
            return (models or {})[digest]

    return Unpacker(io.BytesIO(zstandard.decompress(data))).load()


class _Packer(pickle.Pickler):
    def __init__(self) -> None:
        self._buffer = io.BytesIO()
        super().__init__(self._buffer, protocol=5)
        self.fast = True  # The bytes then depend on values alone, and not on which of them are one object.

    def pack(self, thing: object) -> bytes:
        self.dump(thing)
        return zstandard.compress(self._buffer.getvalue())


class _TaskPacker(_Packer):
    def __init__(self) -> None:
        super().__init__()
        self.models: dict[str, bytes] = {}

    def persistent_id(self, part: object) -> str | None:
        if not isinstance(part, Model):
            return None
        if part not in _packed_models:
            data = pack(part)
            _packed_models[part] = hashlib.sha256(data).hexdigest(), data
        digest, data = _packed_models[part]
        self.models[digest] = data
        return digest
