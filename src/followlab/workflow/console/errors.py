"""Errors that the user can mend, as one message."""

from collections.abc import Iterator
from contextlib import contextmanager

from kedro.io import DatasetError

from followlab.core.errors import InputError


@contextmanager
def as_input_errors() -> Iterator[None]:
    """Kedro may have wrapped them. A bug keeps its own error and traceback."""
    try:
        yield
    except (DatasetError, OSError) as error:
        cause: BaseException = error
        while isinstance(cause, DatasetError) and cause.__cause__:
            cause = cause.__cause__
        if isinstance(cause, OSError):
            raise InputError(f"{cause}. What was finished is kept; run again once this is mended.") from error
        if isinstance(cause, InputError):
            raise InputError(str(cause)) from error
        raise
