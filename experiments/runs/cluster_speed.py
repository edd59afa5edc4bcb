"""A chess run on two Dask workers against two local ones, and the costs from which the docs predict scaling.

python -m experiments.runs.cluster_speed [--generations 4] [--games 1600] [--nodes 100]
"""

import argparse
import dataclasses
import tempfile

import psutil

import selfplay
from selfplay.arena.batches import play_batch
from selfplay.arena.openings import Book
from selfplay.training.run import RunFolder
from selfplay.training.settings import Settings
from selfplay.workers.packing import PackedTask, pack
from tests.support.local_cluster import LocalCluster


def processor_seconds(*processes):
    return [sum(process.cpu_times()[:2]) for process in processes]


def timed_run(folder, title, watched=(), **settings):
    """Gives the run, its games a minute with the rating matches counted in, and the processor time of `watched`."""
    readings = []

    def at_generations(now):
        if now.finished:
            readings.append(processor_seconds(*watched))

    before = processor_seconds(*watched)
    run = selfplay.train("chess", out=folder, seed=1, workers=2, progress=at_generations, **settings)
    seconds = run.seconds + sum(past.match_seconds for past in run.curve)
    fit = sum(past.fit_seconds for past in run.curve)
    print(f"{title}: {run.games:,} games in {seconds:.1f} s, {60 * run.games / seconds:,.0f} a minute; fit {fit:.2f} s")
    return run, run.games / seconds, [after - start for start, after in zip(before, readings[-1])]


def print_bytes(run, games):
    game, last = run.model.game, run.generations
    recipe = dataclasses.replace(game.recipe, first_games=games, most_games=games)
    settings = Settings(start=run.model, recipe=recipe, seed=1, book=Book.read(game, None))
    task = PackedTask.of((play_batch, settings.batch(run.model, last, 0)))
    result = RunFolder.open(run.path).read_batch(last, 0)
    print(f"A batch of {len(result)} games: {len(task.data):,} bytes out and {len(pack(result)):,} back")
    print(f"The model, once a generation: {sum(map(len, task.models.values())):,} bytes")


def main(settings):
    with tempfile.TemporaryDirectory() as folder:
        selfplay.train("chess", out=f"{folder}/warm", generations=1, games=8)
        local, local_rate, _ = timed_run(f"{folder}/local", "Local", **settings)
        with LocalCluster() as cluster:
            watched = (psutil.Process(), cluster.scheduler, cluster.add_worker(), cluster.add_worker())
            selfplay.train("chess", out=f"{folder}/warm-workers", generations=1, games=200, cluster=cluster.address)
            tasks = -sum(cluster.tasks_done().values())
            run, rate, used = timed_run(f"{folder}/dask", "Dask", watched, cluster=cluster.address, **settings)
            tasks += sum(cluster.tasks_done().values())
        assert run.model.weights == local.model.weights
        print(f"Dask has {rate / local_rate:.0%} of the local rate, and the same weights")
        print_bytes(run, settings["games"])
        print(f"The scheduler: {1000 * used[1] / tasks:.1f} ms of processor for each of {tasks} tasks")
        each = [f"{1000 * seconds / run.games:.3f}" for seconds in (sum(used[2:]), used[0], used[1])]
        print("Processor ms a game: workers {}, this process with its fit {}, scheduler {}".format(*each))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("generations", 4), ("games", 1600), ("nodes", 100)):
        parser.add_argument(f"--{name}", type=int, default=default)
    main(vars(parser.parse_args()))
