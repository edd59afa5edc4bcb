"""Real signals to real processes. The work is endless, so a process that ends has obeyed; experiments time it."""

import random
import signal

import pytest
from small_runs import COMMAND, train, without_plots  # noqa: F401 (a fixture)

from tests.stress.cold_starts import cold_starts
from tests.stress.kill_runs import games_and_models, kill_repeatedly
from tests.support.processes import started, wait_until

DEAF = """
import hashlib
from selfplay.cli.stopping import stopping_on_signals

with stopping_on_signals():
    while True:
        try:
            print("working", flush=True)
            hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)
        except KeyboardInterrupt:
            pass
"""


def last_words(process, number):
    process.send_signal(number)
    _, said = process.communicate(timeout=60)
    assert process.returncode == 128 + number
    assert "Traceback" not in said
    return said.splitlines()[-1]


def test_a_run_that_is_killed_leaves_no_lock_and_ends_as_an_undisturbed_one(tmp_path):
    calm = train(tmp_path / "calm", 12)
    kill_repeatedly((*COMMAND, "--generations", 9999), tmp_path / "killed", [1, 3], 0.01, random.Random(1))
    resumed = train(tmp_path / "killed", 12)
    assert resumed.model_of(12).weights == calm.model.weights
    assert games_and_models(resumed.path).items() >= games_and_models(calm.path).items()


def test_sigterm_stops_a_search_in_compiled_code(tmp_path):
    with started("train", "chess", "--features", "material", "--depth", 90, "--out", tmp_path) as process:
        wait_until((tmp_path / "model.json").exists, process)
        assert "run the same command again to resume" in last_words(process, signal.SIGTERM)


def test_ctrl_c_stops_the_compiler(tmp_path):
    with started("match", "chess/zero", "random", "--depth", 90, SELFPLAY_CACHE_DIR=str(tmp_path)) as process:
        assert process.stderr.readline().startswith("Compiling")
        assert "run the same command again to resume" in last_words(process, signal.SIGINT)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_code_that_never_hears_the_signal_is_ended_too(number):
    with started(program=("-c", DEAF)) as process:
        process.stdout.readline()
        assert last_words(process, number) == "Stopped."


def test_processes_that_start_at_once_on_an_empty_cache_all_succeed():
    assert cold_starts(3, ["perft", "tic-tac-toe", "--depth", 3]) == [9 * 8 * 7] * 4
