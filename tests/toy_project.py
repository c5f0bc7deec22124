"""The `toy` fixture: a working folder with the miniature project in tests/toy."""

import os
import shutil
import subprocess
import sys
from importlib import invalidate_caches
from pathlib import Path

import pytest
from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.framework.startup import bootstrap_project

from followlab.workflow.datasets.versioned import versions_in
from followlab.workflow.runs.records import Records
from followlab.workflow.runs.selection import check_request

TEMPLATE = Path(__file__).with_name("toy")


class Toy:
    """A copy of the toy project, with a library of its own that a test can upgrade."""

    def __init__(self, folder):
        self.folder = shutil.copytree(TEMPLATE, folder, ignore=shutil.ignore_patterns("__pycache__"))
        self.out, self.raw = folder / "data", folder / "data/01_raw/demo"
        self.libraries = folder / "site-packages"
        shutil.copy(TEMPLATE.parents[1] / "conf/logging.yml", folder / "conf")
        self.install("1.0", gain=1.5)

    def install(self, version, gain):
        shutil.rmtree(self.libraries, ignore_errors=True)
        about = self.libraries / f"toylib-{version}.dist-info"
        about.mkdir(parents=True)
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: toylib\nVersion: {version}\n")
        (about / "top_level.txt").write_text("toylib\n")
        (self.libraries / "toylib.py").write_text(f"GAIN = {gain}\n")

    def edit(self, file, old, new):
        path = self.folder / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def session(self, env=None, **parameters):
        forget_toy_modules()
        bootstrap_project(self.folder)
        return KedroSession.create(self.folder, env=env, runtime_params=parameters)

    def run(self, options=None, **parameters):
        """Run in this process, and give the names of the nodes that ran."""
        with self.session(**parameters) as session:
            check_request(pipelines, (options or {}).get("pipeline_names", ()), options or {})
            session.run(**options or {})
        record = self.last_run(parameters.get("name") or parameters.get("env") or "demo")
        return {name for name, node in record.nodes.items() if node.ran}

    def load(self, dataset, version=None, **parameters):
        with self.session(**parameters) as session:
            return session.load_context().catalog.load(dataset, version)

    def runs(self, name="demo"):
        records = Records(self.out, name)
        return [records.run(run_id) for run_id in records.run_ids()]

    def last_run(self, name="demo"):
        return self.runs(name)[-1]

    def results(self, name="demo"):
        return {dataset: entry["digest"] for dataset, entry in self.last_run(name).datasets.items()}

    def newest(self, path):
        folder = self.out / path
        return folder / versions_in(folder)[0] / folder.name

    def start(self, *arguments, **options):
        """`kedro run` in a process of its own."""
        command = [sys.executable, "-m", "kedro", "run", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, **pipes | options)


def forget_toy_modules():
    for name in [name for name in sys.modules if name.partition(".")[0] in ("toy", "toylib")]:
        del sys.modules[name]
    invalidate_caches()


@pytest.fixture
def toy(tmp_path, monkeypatch):
    project = Toy(tmp_path / "toy")
    monkeypatch.chdir(project.folder)
    monkeypatch.syspath_prepend(project.libraries)  # this also restores the path that a session extends
    monkeypatch.setenv("PYTHONPATH", str(project.libraries), prepend=os.pathsep)
    monkeypatch.setenv("TOY_READ_LOG", str(tmp_path / "read.log"))
    # An edit within a second of the last import would otherwise go unnoticed by Python's own cache.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield project
    forget_toy_modules()
    pipelines.configure("followlab.pipeline_registry")
