"""The files of a user's project: a package of its own, conf/, the demo data and the notebooks."""

import keyword
import re
import tomllib
from importlib.util import find_spec
from pathlib import Path

from followlab.core.paths import files_in
from followlab.core.template import TEMPLATE
from followlab.sources.registry import READERS
from followlab.workflow.datasets.files import atomically

# Named one by one, so that a checkout's private configuration is never copied.
COPIED = [
    "conf/base/parameters.yml",
    *(f"conf/{name}/parameters.yml" for name in READERS),
    "data/01_raw/demo",
    "notebooks",
]
KEDRO_TABLE = """[tool.kedro]
package_name = "{package}"
project_name = "{package}"
kedro_init_version = "1.7.0"
source_dir = "src"
"""
BUILD_TABLES = """[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{package}"
version = "0.1.0"
requires-python = ">=3.11"
# followlab is not on PyPI: install it first, or list it here as "followlab @ git+<its URL>".
dependencies = []

"""
LOGGING = """  {package}:
    level: INFO
    handlers: [console]

handlers:
  console:
    class: logging.StreamHandler
    stream: ext://sys.stdout
"""
WRITTEN = {
    "pyproject.toml": BUILD_TABLES + KEDRO_TABLE,
    ".telemetry": "consent: false\n",
    ".gitignore": "__pycache__/\n/.viz/\n/build/\n/dist/\n/data/\n/conf/local/\n/conf/**/*credentials*\n",
    "conf/local/.gitkeep": "",
    "conf/base/catalog.yml": """\
# Your own datasets, as in any Kedro project. followlab's come with it; an entry here overrides one of them.
#
# short_gaps:
#   type: pandas.CSVDataset
#   filepath: data/08_reporting/short_gaps.csv
""",
}
PACKAGE = {
    "__init__.py": '"""A study that builds on followlab."""\n',
    "__main__.py": '''\
"""`python -m {package}` is `kedro run`."""

from functools import partial

import followlab.__main__

main = partial(followlab.__main__.main, package="{package}")

if __name__ == "__main__":
    main()
''',
    "cli.py": '''\
"""This project's `kedro` commands."""

from followlab.cli import cli, run  # noqa: F401
''',
    "models.py": '''\
"""Your own models, such as `"mine": Algorithm(learn)`. Each gets `train_<name>` and a leaderboard row."""

from followlab.learning.algorithm import Algorithm

MODELS: dict[str, Algorithm] = {{}}
''',
    "pipeline_registry.py": '''\
"""This project's pipelines."""

from followlab import pipeline_registry
from kedro.pipeline import Pipeline

from {package}.models import MODELS


def register_pipelines() -> dict[str, Pipeline]:
    """followlab's, and one for each folder in pipelines/. Those are also part of the default."""
    return pipeline_registry.register_pipelines(MODELS, package="{package}")
''',
    "pipelines/__init__.py": "",
    "settings.py": '''\
"""Kedro's settings for this project."""

from followlab import settings
from followlab.settings import CONFIG_LOADER_CLASS, CONTEXT_CLASS, DISABLE_HOOKS_FOR_PLUGINS  # noqa: F401

from {package}.models import MODELS

HOOKS = (*settings.HOOKS,)
CONFIG_LOADER_ARGS = settings.CONFIG_LOADER_ARGS | {{"models": MODELS}}
''',
}


def named_package(folder: Path) -> str | None:
    """The package that the folder's pyproject.toml gives Kedro."""
    file = folder / "pyproject.toml"
    tables = tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}
    return tables.get("tool", {}).get("kedro", {}).get("package_name")


def package_name(folder: Path) -> str:
    """After the folder, but hiding no module that is installed or lies beside conf/."""
    name = (
        re.sub("[^a-z0-9]+", "_", folder.resolve().name.lower()).lstrip("_0123456789").rstrip("_") or "study"
    )
    spec = find_spec(name)
    installed = spec and spec.origin and not Path(spec.origin).is_relative_to(folder.resolve() / "src")
    taken = (
        installed or keyword.iskeyword(name) or (folder / name).exists() or (folder / f"{name}.py").exists()
    )
    return f"{name}_project" if taken else name


def logging_config(package: str) -> str:
    return (TEMPLATE / "conf/logging.yml").read_text(encoding="utf-8") + LOGGING.format(package=package)


def make_project(folder: Path, examples: bool = True) -> tuple[list[str], list[str]]:
    """Add what is missing to `folder`; return the names that were made and those that were there already.

    `examples` are the parameters, data and notebooks. One that a user has deleted would change her results.
    """
    package = named_package(folder) or package_name(folder)
    texts = WRITTEN | {
        f"src/{package}/{name}": text for name, text in PACKAGE.items() if package != "followlab"
    }
    contents = {name: text.format(package=package).encode() for name, text in texts.items()}
    contents["conf/logging.yml"] = logging_config(package).encode()
    for path in (TEMPLATE / name for name in COPIED if examples):
        for file in [path] if path.is_file() else files_in(path).values():
            contents[file.relative_to(TEMPLATE).as_posix()] = file.read_bytes()

    kept = [name for name in contents if (folder / name).exists() or (folder / name).is_symlink()]
    made = [name for name in contents if name not in kept]
    for name in made:
        write_file(folder / name, contents[name])
    return made, kept


def write_file(path: Path, content: bytes) -> None:
    with atomically(path) as unfinished:
        unfinished.write_bytes(content)
