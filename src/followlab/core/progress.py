"""Live progress from any loop, in the main process or in a worker."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

INTERVAL_S = 0.2


class Update(NamedTuple):
    step: str
    label: str
    done: float
    total: float
    note: str


Listener = Callable[[Update], object]

step: ContextVar[str] = ContextVar("step", default="")  # the pipeline node that is at work
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_last_sent: dict[tuple[str, str], float] = {}


def progress(label: str, done: float, total: float, note: str = "") -> None:
    """Report that `done` of `total` steps of `label` are finished. Cheap enough to call at every step."""
    if (send := listener.get()) is None:
        return
    key, now = (step.get(), label), time.monotonic()
    if done >= total:
        _last_sent.pop(key, None)
    elif now - _last_sent.get(key, -INTERVAL_S) < INTERVAL_S:
        return
    else:
        _last_sent[key] = now
    send(Update(*key, float(done), float(total), note))


@contextmanager
def listening(send: Listener | None, name: str = "") -> Iterator[None]:
    """Send progress to `send`, as that of the step `name`."""
    listener_token, step_token = listener.set(send), step.set(name)
    try:
        yield
    finally:
        listener.reset(listener_token)
        step.reset(step_token)
