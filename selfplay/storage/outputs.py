"""Checks where a command is to write, before it does its work."""

import os
from collections.abc import Iterable
from pathlib import Path

from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, reason


def check_target(out: PathText, inputs: Iterable[PathText] = ()) -> None:
    """Refuses a folder, a place that cannot be written, and a file that is also being read."""
    try:
        target = Path(out).resolve()
        if target.is_dir():
            raise SelfplayError("it is a folder; give a file's name", out)
        if target.exists() and any(Path(path).exists() and target.samefile(path) for path in inputs):
            raise SelfplayError("it is also an input, and would be lost; choose another name", out)
        folder = next(folder for folder in target.parents if folder.exists())
    except SelfplayError:
        raise
    except (OSError, ValueError) as error:
        raise SelfplayError(f"cannot write it: {reason(error)}", out) from None
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise SelfplayError(f"cannot write it: {folder} is not a folder that you may write to", out)
