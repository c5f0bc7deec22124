"""One thread for numerical libraries, since the order of a threaded sum changes its last digits."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from threadpoolctl import threadpool_limits

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")} | {
    "VECLIB_MAXIMUM_THREADS": "1"
}

_limited: ContextVar[bool] = ContextVar("limited", default=False)


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit the libraries that are loaded and, through the environment, those that load meanwhile."""
    with ExitStack() as undo:
        if not _limited.get():
            undo.callback(_limited.reset, _limited.set(True))
            for name in ONE_THREAD:
                if name in os.environ:
                    undo.callback(os.environ.update, {name: os.environ[name]})
                else:
                    undo.callback(os.environ.pop, name, None)
            os.environ.update(ONE_THREAD)
            if torch := sys.modules.get("torch"):
                undo.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(1)
            undo.enter_context(threadpool_limits(1))
        yield
