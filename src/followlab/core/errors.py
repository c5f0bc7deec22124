"""The two ways in which a run tells its user that it cannot go on."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in the user's files or parameters; shown as one message, without a traceback."""


class Unsupported(InputError):
    """This source cannot support an analysis; the rest of a run goes on without it."""


@dataclass(frozen=True)
class Unavailable:
    """Stands in for the output of an unsupported analysis."""

    reason: str


NOT_AMONG_MODELS = Unavailable("`models=` leaves out the models that this needs.")


def nearest(word: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name closest to `word`, or all of them if none is close."""
    names = {name.lower(): name for name in sorted(valid)}
    if close := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{names[close[0]]}'?"
    return f"Choose from: {', '.join(names.values())}." if names else "There is none yet."
