"""Worker processes on this machine's cores."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError
from contextvars import ContextVar
from multiprocessing.util import Finalize
from typing import Any

from followlab.core import progress
from followlab.core.errors import InputError
from followlab.parallel.threads import ONE_THREAD, one_thread


class Workers:
    """A pool that starts at its first task and then serves every later map. One worker means none."""

    def __init__(self, count: int | None = None) -> None:
        self._count = count or int(os.environ.get("FOLLOWLAB_WORKERS") or 0)
        self._pool: Any = None
        self._lock = threading.RLock()
        self._closed = False

    @property
    def count(self) -> int:
        if not self._count:
            from joblib import cpu_count  # heeds a container's CPU quota

            self._count = cpu_count()
        return self._count

    def worth_using(self, tasks: int) -> bool:
        return self.count > 1 and tasks > 1

    def submit(self, function: Callable[[Any], Any], item: Any) -> Any:
        if self._pool is None and not self._closed:
            self._start()
        with self._lock:
            if self._closed:  # by a Ctrl-C in another thread
                self.reset()
                raise CancelledError
            return self._hand_over(function, item)

    def result(self, future: Any) -> Any:
        try:
            return future.result()
        except BrokenExecutor as error:
            self.reset()
            raise InputError(
                "A worker process was killed, most often for lack of memory. Fewer workers need less: "
                "try --params=workers=1."
            ) from error

    def reset(self) -> None:
        """End all tasks; the next one starts the workers anew."""
        with self._lock:
            pool, self._pool = self._pool, None
        if pool is not None:
            self._stop(pool)

    def close(self) -> None:
        self._closed = True
        self.reset()

    def _hand_over(self, function: Callable[[Any], Any], item: Any) -> Any:
        return self._pool.submit(_work_locally, function, item, progress.step.get())

    def _stop(self, pool: Any) -> None:
        # loky's own `kill_workers=True` fails with a KeyError while tasks are still queued.
        for process in list(pool._processes.values()):
            process.terminate()
        pool.shutdown(wait=True)

    def _start(self) -> None:
        from joblib.externals import loky

        updates = None
        if send := progress.listener.get():
            updates, reader = _relay(send)
            reader.start()
        # A multiprocessing child waits for its own children when it ends, and idle workers never do.
        Finalize(self, self.reset, exitpriority=100)
        self._pool = loky.ProcessPoolExecutor(
            self.count,
            initializer=_join_pool,
            initargs=(updates, os.getpid()),
            env=ONE_THREAD | {"NUMBA_NUM_THREADS": "1"},
        )


current: ContextVar[Workers] = ContextVar("workers", default=Workers())  # noqa: B039 (one shared pool)


def work(function: Callable[[Any], Any], item: Any, step: str, send: progress.Listener | None) -> Any:
    """Run one task in a worker; a map inside it stays in that worker."""
    current.set(Workers(1))
    with one_thread(), progress.listening(send, step):
        return function(item)


_send: progress.Listener | None = None


def _work_locally(function: Callable[[Any], Any], item: Any, step: str) -> Any:
    return work(function, item, step, _send)


def _join_pool(updates: Any, parent: int) -> None:
    from joblib.externals.loky import process_executor

    # loky takes growth of 300 MB for a leak and restarts the worker, and importing torch is that much.
    process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")
    global _send
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the run, which then stops its workers
    _send = None if updates is None else updates.put
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """A killed run cannot stop its workers, so they watch for that themselves."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _relay(send: progress.Listener) -> tuple[Any, threading.Thread]:
    from joblib.externals.loky.backend import get_context

    updates = get_context().SimpleQueue()

    def forward() -> None:
        while True:
            send(updates.get())

    return updates, threading.Thread(target=forward, daemon=True)
