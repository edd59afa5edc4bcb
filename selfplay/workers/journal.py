"""Lets a match, or any other series of tasks, go on from where an interrupted process left it.

The journal is an SQLite database in the user's cache, named after its first task. It holds each result under the digest
of its task, so a result is never stale.
"""

import collections
import hashlib
import itertools
import logging
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from selfplay.native.cache import cache_folder
from selfplay.native.stopping import Stop
from selfplay.workers.packing import PackedTask, pack, unpack
from selfplay.workers.pool import Result, Task, Workers
from selfplay.workers.release import release

_log = logging.getLogger("selfplay")

_SET_UP = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA synchronous = OFF;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS results (task BLOB PRIMARY KEY, body BLOB, checksum INTEGER);
    COMMIT;
"""
_SECONDS_KEPT = 90 * 24 * 3600  # if nobody resumes it


@contextmanager
def resumable(workers: Workers, circumstances: object = None) -> Iterator[Workers]:
    """Workers whose results are kept until the block ends normally, and given again at once to the same tasks.

    `circumstances` is whatever else the results depend on, such as the state of an outside program's file.
    """
    with closing(_Journal(circumstances)) as journal:
        yield _ResumingWorkers(workers, journal)
        journal.is_needed = False


class _ResumingWorkers(Workers):
    def __init__(self, workers: Workers, journal: "_Journal") -> None:
        super().__init__(workers.count)
        self._workers = workers
        self._journal = journal
        self._serial = 0  # of the latest `map`, so that equal tasks of two of them are both done

    @contextmanager
    def map(self, work: Callable[[Task, Stop], Result], tasks: Iterable[Task]) -> Iterator[Iterator[Result]]:
        self._serial += 1
        with ExitStack() as stack:
            yield self._results(work, iter(tasks), stack)

    def _results(self, work: Callable[[Any, Stop], Any], tasks: Iterator[Any], stack: ExitStack) -> Iterator[Any]:
        digests: collections.deque[bytes] = collections.deque()

        def noted(task: Any) -> Any:
            digests.append(PackedTask.of((self._serial, work, task)).digest)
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
        self.is_needed = False  # whether it holds results that a later process could use
        self._circumstances = circumstances
        self._is_begun = False
        self._path: Path | None = None  # while this process holds the file
        self._database: sqlite3.Connection | None = None

    def recall(self, digest: bytes) -> bytes | None:
        """The stored result of this task, if there is one."""
        with self._or_going_on_without():
            if not self._is_begun:
                self._is_begun = True
                self._open(digest)
            query = "SELECT body, checksum FROM results WHERE task = ?"
            for body, checksum in self._database.execute(query, [digest]) if self._database else ():
                if not isinstance(body, bytes) or zlib.crc32(body) != checksum:
                    _log.warning("%s: a batch of games is damaged; playing again from there", self._path)
                    return None
                if not self.is_needed:
                    _log.info("Resuming from the games played earlier; to start afresh, delete %s", self._path)
                self.is_needed = True
                return body
        return None

    def record(self, digest: bytes, body: bytes) -> None:
        with self._or_going_on_without():
            if self._database:
                self._database.execute("REPLACE INTO results VALUES (?, ?, ?)", [digest, body, zlib.crc32(body)])
                self.is_needed = True

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None
        if self._path and not self.is_needed:
            with suppress(OSError):
                self._path.unlink()

    @contextmanager
    def _or_going_on_without(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, UnicodeDecodeError) as error:  # The last is from a damaged schema.
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                self._path = None
                _log.warning("Another process is playing the same games, so only that one can be resumed")
            else:
                _log.warning("Cannot keep the games for resuming, in %s: %s", cache_folder(), error)
            self.close()

    def _open(self, digest: bytes) -> None:
        if (cache := cache_folder()) is None:
            return
        name = hashlib.sha256(digest + pack((release(), self._circumstances))).hexdigest()[:24]
        self._path = cache / "unfinished" / f"{name}.journal"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        _forget_old(self._path.parent)
        self._database = sqlite3.connect(self._path, timeout=0, isolation_level=None)
        self._database.executescript(_SET_UP)


def _forget_old(folder: Path) -> None:
    for journal in folder.glob("*.journal*"):
        with suppress(OSError):
            if time.time() - journal.stat().st_mtime > _SECONDS_KEPT:
                journal.unlink()
