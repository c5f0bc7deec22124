"""Objects named by text, so that heavy modules load only when they are used."""

import pkgutil
import sys
from importlib import import_module
from typing import Any

from followlab.core.errors import InputError, nearest


def resolve(path: str) -> Any:
    """Import and return the object at `package.module:name`."""
    module_name, _, name = path.partition(":")
    module, name = import_module(module_name), name.partition(".")[0]
    if name and not hasattr(module, name):
        public = [other for other in vars(module) if not other.startswith("_")]
        raise InputError(f"The module {module_name} has no '{name}'. {nearest(name, public)}")
    return pkgutil.resolve_name(path)


def imported(path: str) -> Any:
    """The object at `package.module:name` if its module has been imported, else None. No code runs."""
    module, _, name = path.partition(":")
    return getattr(sys.modules.get(module), "__dict__", {}).get(name)
