"""The size of the report for a long run, and the time that `selfplay report` takes to write it, start-up included.

python -m experiments.runs.report_size [GAME...] [--generations 100] [--games 200]
"""

import argparse
import tempfile
import time
from pathlib import Path

import selfplay
from tests.support.processes import output_of, started


def measure(game, generations, games):
    """Training writes a report too, so the one that is timed finds everything compiled."""
    with tempfile.TemporaryDirectory() as folder:
        run = selfplay.train(game, out=Path(folder, "run"), generations=generations, games=games)
        page, begun = Path(folder, "report.html"), time.perf_counter()
        with started("report", run.path, "--out", page) as process:
            output_of(process)
        seconds, megabytes = time.perf_counter() - begun, page.stat().st_size / 1e6
    print(f"{game}, {generations} generations of {games:,} games: {megabytes:.2f} MB in {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", metavar="GAME", nargs="*", default=["chess"])
    parser.add_argument("--generations", type=int, default=100)
    parser.add_argument("--games", type=int, default=200)
    given = parser.parse_args()
    for name in given.names:
        measure(name, given.generations, given.games)
