"""Sends tasks to a Dask cluster.

It uses Dask's own futures rather than joblib's backend, which waits for ever on a task that keeps killing its worker.
Dask itself runs a lost worker's tasks again elsewhere; what is added here is that no wait is endless.
"""

import collections
import functools
import itertools
import logging
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from typing import Any

import distributed
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

from selfplay.native.stopping import Stop
from selfplay.storage.errors import SelfplayError
from selfplay.workers.dask_worker import check_release, run_task
from selfplay.workers.packing import PackedTask, unpack
from selfplay.workers.pool import Result, Task, Workers
from selfplay.workers.release import release

_log = logging.getLogger("selfplay")

SECONDS_TO_CONNECT = 10.0
SECONDS_OF_SILENCE = 30.0  # after which the scheduler counts as lost
SECONDS_WITHOUT_WORKERS = 60.0
_SECONDS_BETWEEN_COUNTS = 1.0  # of the workers' threads, which also shows that the scheduler is alive
_SECONDS_TO_CLOSE = 0.5
# Sent ahead of their results. Above two, the scheduler queues them for the first free thread; otherwise it gives them
# all to the worker that already has their model.
_TASKS_A_THREAD = 4
_RESUMING = "the same command resumes from the games played so far"


@contextmanager
def connected(address: str, local_count: int) -> Iterator[Workers]:
    with _without_dasks_messages():
        try:
            client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise SelfplayError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            workers = _Cluster(client, address, local_count)
            workers.check_releases()
            yield workers
        finally:
            with suppress(OSError):
                client.close(timeout=_SECONDS_TO_CLOSE)


@contextmanager
def _without_dasks_messages() -> Iterator[None]:
    """It logs tracebacks of the very failures that we report in a line."""
    log = logging.getLogger("distributed")
    level = log.level
    log.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
    finally:
        log.setLevel(level)


class _Cluster(Workers):
    def __init__(self, client: Any, address: str, local_count: int) -> None:
        super().__init__(local_count)
        self.client = client
        self._address = address
        self._threads = 0
        self._counted_at = -_SECONDS_BETWEEN_COUNTS
        self._empty_since: float | None = None

    @contextmanager
    def map(self, work: Callable[[Task, Stop], Result], tasks: Iterable[Task]) -> Iterator[Iterator[Result]]:
        with closing(_Stream(self, (PackedTask.of((work, task)) for task in tasks))) as stream:
            yield stream.results()

    def check_releases(self) -> None:
        """Each task checks too, for the workers that join later."""
        with self.explaining_failures():
            self.threads()
            answers = self.client.run(release, on_error="return", callback_timeout=SECONDS_OF_SILENCE)
        for address, answer in answers.items():
            if not isinstance(answer, OSError):  # A worker that is just dying is the scheduler's to deal with.
                check_release(address, answer, release())

    def threads(self) -> int:
        """How many the workers have, as of a moment ago."""
        if time.monotonic() - self._counted_at >= _SECONDS_BETWEEN_COUNTS:
            if self.client.status != "running":
                raise CommClosedError
            self._threads = sum(self.client.nthreads(callback_timeout=SECONDS_OF_SILENCE).values())
            self._counted_at = time.monotonic()
            self._mind_absence()
        return self._threads

    def _mind_absence(self) -> None:
        if self._threads:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = self._counted_at
            _log.info("Waiting for a worker; start one with: dask worker %s", self._address)
        elif self._counted_at - self._empty_since > SECONDS_WITHOUT_WORKERS:
            absence = f"the cluster at {self._address} has had no worker for {SECONDS_WITHOUT_WORKERS:g} seconds"
            raise SelfplayError(f"{absence}; once it has, {_RESUMING}")

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker as error:
            raise SelfplayError(
                f"a batch of games killed its worker {error.allowed_failures + 1} times, the last at "
                f"{error.last_worker.address}; that worker's log may say why, such as too little memory"
            ) from None
        except (ImportError, RuntimeError) as error:  # The second is how the scheduler reports the first.
            advice = "its scheduler and workers all need the packages that are installed here"
            raise SelfplayError(f"the cluster could not run a task: {' '.join(str(error).split())}; {advice}") from None
        except (OSError, CancelledError, ClosedClientError):
            raise SelfplayError(f"lost the scheduler at {self._address}; once it is back, {_RESUMING}") from None


class _Stream:
    """One `map`: it keeps the cluster supplied, and gives the results in order."""

    def __init__(self, cluster: _Cluster, tasks: Iterator[PackedTask]) -> None:
        self._cluster = cluster
        self._client = cluster.client
        self._tasks = tasks
        self._name = f"selfplay-{uuid.uuid4().hex}"
        self._numbers = itertools.count()
        self._sent: collections.deque[Any] = collections.deque()
        self._models: dict[str, Any] = {}
        self._has_news = threading.Event()

    def results(self) -> Iterator[Any]:
        while True:
            with self._cluster.explaining_failures():
                self._has_news.clear()
                self._supply()
                if not self._sent:
                    return
                if not self._sent[0].done() or (data := self._fetch(self._sent[0])) is None:
                    self._wait()
                    continue
            self._sent.popleft().release()
            yield unpack(data)

    def close(self) -> None:
        """The scheduler cancels whatever nobody holds."""
        for future in (*self._sent, *self._models.values()):
            future.release()

    def _wait(self) -> None:
        self._has_news.wait(_SECONDS_BETWEEN_COUNTS / 4)

    def _fetch(self, future: Any) -> bytes | None:
        """None if it is not to be had yet, as when it was lost with its worker and is being played again."""
        try:
            data: bytes = future.result(SECONDS_OF_SILENCE)
        except TimeoutError:
            return None
        return data

    def _supply(self) -> None:
        room = _TASKS_A_THREAD * max(self._cluster.threads(), 1) - sum(not future.done() for future in self._sent)
        if tasks := list(itertools.islice(self._tasks, max(room, 0))):
            models = [{digest: self._shared(digest, data) for digest, data in one.models.items()} for one in tasks]
            keys = [(self._name, next(self._numbers)) for _ in tasks]
            task = functools.partial(run_task, release())
            for future in self._client.map(task, models, [task_data.data for task_data in tasks], key=keys):
                future.add_done_callback(lambda _: self._has_news.set())
                self._sent.append(future)

    def _shared(self, digest: str, data: bytes) -> Any:
        """A task that yields a model. Unlike scattered data, the scheduler can make it again if its workers die."""
        if digest not in self._models:
            self._models[digest] = self._client.submit(bytes, data, key=f"model-{self._name}-{len(self._models)}")
        return self._models[digest]
