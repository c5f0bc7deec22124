"""A node's warnings, kept with its result so that a run that reuses the result shows them too."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.notes: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread and record.getMessage() not in self.notes:
            self.notes.append(record.getMessage())


@contextmanager
def collecting_notes() -> Iterator[list[str]]:
    """The warnings that this thread logs meanwhile."""
    handler, logger = _Notes(), logging.getLogger()
    logger.addHandler(handler)
    try:
        yield handler.notes
    finally:
        logger.removeHandler(handler)
