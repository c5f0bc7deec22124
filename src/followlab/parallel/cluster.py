"""Workers of a dask.distributed cluster."""

import hashlib
import threading
import uuid
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from followlab.core import progress
from followlab.core.errors import InputError
from followlab.parallel.workers import Workers, work

CONNECT_TIMEOUT_S = 10
NODES_AT_ONCE = 12  # enough for every algorithm to have its tasks on the cluster together
NUMERICAL_LIBRARIES = ("numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy", "torch")

# Seeds are global to a process, so two tasks in one process would draw each other's random numbers.
_one_task = threading.Lock()


class Cluster(Workers):
    """Sends every task to the scheduler at `address`, which gives a lost worker's tasks to another."""

    def __init__(self, address: str) -> None:
        super().__init__(NODES_AT_ONCE)
        self._address = address
        self._topic = f"followlab-{uuid.uuid4().hex}"
        self._installation = installation()

    def worth_using(self, tasks: int) -> bool:
        return True

    def _hand_over(self, function: Callable[[Any], Any], item: Any) -> Any:
        # Inside a partial, Dask neither searches the item for keys nor stores it on a worker that may die.
        task = partial(_work_remotely, function, item, progress.step.get(), self._topic, self._installation)
        return self._pool.submit(task, key=f"{progress.step.get() or 'task'}-{uuid.uuid4().hex}")

    def result(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker as error:
            raise InputError(
                f"Every Dask worker that took one task died, most often for lack of memory: {error}"
            ) from error

    def _stop(self, pool: Any) -> None:
        pool.close()

    def _start(self) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError('`scheduler` needs the dask extra: pip install "followlab[dask]"') from error
        try:
            client = distributed.Client(self._address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {self._address}: {error}") from error
        self._pool = client
        if send := progress.listener.get():
            client.subscribe_topic(self._topic, lambda event: send(progress.Update(*event[1])))
        progress.progress("Waiting for a Dask worker", 0, 1)
        client.wait_for_workers(1)
        progress.progress("Waiting for a Dask worker", 1, 1)


def installation() -> dict[str, str]:
    """What must be the same on a worker for its results to count as this run's."""
    code = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        code.update(path.read_bytes())
    # A build's local suffix names its accelerator, which may differ between machines.
    return {"followlab": code.hexdigest()} | {n: version(n).partition("+")[0] for n in NUMERICAL_LIBRARIES}


_installation_at_first_task = cache(installation)


def _work_remotely(
    function: Callable[[Any], Any], item: Any, step: str, topic: str, expected: dict[str, str]
) -> Any:
    from distributed import get_worker

    worker, found = get_worker(), _installation_at_first_task()
    if different := [name for name in expected if found.get(name) != expected[name]]:
        raise InputError(
            f"The Dask worker {worker.address} has another version of {', '.join(different)} than this run. "
            "Install the same there and restart the workers."
        )
    with _one_task:
        return work(function, item, step, lambda update: worker.log_event(topic, list(update)))
