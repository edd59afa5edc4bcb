"""The time, memory and disk of a chess run, and of one with ten times the games.

python -m experiments.runs.growth [--generations 5] [--games 200]
"""

import argparse
import os
import tempfile
import time

import selfplay
from tests.support.processes import started


def measure(generations, games):
    with tempfile.TemporaryDirectory() as folder:
        begun = time.perf_counter()
        with started("train", "chess", "--generations", generations, "--games", games, "--out", folder) as process:
            megabytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
        wall, run = time.perf_counter() - begun, selfplay.Run(folder)
        stored = sum(file.stat().st_size for file in run.path.glob("generations/*/*.games"))
    print(
        f"{run.games:,} games: {run.seconds:.1f} s of self-play and fitting, {wall:.1f} s in all, "
        f"{megabytes:.0f} MB at most, {stored / run.games:.0f} bytes a stored game"
    )
    return run.seconds, wall


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=5)
    parser.add_argument("--games", type=int, default=200)
    given = parser.parse_args()
    short, long = (measure(times * given.generations, given.games) for times in (1, 10))
    print(f"Ratio: {long[0] / short[0]:.1f} for self-play and fitting, {long[1] / short[1]:.1f} in all")
