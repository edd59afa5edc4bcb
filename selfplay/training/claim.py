"""Taking a run's folder for this process, to start the run or to go on with it."""

import dataclasses
import itertools
import json
import logging
import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import filelock

from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.files import WriteError, remove_drafts
from selfplay.training.run import DamagedRecordError, RunFolder, is_run, published

_log = logging.getLogger("selfplay")

_LOCK = ".lock"
_OF_THE_SYSTEM = ("lost+found", "Thumbs.db", "desktop.ini")


@contextmanager
def claimed(wanted: RunFolder) -> Iterator[RunFolder]:
    """A new run, or the stored one if it has the same settings."""
    with _locked(wanted.path):
        try:
            yield _stored(wanted) if is_run(wanted.path) else _begun(wanted)
        except WriteError as error:
            advice = "the run is unharmed, and the same command resumes it once that is mended"
            raise WriteError(f"{error.cause}; {advice}", error.path) from None


def default_folder(game_name: str, command: str, is_same: Callable[[RunFolder], bool]) -> Path:
    """The folder under runs/ that already holds this run, or else a new one."""

    def will_do(folder: Path) -> bool:
        try:
            return not os.path.lexists(folder) or is_same(RunFolder.open(folder))
        except SelfplayError as error:
            return isinstance(error, DamagedRecordError) and published(folder).get("command") == command

    game_name = re.sub(r"[^\w.=+-]+", "-", game_name)  # Windows allows no colon.
    return next(filter(will_do, (Path("runs", f"{game_name}-{number}") for number in itertools.count(1))))


def differences(stored: RunFolder, settings: Mapping[str, object]) -> list[str]:
    """A setting that is newer than the run is not among its own, and so takes its default."""
    there = {"discover": None} | stored.settings  # Only a run that discovers features has this one.
    here = {"discover": None, **settings}
    return [
        f"{name} is {_shown(value)} there and {_shown(here[name])} here"
        for name, value in there.items()
        if here.get(name, value) != value
    ]


def _begun(wanted: RunFolder) -> RunFolder:
    remove_drafts(wanted.path)
    wanted.save()
    return wanted


def _stored(wanted: RunFolder) -> RunFolder:
    try:
        stored = RunFolder.open(wanted.path)
    except DamagedRecordError as error:
        stored = _adopted(wanted, error)
    if found := differences(stored, wanted.settings):
        cause = f"it holds a run with other settings ({'; '.join(found)})"
        command = f"{stored.command} --out {shlex.quote(str(stored.path))}"
        advice = f"choose another folder, or resume it with: {command}"
        if any("(hash " in difference for difference in found):
            advice += f"\nIn place of a file that you have edited since, name the run's own copy in {stored.path}."
        raise SelfplayError(f"{cause}; {advice}", stored.path)
    for folder in (stored.path, *stored.path.glob("generations/*/")):
        remove_drafts(folder)
    return stored


def _adopted(wanted: RunFolder, error: DamagedRecordError) -> RunFolder:
    """A run whose settings are lost is taken to be this one if its games' checksums or its model's command say so."""
    if not wanted.owns_its_games():
        if published(wanted.path).get("command") != wanted.command:
            raise error
        _log.warning("The run in %s has lost its settings, and goes on with today's defaults", wanted.path)
        for generation, index in wanted.stored_batches():
            wanted.adopt_batch(generation, index)
    _log.warning("%s is damaged; making it again from the run's games and models", error.path)
    return dataclasses.replace(wanted, is_salvaged=True)


def _shown(setting: object) -> str:
    match setting:
        case {"file": str(name), "sha256": str(digest)}:
            return f"{name} (hash {digest[:8]})"
        case [*parts] if parts:
            return ",".join(map(_shown, parts))
        case None | []:
            return "not set"
    return json.dumps(setting).strip('"')


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The system drops the lock when its process dies."""
    lock = filelock.FileLock(path / _LOCK, timeout=0)
    try:
        _check_it_is_ours(path)
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise SelfplayError("another process is working on this run", path) from None
    except OSError as error:
        raise SelfplayError(f"cannot use it as a run's folder: {error.strerror}", path) from None
    try:
        yield
    finally:
        lock.release()


def _check_it_is_ours(path: Path) -> None:
    names = [file.name for file in path.iterdir()] if path.exists() else []
    others = sorted(name for name in names if not name.startswith(".") and name not in _OF_THE_SYSTEM)
    if others and not is_run(path):
        raise SelfplayError(f"the folder is not a run, and holds {quoted(others[0])}; choose a new or empty one", path)
