"""Working folders, and the commands that a user types in them, run in this process."""

import json
import os
import shlex
import sys
import tarfile
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest import mock

import yaml
from click.testing import CliRunner
from kedro.framework.cli.cli import KedroCLI

from followlab.cli import main

STORE = Path(__file__).with_name("store.tar.xz")
MANUAL = yaml.safe_load(Path(__file__).with_name("manual.yml").read_bytes())


def unpack_store(into):
    """The working folder that 0.1.0 left."""
    with tarfile.open(STORE) as archive:
        archive.extractall(into, filter="data")
    return into / "study"


def released_answers():
    with tarfile.open(STORE) as archive:
        return json.load(archive.extractfile("answers.json"))


@contextmanager
def inside(folder):
    """As a program that starts in `folder`. What Kedro and the folder's modules change is undone after."""
    with chdir(folder), mock.patch.object(sys, "path", [str(folder), *sys.path]), mock.patch.dict(os.environ):
        try:
            yield folder
        finally:
            for name, module in list(sys.modules.items()):
                if str(vars(module).get("__file__")).startswith(f"{folder}{os.sep}"):
                    del sys.modules[name]


def shell(line, code=0, answer=None):
    """What a `kedro` or `followlab` command prints, after checking its exit status."""
    program, *arguments = shlex.split(line, comments=True)
    command = main if program == "followlab" else KedroCLI(Path.cwd())
    result = CliRunner().invoke(command, arguments, input=answer, catch_exceptions=False)
    assert result.exit_code == code, f"{line}\n{result.output}"
    return result.output


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def examples(kind):
    """Those of one kind in the manual of 0.1.0, each once."""
    return list(dict.fromkeys(text for page in MANUAL.values() for text in page.get(kind, [])))


def example(page, kind, holding=""):
    (text,) = (text for text in MANUAL[page][kind] if holding in text)
    return text


def append(path, text):
    path.parent.mkdir(exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(text)
