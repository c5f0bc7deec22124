"""Worker processes on this machine's cores."""

import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from contextvars import ContextVar
from multiprocessing.util import Finalize
from typing import Any

import loky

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
            self._count = loky.cpu_count()  # heeds a container's CPU quota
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
        return self._pool.submit(_work_locally, _by_cloudpickle((function, item)), progress.step.get())

    def _stop(self, pool: Any) -> None:
        self._lifeline.send(None)
        pool.shutdown(wait=True)

    def _start(self) -> None:
        # loky's processes do not run the user's script again. Its pool would restart one that imports torch.
        context, updates = loky.backend.get_context(), None
        if send := progress.listener.get():
            updates = context.SimpleQueue()
            threading.Thread(target=_relay, args=(updates, send), daemon=True).start()
        # A multiprocessing child waits for its own children when it ends, and idle workers never do.
        Finalize(self, self.reset, exitpriority=100)
        watched, self._lifeline = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(self.count, context, _join_pool, (updates, watched))


current: ContextVar[Workers] = ContextVar("workers", default=Workers())  # noqa: B039 (one shared pool)


def work(function: Callable[[Any], Any], item: Any, step: str, send: progress.Listener | None) -> Any:
    """Run one task in a worker; a map inside it stays in that worker."""
    current.set(Workers(1))
    with one_thread(), progress.listening(send, step):
        return function(item)


_send: progress.Listener | None = None


def _by_cloudpickle(value: Any) -> Any:
    """Lambdas can be sent too, and tensors go by value. The pickling waits until a worker is free."""
    return loky.wrap_non_picklable_objects(value, keep_wrapper=False)


def _work_locally(task: tuple[Callable[[Any], Any], Any], step: str) -> Any:
    return _by_cloudpickle(work(*task, step, _send))


def _join_pool(updates: Any, lifeline: Any) -> None:
    global _send
    os.environ.update(ONE_THREAD, NUMBA_NUM_THREADS="1")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the run, which then stops its workers
    _send = None if updates is None else updates.put
    threading.Thread(target=_exit_with, args=(lifeline,), daemon=True).start()


def _exit_with(lifeline: Any) -> None:
    """The pipe becomes readable when the run says stop, and when it is killed."""
    lifeline.poll(None)
    os._exit(1)


def _relay(updates: Any, send: progress.Listener) -> None:
    while True:
        send(updates.get())
