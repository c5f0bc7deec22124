"""What a run costs when there is nothing to do, and when one raw file among many is new.

python benchmarks/refresh.py [--small]
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from followlab.cli.scaffold import make_project
from followlab.learning.registry import ALGORITHMS
from followlab.learning.settings import NeuralSettings

# The graph and its stored files are what a reusing run pays for, not how long the drivers trained.
NEURAL = [name for name, algorithm in ALGORITHMS.items() if issubclass(algorithm.settings, NeuralSettings)]
BRIEF_TRAINING = ",".join(["idm.generations=3", *(f"{name}.rounds=2,{name}.checks=1" for name in NEURAL)])


def kedro_run(folder: Path, *arguments: str) -> tuple[float, str]:
    started = time.perf_counter()
    command = [sys.executable, "-m", "kedro", "run", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stdout + result.stderr)
    return time.perf_counter() - started, result.stdout


def make_empty_project(folder: Path) -> None:
    """Plain Kedro with one node that does nothing, since Kedro refuses a pipeline without nodes."""
    files = {
        "pyproject.toml": '[tool.kedro]\npackage_name = "empty"\nproject_name = "empty"\n'
        'kedro_init_version = "1.7.0"\n',
        ".telemetry": "consent: false\n",
        "conf/base/catalog.yml": "{}\n",
        "conf/local/parameters.yml": "{}\n",
        "src/empty/__init__.py": "",
        "src/empty/settings.py": 'DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")\n',
        "src/empty/pipeline_registry.py": "from kedro.pipeline import Node, Pipeline\n"
        'def register_pipelines():\n    return {"__default__": Pipeline([Node(lambda: 0, None, "zero")])}\n',
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def time_second_run(study: Path, empty: Path, pipeline: str, repeats: int) -> None:
    arguments = f"--pipelines={pipeline}", f"--params={BRIEF_TRAINING}"
    kedro_run(study, *arguments)
    kedro_run(empty)
    ours, kedros = [], []
    for _ in range(repeats):
        seconds, output = kedro_run(study, *arguments)
        if "  ran " in output:
            sys.exit(f"An identical run did work:\n{output}")
        ours.append(seconds)
        kedros.append(kedro_run(empty)[0])
    nodes = output.partition("Reused ")[2].split()[0]
    second, start_up = statistics.median(ours), statistics.median(kedros)
    print(f"Second run of {pipeline} ({nodes} nodes, none ran): {second:.2f} s, median of {repeats}")
    print(f"Kedro on an empty pipeline: {start_up:.2f} s")
    print(f"Ratio: {second / start_up:.2f} (target: at most 2); in the first pair: {ours[0] / kedros[0]:.2f}")


def time_new_file(study: Path, copies: int) -> None:
    recording = min((study / "data/01_raw/demo").glob("*.parquet"))
    raw = study / "many"
    raw.mkdir()
    for number in range(copies):
        shutil.copy(recording, raw / f"{number}_{recording.name}")
    arguments = "--pipelines=ingestion", f"--params=raw={raw},name=many"
    everything, _ = kedro_run(study, *arguments)
    shutil.copy(recording, raw / f"new_{recording.name}")
    one, output = kedro_run(study, *arguments)
    reason = next(line for line in output.splitlines() if "  ran " in line).partition(" s  ")[2]
    print(f"Ingesting {copies} files: {everything:.1f} s; after one more is added: {one:.1f} s ({reason})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="a smoke run")
    small = parser.parse_args().small
    with tempfile.TemporaryDirectory() as scratch:
        study, empty = Path(scratch, "study"), Path(scratch, "empty")
        make_project(study)
        make_empty_project(empty)
        time_second_run(study, empty, "events" if small else "__default__", 1 if small else 7)
        time_new_file(study, 2 if small else 100)


if __name__ == "__main__":
    main()
