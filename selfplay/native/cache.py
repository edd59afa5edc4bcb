"""The compile cache: one checksummed file of machine code for each fingerprint.

A file is named after its content and replaced atomically, so processes that race all write the same thing.
"""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs.unix import Unix
from platformdirs.windows import Windows

from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import write_file

_MAGIC = b"selfplay code 1\n"
_MAX_FILES = 2000  # about 100 MB


def cache_folder() -> Path | None:
    """Where machine code is kept; None if the user has no home. It is never inside the install."""
    if chosen := os.environ.get("SELFPLAY_CACHE_DIR"):
        return Path(chosen)
    if numbas := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(numbas, "selfplay")
    # Unix on macOS too, where the cache is in ~/.cache.
    folders = (Windows if sys.platform == "win32" else Unix)("selfplay", appauthor=False, opinion=False)
    with suppress(RuntimeError):
        return folders.user_cache_path.expanduser()
    return None


def _header(key: str, code: bytes) -> bytes:
    return _MAGIC + hashlib.sha256(key.encode() + code).digest()


def read_code(key: str) -> bytes | None:
    """What was stored under `key`; None if it is missing or damaged."""
    folder = cache_folder()
    try:
        data = (folder / f"{key}.code").read_bytes() if folder else b""
    except OSError:
        return None
    code = data[len(_header(key, b"")) :]
    return code if data.startswith(_header(key, code)) else None


def store_code(key: str, code: bytes) -> bool:
    """Stores `code` if there is somewhere to write, and says whether there was."""
    folder = cache_folder()
    if folder is None:
        return False
    try:
        write_file(folder / f"{key}.code", _header(key, code) + code)
    except SelfplayError:
        return False
    _drop_oldest(folder)
    return True


def _drop_oldest(folder: Path) -> None:
    with suppress(OSError):
        files = list(folder.glob("*.code"))
        if len(files) > _MAX_FILES:
            for file in sorted(files, key=lambda file: file.stat().st_atime)[: _MAX_FILES // 4]:
                file.unlink()
