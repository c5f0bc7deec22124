"""The one map that spreads files, groups, seeds and folds over workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TypeVar

from followlab.core.progress import progress
from followlab.parallel.threads import one_thread
from followlab.parallel.turns import lending_turn, other_steps, steps_overlap
from followlab.parallel.workers import Workers, current

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], label: str = "", *, little: bool = False
) -> list[Result]:
    """Apply `function` to every item and return the results in order.

    A task has one thread wherever it runs, so its result does not depend on the number of workers.
    `little` work, of a second or two in all, is done here, before a worker would have its imports.
    """
    tasks, workers = list(items), current.get()
    if not tasks or not workers.worth_using(1 if little else len(tasks) + steps_overlap()):
        with one_thread():
            return _collect(map(function, tasks), len(tasks), label)
    futures = [workers.submit(function, task) for task in tasks]
    try:
        with lending_turn():
            return _collect(map(workers.result, futures), len(tasks), label)
    except BaseException:
        if not other_steps():
            workers.reset()
        raise


@contextmanager
def spread_over(workers: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """Send the maps in this block to a Dask scheduler, or else to local workers (default: one a core)."""
    from followlab.parallel.cluster import Cluster

    with closing(Cluster(scheduler) if scheduler else Workers(workers)) as pool:
        token = current.set(pool)
        try:
            yield pool
        finally:
            current.reset(token)


def _collect(results: Iterator[Result], total: int, label: str) -> list[Result]:
    collected: list[Result] = []
    progress(label, 0, total)
    for result in results:
        collected.append(result)
        progress(label, len(collected), total)
    return collected
