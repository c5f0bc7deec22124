"""A cache key describes the files on disk, but Python runs a module as it was when it was imported."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import invalidate_caches
from pathlib import Path
from typing import Any

from followlab.core.errors import InputError

_ran: dict[str, tuple[Any, str]] = {}  # by module: its spec, which a reload replaces, and its digest
_forgotten_at: dict[Path, float] = {}


@contextmanager
def running(digests: Mapping[str, str]) -> Iterator[None]:
    """Refuse modules that an earlier run of this process imported, and that have been edited since."""
    for name, digest in digests.items():
        spec, then = _ran.get(name, (None, digest))
        if name in sys.modules and sys.modules[name].__spec__ is spec and then != digest:
            raise InputError(
                f"{name} has been edited since this Python imported it. Restart Python, or reload the module."
            )
    try:
        yield
    finally:
        _ran.update(
            {name: (sys.modules[name].__spec__, digests[name]) for name in digests.keys() & sys.modules}
        )


def forget_edited(project: Path) -> None:
    """If any of a project's own modules may have changed, let all of them be imported anew."""
    own = {}
    for name, module in list(sys.modules.items()):
        file = Path(vars(module).get("__file__") or "") if hasattr(module, "__dict__") else Path()
        is_library = name.partition(".")[0] in ("followlab", "__main__") or "site-packages" in file.parts
        if file.is_relative_to(project) and not is_library:
            own[name] = file
    if any(
        not file.exists() or file.stat().st_ctime >= _forgotten_at.get(project, 0) for file in own.values()
    ):
        _forgotten_at[project] = time.time()
        for name in own:
            del sys.modules[name]
        invalidate_caches()
