"""Objects named by text, so that heavy modules load only when they are used."""

import pkgutil
from typing import Any


def resolve(path: str) -> Any:
    """Import and return the object at `package.module:name`."""
    return pkgutil.resolve_name(path)
