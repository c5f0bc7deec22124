"""Lists in messages."""

from collections.abc import Collection
from itertools import islice


def listed(names: Collection[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(islice(names, most)) + more
