"""Times how long a command takes to end after Ctrl-C or SIGTERM, in each part of its work.

python -m experiments.runs.stopping
"""

import itertools
import signal
import tempfile
import time
from pathlib import Path

from tests.support.local_cluster import LocalCluster
from tests.support.processes import started, wait_until

SIGNALS = itertools.cycle((signal.SIGINT, signal.SIGTERM))


def stop(title, words, *, after=None, delay, **environment):
    """The signal comes `delay` seconds after the start, or after the file `after` appears."""
    with started(*words, **environment) as process:
        wait_until(lambda: after is None or after.exists(), process)
        time.sleep(delay)
        process.send_signal(number := next(SIGNALS))
        sent = time.perf_counter()
        _, said = process.communicate()
    assert process.returncode == 128 + number and "again to resume" in said and "Traceback" not in said, said
    print(f"{time.perf_counter() - sent:4.2f} s  {number.name:8} {title}", flush=True)


def main(folder):
    train, deep = ("train", "chess", "--generations", 9, "--out"), ("--depth", 60)
    stop("starting", (*train, folder / "a"), delay=0.4)
    for delay in (1.5, 3, 6):  # Each goes on from what the last one compiled.
        stop("compiling", (*train, folder / "a"), delay=delay, SELFPLAY_CACHE_DIR=str(folder / "cache"))
    stop("a search of depth 60", (*train, folder / "b", *deep), after=folder / "b/model.json", delay=0.3)
    for name, words in (("ours", ()), ("lasso", ("--estimator", "lasso")), ("logistic", ("--estimator", "logistic"))):
        fast = ("--games", 2400, "--depth", 1, "--penalty", 0.001, *words)
        last_batch = folder / name / "generations/0001/00031.games"
        stop(f"the fit: {name}", (*train, folder / name, *fast), after=last_batch, delay=0.3 if words else 0.08)
    stop("a match", ("match", "chess/textbook", "chess/zero", *deep, "--pgn", folder / "games.pgn"), delay=2)
    with LocalCluster() as cluster:
        cluster.add_worker()
        words = (*train, folder / "c", *deep, "--cluster", cluster.address)
        stop("waiting for a cluster", words, after=folder / "c/model.json", delay=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
