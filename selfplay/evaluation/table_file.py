"""The compact file beside a model that holds its large tables.

It is a format line, then the tables' weights in order as little-endian doubles, compressed with Zstandard. Its name
has its hash in it, so a crash between writing it and the JSON leaves the old pair whole.
"""

import glob
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from selfplay.evaluation.layout import Layout, Placed
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import read_bytes, write_file

LARGE_TERM = 2000  # entries; a smaller term is written in the JSON itself
_HEADER = b"selfplay-tables 1\n"
_HEAD_BYTES = 2**20  # of a model, within which it names its tables


class TablesEntry(msgspec.Struct):
    """What a model's file has under "tables"."""

    file: str
    sha256: str
    terms: list[str]


@contextmanager
def write_tables(terms: list[Placed], vector: NDArray[np.float64], model_path: Path) -> Iterator[dict[str, Any]]:
    """Writes the file and gives the model's "tables" entry. Once the model is written, its older tables go."""
    if not terms:
        yield {}
        return
    weights = np.concatenate([vector[placed.columns] for placed in terms]) + 0.0
    data = _HEADER + zstandard.compress(weights.astype("<f8").tobytes())
    digest = hashlib.sha256(data).hexdigest()
    name = f"{model_path.stem}.{digest[:12]}.tables"
    write_file(model_path.with_name(name), data)
    yield {"tables": {"file": name, "sha256": digest, "terms": [placed.name for placed in terms]}}
    for older in model_path.parent.glob(f"{glob.escape(model_path.stem)}.{'[0-9a-f]' * 12}.tables"):
        with suppress(OSError):
            if older.name != name and not _is_wanted(older, model_path.stem):
                older.unlink()


def _is_wanted(tables: Path, stem: str) -> bool:
    """Whether another model beside it, such as a copy made by hand, names this file."""
    others = [*tables.parent.glob("*.json"), *tables.parent.glob(f"*{glob.escape(stem)}*")]
    ending = tables.name[len(stem) :].encode()
    for other in others:
        if other.is_file():
            with other.open("rb") as file:
                if ending in file.read(_HEAD_BYTES):
                    return True
    return False


def read_tables(entry: TablesEntry, model_path: Path, layout: Layout, vector: NDArray[np.float64]) -> None:
    """Fills in `vector` from the file that a model's "tables" entry names."""
    if not entry.file.endswith(".tables") or Path(entry.file).name != entry.file:
        raise SelfplayError('"tables" must name a .tables "file" in the same folder as the model')
    if not layout.terms.keys() >= set(entry.terms):
        raise SelfplayError(f'"tables" must list "terms" of this model, not {quoted(entry.terms)}')
    path = model_path.with_name(entry.file)
    data = read_bytes(path)
    if hashlib.sha256(data).hexdigest() != entry.sha256 or not data.startswith(_HEADER):
        raise SelfplayError(f"it is damaged, or does not belong to {model_path.name}", path)
    reader = zstandard.ZstdDecompressor().stream_reader(data[len(_HEADER) :])
    try:
        for term in entry.terms:
            part = vector[layout.terms[term].columns]
            part[:] = np.frombuffer(reader.read(part.nbytes), "<f8").reshape(part.shape)
        if reader.read(1):
            raise ValueError
    except (ValueError, zstandard.ZstdError):
        raise SelfplayError("its tables do not fit the model's terms", path) from None
