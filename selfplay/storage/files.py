"""Reading files as people save them, and writing files so that a crash leaves the old one whole."""

import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from bs4 import UnicodeDammit

from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.limits import MAX_FILE_BYTES, MAX_NESTING

PathText = str | os.PathLike[str]

_PACKAGE = Path(__file__).resolve().parent.parent
# features/ and models/ lie inside the package in a wheel, and beside it in a checkout.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

_LONE_ZERO = re.compile("\0(?<!\0\0)(?!\0)")  # Runs of zeros are damage, and stay to be reported.
_JSON_STRING = re.compile(r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?')
_NOT_LAYOUT = bytes(set(range(256)) - set(b"[]{}\n"))
_DEPTH_STEPS = bytes.maketrans(b"[{]}\n", b"\x01\x01\xff\xff\x00")


class WriteError(SelfplayError):
    """A file could not be written, as on a full disk. What was there before is unharmed."""


def reason(error: Exception) -> object:
    """The system's words for an error, without its number and file name."""
    return getattr(error, "strerror", None) or error


def read_bytes(path: PathText) -> bytes:
    """A whole file, if it is within the size limit."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SelfplayError(f"cannot read it: {reason(error)}", path) from None
    if len(data) > MAX_FILE_BYTES:
        raise SelfplayError(f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB", path)
    return data


def decoded(data: bytes) -> UnicodeDammit:
    """Read as its byte-order mark says, else as the first of these encodings that fits. Nothing is guessed."""
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])


def decode(data: bytes) -> str:
    """Text with plain line ends, and without the zero that unmarked UTF-16 has beside each letter."""
    text = decoded(data).unicode_markup if data else ""
    return _LONE_ZERO.sub("", text or "").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathText) -> str:
    return decode(read_bytes(path))


def read_json(path: PathText) -> Any:
    return parse_json(read_text(path), path)


def parse_json(text: str, path: PathText) -> Any:
    """JSON in which no key is repeated and nesting is within the limit."""
    _check_nesting(text, path)

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise SelfplayError(f"{quoted(key)} is given twice", path, line_of_key(text, key))
            found[key] = value
        return found

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise SelfplayError(f"not valid JSON: {error.msg} (column {error.colno})", path, error.lineno) from None
    except SelfplayError:
        raise
    except ValueError:
        raise SelfplayError("a number has too many digits", path) from None


def line_of_key(text: str, key: str) -> int | None:
    """The line of JSON text on which `key` last stands."""
    at = text.rfind(json.dumps(key, ensure_ascii=False))
    return text.count("\n", 0, at) + 1 if at >= 0 else None


def _check_nesting(text: str, path: PathText) -> None:
    marks = _JSON_STRING.sub("", text).encode(errors="replace").translate(_DEPTH_STEPS, _NOT_LAYOUT)
    is_too_deep = np.frombuffer(marks, np.int8).cumsum(dtype=np.int32) > MAX_NESTING
    if is_too_deep.any():
        line = marks.count(0, 0, is_too_deep.argmax()) + 1
        raise SelfplayError(f"nested more deeply than the limit of {MAX_NESTING}", path, line)


@contextmanager
def atomic_file(path: PathText) -> Iterator[IO[bytes]]:
    """A file to write, which takes the place of `path` only once it is whole and on the disk."""
    target = Path(path)
    draft = target.parent / f".{target.name[:100]}.{secrets.token_hex(4)}.part"
    if "\0" in str(target):
        raise WriteError("cannot write it: its name has a null character", path)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
        _sync_folder(target.parent)
    except OSError as error:
        raise WriteError(f"cannot write it: {reason(error)}", path) from None
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """Makes a renaming last through a power cut, where the system can: Windows and some network drives cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove_drafts(folder: Path, name: str = "*") -> None:
    """Clears away what killed processes were writing there. `name` is a pattern for the files they were meant for."""
    for draft in folder.glob(f".{name}.{'[0-9a-f]' * 8}.part"):
        with suppress(OSError):
            draft.unlink()


def write_file(path: PathText, content: bytes | str) -> None:
    with atomic_file(path) as file:
        file.write(content.encode("utf-8", errors="replace") if isinstance(content, str) else content)
