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

import pandas as pd
import pytest
from packaging.utils import canonicalize_name

from followlab.cli.scaffold import COPIED

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
FROM_A_SESSION = """
from kedro.framework.session import KedroSession
from kedro.framework.startup import bootstrap_project

bootstrap_project(".")
with KedroSession.create(runtime_params={"gaps": {"longest": 8}}) as session:
    session.run(pipeline_names=["gaps"])
"""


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
def test_a_new_project_runs_and_can_be_extended(tmp_path, origin):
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

    call(python.with_name("followlab"), "init", "My study", cwd=tmp_path)
    study, kedro = tmp_path / "My study", (python, "-m", "kedro")
    budget = "--params=groups=all,iqlearn.rounds=2,iqlearn.checks=1"
    output = call(*kedro, "run", "--pipeline=train_iqlearn", budget, cwd=study)
    assert "rmspe_gap" in output and "simulated" in output
    assert "complete" in call(python.with_name("followlab"), "runs", cwd=study)
    if origin == "git":
        return

    extend(study, kedro)
    result, calls = study / "data/08_reporting/short_gaps.csv", study / "calls.txt"
    output = call(*kedro, "run", "--pipeline=gaps", cwd=study)
    assert re.findall(r"ran (\w+)", output) == ["short_gaps"] and "Kept 10 m and less" in output
    assert 9 < pd.read_csv(result)["gap"].max() <= 10
    call(python, "-c", FROM_A_SESSION, cwd=study)
    assert 7 < pd.read_csv(result)["gap"].max() <= 8
    call(python, "-c", FROM_A_SESSION, cwd=study)
    assert calls.read_text().split() == ["short_gaps"] * 2
    runs = call(python.with_name("followlab"), "runs", cwd=study).splitlines()
    assert [line.split()[2:6] for line in runs[1:]] == [["gaps", "complete", "ran", n] for n in "110"]

    call(*kedro, "viz", "build", "--include-previews", cwd=study)
    graph = json.loads((study / "build/api/main").read_text())
    assert graph["layers"][0] == "raw" and graph["layers"][-1] == "reporting"
    details = {
        node["name"]: json.loads((study / "build/api/nodes" / node["id"]).read_text())
        for node in graph["nodes"]
        if node["name"] in ("iqlearn.scores", "short_gaps")
        and node["type"] == ("data" if "." in node["name"] else "task")
    }
    assert "rmspe_gap" in details["iqlearn.scores"]["preview"]["columns"]
    assert "def short_gaps" in details["short_gaps"]["code"]

    # Its own package, in a folder that holds nothing of the project.
    call(*kedro, "package", cwd=study)
    wheel = next(study.glob("dist/my_study-*.whl"))
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel, cwd=tmp_path)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    conf = f"--conf-source={study / 'dist/conf-my_study.tar.gz'}"
    given = f"--params=raw={study / 'data/01_raw/demo'},gaps.longest=6"
    call(python, "-m", "my_study", "--pipelines=gaps", conf, given, cwd=elsewhere)
    assert 5 < pd.read_csv(elsewhere / "data/08_reporting/short_gaps.csv")["gap"].max() <= 6
    assert "short_gaps" in (elsewhere / "calls.txt").read_text()
    assert "complete" in call(python.with_name("followlab"), "runs", "--out=data", cwd=elsewhere)


def extend(study, kedro):
    """The example of docs/project.md: each block goes into the file that its first line names."""
    call(*kedro, "pipeline", "create", "gaps", cwd=study)
    page = (ROOT / "docs/project.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```\w+\n# (\S+)(, at its end)?\n(.*?)```", page, re.DOTALL)
    assert len(blocks) >= 5
    for name, appended, text in blocks:
        with (study / name).open("a" if appended else "w", encoding="utf-8") as file:
            file.write(text)
