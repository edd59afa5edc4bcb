"""What runs on a Dask worker. Releases meet here, so `run_task` must keep its name and its first argument."""

import functools
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait

import distributed

from selfplay.evaluation.model import Model
from selfplay.native.stopping import Stop, new_stop
from selfplay.storage.errors import SelfplayError
from selfplay.workers.packing import pack, unpack
from selfplay.workers.release import release

_SECONDS_BETWEEN_LOOKS = 0.2
_unpacking = threading.Lock()  # A user's game must be loaded once, however many threads want it.


def check_release(address: str, found: str | Exception, wanted: str) -> None:
    if found != wanted:
        has = f"selfplay {found}" if isinstance(found, str) else f"no selfplay that loads ({found})"
        raise SelfplayError(
            f"the worker at {address} has {has}, and this machine has {wanted}; "
            "install the same everywhere, and restart that worker"
        )


def run_task(wanted_release: str, models: dict[str, bytes], task_data: bytes) -> bytes:
    """Dask cannot stop a task that has started, so this one watches for being cancelled, and stops itself."""
    worker = distributed.get_worker()
    stop = new_stop()
    check_release(worker.address, release(), wanted_release)
    state = worker.state.tasks[worker.get_current_task()]
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(_work, models, task_data, stop)
        while not wait([result], _SECONDS_BETWEEN_LOOKS).done:
            if state.state == "cancelled" or worker.status.name.startswith("clos"):
                stop[0] = 1
                raise CancelledError
    return result.result()


def _work(models: dict[str, bytes], task_data: bytes, stop: Stop) -> bytes:
    with _unpacking:
        work, task = unpack(task_data, {digest: _model_from(data) for digest, data in models.items()})
    return pack(work(task, stop))


@functools.lru_cache(maxsize=4)
def _model_from(data: bytes) -> Model:
    model: Model = unpack(data)
    return model
