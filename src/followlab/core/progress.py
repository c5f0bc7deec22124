"""Live progress from any loop, in the main process or in a worker."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

INTERVAL_S = 0.2


class Update(NamedTuple):
    label: str
    done: float
    total: float
    note: str


Listener = Callable[[Update], None]

_listeners: list[Listener] = []
_last_sent: dict[str, float] = {}


def progress(label: str, done: float, total: float, note: str = "") -> None:
    """Report that `done` of `total` steps of `label` are finished. Cheap enough to call at every step."""
    if not _listeners:
        return
    now = time.monotonic()
    if done >= total:
        _last_sent.pop(label, None)
    elif now - _last_sent.get(label, -INTERVAL_S) < INTERVAL_S:
        return
    else:
        _last_sent[label] = now
    _listeners[-1](Update(label, float(done), float(total), note))


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this process's progress to `listener`."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
