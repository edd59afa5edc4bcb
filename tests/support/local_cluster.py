"""A real Dask scheduler and worker processes on this machine's loopback address, for tests and experiments."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import distributed
import psutil

from tests.support.processes import wait_until

ROOT = Path(__file__).resolve().parents[2]
LOOPBACK_ONLY = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class LocalCluster:
    """Each process runs in an empty folder, so it cannot find the user's files by their names."""

    def __init__(self, **environment):
        self._folder, self._processes = tempfile.TemporaryDirectory(), []
        self._environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
        file = Path(self._folder.name, "scheduler.json")
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", str(file))
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def add_worker(self, *, wait=True, **environment):
        """One with a single thread."""
        before = set(self.client.nthreads())
        worker = self._start("worker", self.address, "--nthreads", "1", "--no-nanny", **environment)
        if wait:
            wait_until(lambda: set(self.client.nthreads()) - before)
        return worker

    def remove(self, process):
        """With SIGKILL."""
        with suppress(psutil.NoSuchProcess):
            for member in (process, *process.children(recursive=True)):
                member.kill()
        process.wait()

    def remove_workers(self):
        while len(self._processes) > 1:
            self.remove(self._processes.pop())
        wait_until(lambda: not self.client.nthreads())

    def tasks_done(self):
        """By each worker."""
        return self.client.run(lambda dask_worker: dask_worker.state.executed_count)

    def _start(self, *words, **environment):
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK_ONLY]
        environment = self._environment | {"DASK_TEMPORARY_DIRECTORY": self._folder.name} | environment
        self._processes.append(psutil.Popen(command, cwd=self._folder.name, env=environment, stderr=subprocess.DEVNULL))
        return self._processes[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(OSError):
            self.client.close(timeout=1)
        for process in self._processes:
            self.remove(process)
        self._folder.cleanup()
