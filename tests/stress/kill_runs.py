"""Kills a run at random moments, here and on Dask, and compares its games and weights with an undisturbed run's.

python -m tests.stress.kill_runs [--game tic-tac-toe] [--generations 40] [--games 500] [--kills 30]
"""

import argparse
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

import selfplay
from tests.support.local_cluster import LocalCluster
from tests.support.processes import output_of, started, wait_until


def games_and_models(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.glob("generations/*/*")}


def wait_for_generation(folder, number, process):
    wait_until((folder / "generations" / f"{number:04}").exists, process)


def kill_repeatedly(command, folder, generations, pause, rng):
    """Each kill comes up to `pause` seconds after one of these generations begins. Gives how many drafts they left."""
    drafts = 0
    for number in generations:
        with started(*command, "--out", folder) as process:
            wait_for_generation(folder, number, process)
            time.sleep(rng.uniform(0, pause))
            process.kill()
            assert process.wait() == -signal.SIGKILL, "the run ended before it was killed"
        drafts += any(folder.glob("**/*.part"))
    return drafts


def upset_cluster(command, folder, generations):
    """It starts with one worker; a second joins, the first is killed, and then the command itself is."""
    with LocalCluster() as cluster:
        first, command = cluster.add_worker(), (*command, "--out", folder, "--cluster", cluster.address)
        with started(*command) as process:
            wait_for_generation(folder, 1, process)
            cluster.add_worker()
            wait_until(lambda: all(cluster.tasks_done().values()), process)
            print(f"On Dask: tasks that the two workers had done at the kill: {sorted(cluster.tasks_done().values())}")
            cluster.remove(first)
            wait_for_generation(folder, generations * 3 // 4, process)
        with started(*command) as process:
            output_of(process)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="tic-tac-toe")
    for name, default in (("generations", 40), ("games", 500), ("kills", 30)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given, rng = parser.parse_args(), random.Random(1)
    command = ("train", given.game, "--generations", given.generations, "--games", given.games, "--seed", 1)
    with tempfile.TemporaryDirectory() as name:
        calm, killed, remote = (Path(name, part) for part in ("calm", "killed", "remote"))
        run = selfplay.train(given.game, out=calm, generations=given.generations, games=given.games, seed=1)
        pause = sum(past.seconds + past.match_seconds for past in run.curve) / run.generations
        moments = sorted(rng.sample(range(given.generations - 4), given.kills))
        drafts = kill_repeatedly(command, killed, moments, pause, rng)
        with started(*command, "--out", killed) as process:
            output_of(process)
        print(f"Here: {given.kills} kills, of which {drafts} came in the middle of writing a file")
        upset_cluster(command, remote, given.generations)
        reference = (run.model.weights, games_and_models(calm))
        same = {one.name: (selfplay.load(one).weights, games_and_models(one)) == reference for one in (killed, remote)}
    print(f"The same weights, and the same bytes in all {len(reference[1])} files of games and models: {same}")
    sys.exit(not all(same.values()))


if __name__ == "__main__":
    main()
