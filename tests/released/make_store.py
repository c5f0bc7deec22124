"""Writes store.tar.xz: a working folder in which release 0.1.0 has run on a cut of the simulated demo.

    git worktree add ../followlab-0.1.0 b019ab9
    pip install --no-deps --target ../installed-0.1.0 ../followlab-0.1.0
    PYTHONPATH=../installed-0.1.0 python tests/released/make_store.py

Beside the folder, `study`, the archive holds `answers.json`: what 0.1.0 itself read from it.
"""

import io
import json
import lzma
import os
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

import answers
import yaml
from small import BUDGETS, NEURAL, cut_demo

import followlab
from followlab.drivers.store import load_model
from followlab.pipeline_registry import register_pipelines
from followlab.project import load

HERE = Path(__file__).resolve().parent
# Enough for each network to drive in a way of its own.
SETTINGS = BUDGETS | {model: BUDGETS[model] | {"rounds": 30, "windows": 32} for model in NEURAL}
# The report's page and figures would double the archive, and are stored as the Pareto analysis's are.
TABLES = [
    name
    for name in sorted(register_pipelines()["__default__"].all_outputs())
    if not name.endswith(("_figure", "_print", "_page"))
    # IDM's is left as the first run made it, as a result whose input a later run has replaced.
    and name not in ("findings", "paper_files", "idm.cross_validation")
]
RUNS = [
    "--pipeline=train_idm --params=seed=1,groups=aggressive",
    f"--to-outputs={','.join(TABLES)} --params=folds=2",
    "--pipeline=pareto",
    "--pipeline=export",
    "--pipeline=train_idm --params=drivers_from=demo,name=borrowed",
    "--pipeline=pareto_sweep --params=surface_from=demo,name=sweep",
]
# The Pareto page would carry 5 MB of plotly.js, which is not ours to keep here.
KEDRO = """
import plotly.offline
plotly.offline.offline.get_plotlyjs = lambda: "/* plotly.js */"
from kedro.framework.cli import main
main()
"""


def set_up(study):
    """As a user would: the manual's own models, lasting settings, and data of her own."""
    subprocess.run([sys.executable, "-c", "import followlab.cli as c; c.main()", "init", study], check=True)
    examples = yaml.safe_load((HERE / "manual.yml").read_text())["architecture.md"]
    (module,), (models,) = examples["python"], examples["yaml"]
    (study / "my_models.py").write_text(module)
    with (study / "conf/base/parameters.yml").open("a") as file:
        file.write(f"\n# Small budgets\n{yaml.safe_dump(SETTINGS, default_flow_style=None)}\n{models}")
    with (study / "conf/demo/parameters.yml").open("a") as file:
        file.write("  min_duration_s: 10  # the recording is short\n")
    cut_demo(study, "arterial_1.parquet", seconds=35)


def read_answers(study):
    runs = [
        json.loads(path.read_text())
        for path in sorted(study.glob("data/runs/*/*Z.json"), key=os.path.basename)
    ]
    found = {"runs": [], "drivers": {}, "rewards": {}}
    events = load("test_events")
    for run in runs:
        name, datasets = run["parameters"]["name"], {}
        for dataset, entry in run["datasets"].items():
            if "borrowed" in dataset:  # another name's file, listed under that name
                continue
            value = load(dataset, name=name, version=entry["version"])
            datasets[dataset] = entry | {"holds": answers.summary(value)}
            kind = dataset.rpartition(".")[2]
            for saved in value.values() if kind in ("drivers", "rewards") else ():
                given = (
                    answers.driving(saved, events)
                    if kind == "drivers"
                    else answers.rewarding(load_model(saved))
                )
                found[kind][answers.digest(saved)] = given
        found["runs"].append({"id": run["id"], "name": name, "datasets": datasets})
    found["analysis"] = answers.judging(load("pareto_analysis"), load("tracks").concat())
    return found


def pack(root):
    """Without owners, times or the place where it was made. Like files lie together, to compress well."""
    files = [path for path in root.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    files = [path for path in files if path.name != "hashes.json"]  # a cache of what is installed where
    with (
        lzma.open(HERE / "store.tar.xz", "w", preset=9 | lzma.PRESET_EXTREME) as packed,
        tarfile.open(mode="w", fileobj=packed) as tar,
    ):
        for path in sorted(files, key=lambda path: (path.suffix, path.name, path)):
            content = path.read_bytes().replace(bytes(root), b"")
            member = tarfile.TarInfo(path.relative_to(root).as_posix())
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))


if __name__ == "__main__":
    assert version("followlab") == "0.1.0", __doc__
    release = Path(followlab.__file__).resolve().parents[1]
    os.environ.update(PYTHONPATH=str(release), FOLLOWLAB_WORKERS="1", OMP_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        set_up(study := root / "study")
        os.chdir(study)
        for arguments in RUNS:
            subprocess.run([sys.executable, "-c", KEDRO, "run", *arguments.split()], check=True)
        sys.path.insert(0, str(study))
        import my_models  # noqa: F401  (a saved driver's class must be imported before it loads)

        (root / "answers.json").write_text(json.dumps(read_answers(study), indent=1))
        pack(root)
