"""The events that the driver benchmarks use, made by the project's own pipeline."""

import os
import subprocess
import sys
from pathlib import Path

from followlab.project import load

# name: (source, the variable that holds the recordings' folder, the place within it)
RECORDINGS = {
    "waymo_events": ("waymo_events", "FOLLOWLAB_WAYMO_DATA", "events"),
    "ngsim_events": ("ngsim_events", "FOLLOWLAB_TEST_DATA", "ngsim_events"),
    "ngsim_pairs": ("table", "FOLLOWLAB_TEST_DATA", "ngsim_pairs"),
    "openacc": ("openacc", "FOLLOWLAB_TEST_DATA", "openacc"),
}
OUT = os.environ.get("FOLLOWLAB_BENCHMARK_OUT", "data")


def kedro_run(name, pipeline, **parameters):
    """Without the variable, the files are expected in the source's default folder."""
    source, variable, place = RECORDINGS[name]
    if variable in os.environ:
        parameters["raw"] = Path(os.environ[variable]) / place
    if source == "table":
        parameters |= {"source.table.length_unit": "ft", "source.title": "NGSIM I-80 pairs"}
    given = ",".join(f"{key}={value}" for key, value in {"out": OUT, "name": name, **parameters}.items())
    command = [
        sys.executable,
        "-m",
        "kedro",
        "run",
        f"--env={source}",
        f"--pipeline={pipeline}",
        f"--params={given}",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def stored(name, dataset):
    return load(dataset, env=RECORDINGS[name][0], out=OUT, name=name)


def training_events(name):
    kedro_run(name, "clustering")
    return stored(name, "training_events")
