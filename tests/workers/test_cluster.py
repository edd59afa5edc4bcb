"""A real scheduler and real workers, on loopback. They must give exactly what this machine's cores give."""

import os
import shutil
import signal
import socket

import pytest
from small_runs import COMMAND, CORNERS, train, without_plots  # noqa: F401 (a fixture)

import selfplay
from selfplay.workers import dask_client
from tests.stress.kill_runs import games_and_models
from tests.support.local_cluster import ROOT, LocalCluster
from tests.support.processes import wait_until


@pytest.fixture(scope="module")
def shared_cluster():
    with LocalCluster(DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="1") as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster, monkeypatch, tmp_path):
    """With no workers."""
    monkeypatch.setattr("selfplay.workers.journal.cache_folder", lambda: tmp_path / "cache")
    yield shared_cluster
    shared_cluster.remove_workers()


def test_a_run_is_the_same_with_a_worker_that_joins_late_and_one_that_is_killed(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corners.py").write_text(CORNERS)
    settings = {"features": "lines,corners.py", "games": 250}
    local, first = train("local", **settings), cluster.add_worker()

    def upset(now):
        if now.games == 275:
            cluster.add_worker()
        if now.games == 525:
            cluster.remove(first)

    remote = train("remote", cluster=cluster.address, progress=upset, **settings)
    assert games_and_models(remote.path) == games_and_models(local.path)
    assert sum(cluster.tasks_done().values()) >= 10


def test_a_match_of_a_users_game_is_the_same_and_stopping_it_frees_the_worker(cluster, cli, tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples" / "connect_four.py", tmp_path)
    cluster.add_worker()
    command = ("match", "connect_four.py/zero", "random", "--games", 20, "--depth", 2, "--json")
    here, there = (cli(*command, *where).json | {"seconds": 0} for where in ((), ("--cluster", cluster.address)))
    assert here == there
    assert sum(cluster.tasks_done().values()) >= 10

    def busy():
        return any(cluster.client.run(lambda dask_worker: dask_worker.state.executing_count).values())

    def interrupt_once_busy(self):
        wait_until(busy)
        raise KeyboardInterrupt

    wait_until(lambda: not busy())
    monkeypatch.setattr(dask_client._Stream, "_wait", interrupt_once_busy)
    with pytest.raises(KeyboardInterrupt):
        selfplay.match("connect_four.py/zero", "random", depth=42, plain=True, cluster=cluster.address)
    wait_until(lambda: not busy())


def test_a_worker_of_another_release_is_refused(cluster, cli, tmp_path):
    other = tmp_path / "other"
    for folder in ("selfplay", "features"):
        shutil.copytree(ROOT / folder, other / folder)
    version = other / "selfplay" / "__init__.py"
    version.write_text(version.read_text().replace(selfplay.__version__, "9.9.9"))
    cluster.add_worker(PYTHONPATH=str(other), wait=False)  # It joins after the first check, and each task checks too.
    for folder in ("late", "early"):
        error = cli(*COMMAND, "--cluster", cluster.address, "--out", folder).error
        assert "the worker at tcp://127.0.0.1" in error
        assert "has selfplay 9.9.9" in error
    assert not (tmp_path / "early").exists()


def test_a_task_that_keeps_killing_its_worker_is_an_error(cluster, cli, tmp_path):
    (tmp_path / "fatal.py").write_text(f"import os\nif os.getpid() != {os.getpid()}:\n    os._exit(1)\n{CORNERS}")
    cluster.add_worker(), cluster.add_worker()
    error = cli(*COMMAND, "--features", "fatal.py", "--cluster", cluster.address).error
    assert "a batch of games killed its worker 2 times" in error


def test_a_cluster_without_workers_is_an_error(cluster, cli, monkeypatch):
    monkeypatch.setattr(dask_client, "SECONDS_WITHOUT_WORKERS", 0.1)
    assert "has had no worker for" in cli(*COMMAND, "--cluster", cluster.address).error


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP], ids=["dead", "silent"])
def test_a_lost_scheduler_is_an_error_and_the_run_resumes_without_it(fate, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_client, "SECONDS_OF_SILENCE", 2)
    with LocalCluster() as cluster:
        cluster.add_worker()
        with pytest.raises(selfplay.SelfplayError, match="lost the scheduler at tcp:"):
            train(tmp_path / "a", cluster=cluster.address, progress=lambda _: cluster.scheduler.send_signal(fate))
    assert train(tmp_path / "a").model.weights == train(tmp_path / "b").model.weights


def test_a_wrong_address_is_an_error(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(dask_client, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        for wrong in (address, f"nonsense://{address}", "127.0.0.1:port"):
            assert f"cannot reach a Dask scheduler at {wrong}" in cli(*COMMAND, "--cluster", wrong).error
    assert "its scheduler's address" in cli(*COMMAND, "--cluster", " ").error
    assert not (tmp_path / "runs").exists()
