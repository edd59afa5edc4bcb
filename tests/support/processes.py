"""Starting the selfplay command as a process of its own, for tests and experiments that stop or kill it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager


@contextmanager
def started(*words, program=("-m", "selfplay"), **environment):
    """It is killed at the end of the block, if it is still there."""
    with subprocess.Popen(
        [sys.executable, *program, *map(str, words)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background job ignores it.
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def output_of(process):
    out, err = process.communicate()
    if process.returncode:
        raise RuntimeError(f"{process.args} ended with {process.returncode}:\n{err}")
    return out


def wait_until(is_so, process=None, seconds=300):
    """If it depends on a process, that must stay alive."""
    for _ in range(int(seconds / 0.005)):
        if is_so():
            return
        if process and process.poll() is not None:
            raise RuntimeError(f"{process.args} ended too soon:\n{process.stderr and process.stderr.read()}")
        time.sleep(0.005)
    raise TimeoutError(f"{is_so} was still false after {seconds} s")
