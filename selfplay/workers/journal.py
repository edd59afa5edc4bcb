"""Lets a match, or any other series of tasks, go on from where an interrupted process left it.

The journal lies in the user's cache, and is named after its first task. It is a format line and then a record for each
result: the task's digest, a checksum, a length, and the packed result. Records are only ever appended, and one that was
cut short fails its checksum. A record serves only a task with the same content, so a result is never stale.
"""

import collections
import hashlib
import itertools
import logging
import os
import struct
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import Any

import filelock

from selfplay.native.cache import cache_folder
from selfplay.native.stopping import Stop
from selfplay.workers.packing import PackedTask, pack, unpack
from selfplay.workers.pool import Result, Task, Workers
from selfplay.workers.release import release

_log = logging.getLogger("selfplay")

_HEADER = b"selfplay-journal 1\n"
_RECORD = struct.Struct("<32s32sI")
_SECONDS_KEPT = 90 * 24 * 3600  # if nobody resumes it


@contextmanager
def resumable(workers: Workers, circumstances: object = None) -> Iterator[Workers]:
    """Workers whose results are kept until the block ends normally, and given again at once to the same tasks.

    `circumstances` is whatever else the results depend on, such as the state of an outside program's file.
    """
    journal = _Journal(circumstances)
    with journal.resources:
        yield _ResumingWorkers(workers, journal)
        journal.is_needed = False


class _ResumingWorkers(Workers):
    def __init__(self, workers: Workers, journal: "_Journal") -> None:
        super().__init__(workers.count)
        self._workers = workers
        self._journal = journal

    @contextmanager
    def map(self, work: Callable[[Task, Stop], Result], tasks: Iterable[Task]) -> Iterator[Iterator[Result]]:
        with ExitStack() as stack:
            yield self._results(work, iter(tasks), stack)

    def _results(self, work: Callable[[Any, Stop], Any], tasks: Iterator[Any], stack: ExitStack) -> Iterator[Any]:
        digests: collections.deque[bytes] = collections.deque()

        def noted(task: Any) -> Any:
            digests.append(PackedTask.of((work, task)).digest)
            return task

        for task in (remaining := map(noted, tasks)):
            if (stored := self._journal.recall(digests[0])) is None:
                for result in stack.enter_context(self._workers.map(work, itertools.chain([task], remaining))):
                    self._journal.record(digests.popleft(), pack(result))
                    yield result
                return
            digests.popleft()
            yield unpack(stored)


class _Journal:
    """It is a convenience, so any trouble with it leaves the work to go on without it."""

    def __init__(self, circumstances: object) -> None:
        self.resources = ExitStack()
        self.is_needed = True
        self._circumstances = circumstances
        self._is_begun = False
        self._file: FileIO | None = None

    def recall(self, digest: bytes) -> bytes | None:
        """The next stored result, if it is for this task. If it is not, the records from there on are dropped."""
        with self._or_going_on_without():
            is_first = not self._is_begun
            self._is_begun = True
            if is_first:
                self._open(digest)
            if self._file and (body := _next_record(self._file, digest)):
                if is_first:
                    _log.info("Resuming from the games played earlier; to start afresh, delete %s", self._file.name)
                return body
        return None

    def record(self, digest: bytes, body: bytes) -> None:
        with self._or_going_on_without():
            data = _RECORD.pack(digest, hashlib.sha256(body).digest(), len(body)) + body
            while self._file and data:
                data = data[self._file.write(data) :]

    @contextmanager
    def _or_going_on_without(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout:
            _log.warning("Another process is playing the same games, so only that one can be resumed")
        except OSError as error:
            self._file = None
            _log.warning("Cannot keep the games for resuming, in %s: %s", cache_folder(), error.strerror or error)

    def _open(self, digest: bytes) -> None:
        if (cache := cache_folder()) is None:
            return
        name = hashlib.sha256(digest + pack((release(), self._circumstances))).hexdigest()[:24]
        path = cache / "unfinished" / f"{name}.journal"
        path.parent.mkdir(parents=True, exist_ok=True)
        _forget_old(path.parent)
        self.resources.enter_context(filelock.FileLock(path.with_suffix(".lock"), timeout=0))
        self.resources.callback(self._tidy, path)
        path.touch()
        self._file = file = self.resources.enter_context(FileIO(path, "r+"))
        if file.read(len(_HEADER)) != _HEADER:
            file.seek(0)
            file.truncate()
            file.write(_HEADER)

    def _tidy(self, path: Path) -> None:
        with suppress(OSError):
            if not self.is_needed or path.stat().st_size <= len(_HEADER):
                path.unlink()
                path.with_suffix(".lock").unlink()


def _next_record(file: FileIO, digest: bytes) -> bytes | None:
    start = file.tell()
    head = file.read(_RECORD.size)
    if len(head) == _RECORD.size:
        task, checksum, length = _RECORD.unpack(head)
        body = file.read(min(length, os.fstat(file.fileno()).st_size))
        if hashlib.sha256(body).digest() != checksum:
            _log.warning("%s: a batch of games is damaged; playing again from there", file.name)
        elif task == digest:
            return body
    file.seek(start)
    file.truncate()
    return None


def _forget_old(folder: Path) -> None:
    for journal in folder.glob("*.journal"):
        with suppress(OSError):
            if time.time() - journal.stat().st_mtime > _SECONDS_KEPT:
                journal.unlink()
                journal.with_suffix(".lock").unlink()
