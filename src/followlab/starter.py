"""Makes a working folder outside the checkout."""

from pathlib import Path

from followlab.core.template import TEMPLATE
from followlab.sources.registry import READERS
from followlab.workflow.datasets.files import atomically, files_in

# Listed one by one, as in pyproject.toml, so that private configuration is never copied.
COPIED = [
    "conf/logging.yml",
    "conf/base",
    *(f"conf/{name}" for name in READERS),
    "data/01_raw/demo",
    "notebooks",
]
WRITTEN = {
    "pyproject.toml": (
        '[tool.kedro]\npackage_name = "followlab"\nproject_name = "followlab"\nkedro_init_version = "1.7.0"\n'
        'source_dir = "."\n'
    ),
    ".telemetry": "consent: false\n",
}


def make_working_folder(folder: Path) -> tuple[list[str], list[str]]:
    """Add what is missing to `folder`; return the names that were made and those that were there already."""
    contents = {name: text.encode() for name, text in WRITTEN.items()}
    for path in (TEMPLATE / name for name in COPIED):
        for file in [path] if path.is_file() else files_in(path).values():
            if not file.name.startswith("credentials"):
                contents[file.relative_to(TEMPLATE).as_posix()] = file.read_bytes()

    kept = [name for name in contents if (folder / name).exists() or (folder / name).is_symlink()]
    made = [name for name in contents if name not in kept]
    for name in made:
        with atomically(folder / name) as unfinished:
            unfinished.write_bytes(contents[name])
    return made, kept
