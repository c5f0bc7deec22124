"""Steps that overlap only while they wait for workers.

Libraries keep global state (random seeds, above all), so two steps must never compute in one process at
the same time. A step holds the turn while it runs, and lends it while workers do its tasks.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, Set
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from graphlib import TopologicalSorter
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Step = TypeVar("Step")


class _Turns:
    def __init__(self, minor: Set[Any]) -> None:
        self.lock = threading.Lock()
        self.stopped = False
        self.minor = minor
        self.running: set[Any] = set()

    def check(self) -> None:
        if self.stopped:
            raise CancelledError


_turns: ContextVar[_Turns | None] = ContextVar("turns", default=None)


def run_in_turns(
    needs: Mapping[Step, Set[Step]], run: Callable[[Step], None], at_once: int, minor: Set[Step] = frozenset()
) -> None:
    """Run every step after those that it needs. `needs` lists them in a valid order, the preferred one.

    The `minor` ones most often have nothing to do.
    """
    if at_once == 1:
        for step in needs:
            run(step)
        return
    turns = _Turns(minor)
    finished: SimpleQueue[tuple[Step, BaseException | None]] = SimpleQueue()

    def take_turn(step: Step) -> None:
        _turns.set(turns)
        with turns.lock:
            try:
                turns.check()
                run(step)
                finished.put((step, None))
            except BaseException as error:
                turns.stopped = True
                finished.put((step, error))

    graph, ready = TopologicalSorter(needs), list[Step]()
    graph.prepare()
    try:
        while graph.is_active():
            ready = sorted([*ready, *graph.get_ready()], key=list(needs).index)
            while ready and len(turns.running) < at_once:
                turns.running.add(ready[0])
                # A daemon, so that Ctrl-C does not wait for the step to end.
                threading.Thread(
                    target=copy_context().run, args=(take_turn, ready.pop(0)), daemon=True
                ).start()
            try:
                # A wait without end would miss a Ctrl-C that the system hands to another thread.
                step, error = finished.get(timeout=0.2)
            except Empty:
                continue
            if error is not None:
                raise error
            turns.running.remove(step)
            graph.done(step)
    finally:
        turns.stopped = True


def other_steps() -> int:
    """How many steps are under way beside this one."""
    turns = _turns.get()
    return len(turns.running) - 1 if turns else 0


def steps_overlap() -> bool:
    """Whether several steps with work to do are under way."""
    turns = _turns.get()
    return turns is not None and len(turns.running.copy() - turns.minor) > 1


@contextmanager
def lending_turn() -> Iterator[None]:
    if (turns := _turns.get()) is None:
        yield
        return
    turns.lock.release()
    try:
        yield
    finally:
        turns.lock.acquire()
        turns.check()
