"""The hashes of the Python files that the user has allowed to run, and where each file was.

Each hash is a small file of its own, so processes never have to take turns.
"""

import json
import os
import sys
from pathlib import Path
from typing import Literal

import msgspec
from platformdirs.unix import Unix
from platformdirs.windows import Windows

from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import read_json, write_file


class _Entry(msgspec.Struct):
    format: Literal["selfplay-trust"]
    version: Literal[1]
    path: str


def _folder() -> Path:
    if chosen := os.environ.get("SELFPLAY_TRUST_DIR"):
        return Path(chosen)
    platform = Windows if sys.platform == "win32" else Unix  # On macOS too it is under ~/.config.
    folder = platform("selfplay", appauthor=False, roaming=True).user_config_path / "trusted"
    if not folder.is_absolute():
        raise SelfplayError("there is no home folder for the list of trusted files; set SELFPLAY_TRUST_DIR")
    return folder


def place_of(sha256: str) -> str | None:
    """Where the file with this hash was when it was last named; None if it is not trusted."""
    try:
        return msgspec.convert(read_json(_folder() / f"{sha256}.json"), _Entry).path
    except (SelfplayError, msgspec.ValidationError):
        return None


def add(sha256: str, path: str) -> None:
    if place_of(sha256) != path:
        entry = msgspec.structs.asdict(_Entry("selfplay-trust", 1, path))
        write_file(_folder() / f"{sha256}.json", json.dumps(entry) + "\n")
