"""Runs of one name take turns, whatever becomes of the run that holds the lock."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from followlab.core.outputs import LOCK
from followlab.core.paths import files_in, is_remote, read_at_once, remote

HEARTBEAT_S = 5.0
MISSED_BEATS = 12  # after so many, a lease's holder is taken for dead
FREE = b"free"


def locked(folder: Path, on_wait: Callable[[], None]) -> AbstractContextManager[None]:
    return _lease(folder / LOCK, on_wait) if is_remote(folder) else _file_lock(folder / LOCK, on_wait)


@contextmanager
def _file_lock(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _lease(folder: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """An object store has no locks, but lets only one writer create an object. Leases are numbered."""
    lease, ended = _take_lease(folder, on_wait), threading.Event()

    def renew() -> None:
        for beat in itertools.count(1):
            if ended.wait(HEARTBEAT_S):
                return
            with suppress(Exception):  # the run meets a lasting fault of the store itself
                lease.write_bytes(str(beat).encode())

    heart = threading.Thread(target=renew, daemon=True)
    heart.start()
    try:
        yield
    finally:
        ended.set()
        heart.join()
        lease.write_bytes(FREE)


def _take_lease(folder: Path, on_wait: Callable[[], None]) -> Path:
    seen, since = None, 0.0
    while True:
        last = max(map(int, filter(str.isdecimal, files_in(folder))), default=0)
        state = last, read_at_once(folder / str(last)) if last else FREE
        if state[1] == FREE or (state == seen and time.monotonic() - since > HEARTBEAT_S * MISSED_BEATS):
            lease = folder / str(last + 1)
            with suppress(FileExistsError):
                remote(lease).fs.pipe_file(remote(lease).path, b"0", mode="create")
                return lease
            continue
        if seen is None:
            on_wait()
        if state != seen:
            seen, since = state, time.monotonic()
        time.sleep(HEARTBEAT_S / 5)
