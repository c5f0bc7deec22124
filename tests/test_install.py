"""followlab as it arrives outside the checkout."""

import ast
import json
import os
import re
import subprocess
import sys
import sysconfig
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.utils import canonicalize_name

from followlab.cli.scaffold import COPIED

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def call(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_wheel_ships_what_init_copies():
    shipped = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert shipped == {name: f"followlab/template/{name}" for name in shipped}
    for name in [*COPIED, "conf/logging.yml"]:
        assert any(map(Path(name).is_relative_to, shipped)) or not (ROOT / name).exists()
    assert not any(Path("conf/local").is_relative_to(name) for name in shipped)


@pytest.mark.slow
def test_every_imported_library_is_declared():
    project = PYPROJECT["project"]
    extras = [line for name in ("dask", "onnx", "sumo") for line in project["optional-dependencies"][name]]
    declared = {canonicalize_name(re.match(r"[\w-]+", line)[0]) for line in project["dependencies"] + extras}
    declared |= {"followlab", "distributed", "pydantic-core", "markupsafe"}  # each is part of a declared one
    imported = set()
    for node in (n for file in ROOT.glob("src/**/*.py") for n in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = (
                [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            )
            imported |= {name.partition(".")[0] for name in names}
    providers = packages_distributions()
    libraries = imported - sys.stdlib_module_names
    assert {
        name for name in libraries if not declared & set(map(canonicalize_name, providers.get(name, [name])))
    } == set()


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_init_run_and_viz_work_outside_the_checkout(tmp_path, origin):
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, cwd=tmp_path)
        package = next(tmp_path.glob("*.whl"))
    else:
        package = f"git+{ROOT.as_uri()}"
    call(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    python = tmp_path / "venv/bin/python"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", package, cwd=tmp_path)
    # The libraries are borrowed, to spare installing torch again. The checkout stays off the path.
    (site := next(tmp_path.glob("venv/lib/*/site-packages"))).joinpath("borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    assert str(site) in call(python, "-c", "import followlab; print(followlab.__file__)", cwd=tmp_path)

    call(python.with_name("followlab"), "init", "study", cwd=tmp_path)
    study = tmp_path / "study"
    budget = "--params=groups=all,iqlearn.rounds=2,iqlearn.checks=1"
    output = call(python, "-m", "kedro", "run", "--pipeline=train_iqlearn", budget, cwd=study)
    assert "rmspe_gap" in output and "simulated" in output
    assert "complete" in call(python.with_name("followlab"), "runs", cwd=study)

    call(python, "-m", "kedro", "viz", "build", "--include-previews", cwd=study)
    graph = json.loads((study / "build/api/main").read_text())
    assert graph["layers"][0] == "raw" and graph["layers"][-1] == "reporting"
    scores = next(node for node in graph["nodes"] if node["name"] == "iqlearn.scores")
    details = json.loads((study / "build/api/nodes" / scores["id"]).read_text())
    assert details["preview_type"] == "TablePreview" and "rmspe_gap" in details["preview"]["columns"]
