"""The two ways in which a run tells its user that it cannot go on."""

from dataclasses import dataclass


class InputError(ValueError):
    """A mistake in the user's files or parameters; shown as one message, without a traceback."""


class Unsupported(InputError):
    """This source cannot support an analysis; the rest of a run goes on without it."""


@dataclass(frozen=True)
class Unavailable:
    """Stands in for the output of an unsupported analysis."""

    reason: str
