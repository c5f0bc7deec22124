"""Each command in the manual of 0.1.0 still works."""

import io
import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
import requests

from followlab.project import load
from tests.released.folders import example, examples, inside, shell

pytestmark = pytest.mark.slow

LINES = [line.partition(" #")[0].strip() for block in examples("commands") for line in block.splitlines()]
COMMANDS = sorted({line for line in LINES if line.startswith(("kedro ", "followlab "))})
COMMANDS.remove("followlab download")  # the command's name in a sentence


def take(pattern):
    """The commands that match. Those that no test takes must simply succeed."""
    taken = [line for line in COMMANDS if re.search(pattern, line)]
    assert taken
    COMMANDS[:] = [line for line in COMMANDS if line not in taken]
    return taken


DOWNLOADS = take("^followlab download")
VIZ = take("^kedro viz")
(INIT,), (ON_DASK,), (ON_LARGE,), (ON_SUMO,) = map(take, ["init", "scheduler=", "name=large", "--env=sumo"])
ON_RECORDINGS = take(r"--env=(?!demo|<source>)")


def run_ids():
    return [line.split()[0] for line in shell("followlab runs").splitlines()]


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_succeeds(line, folder):
    before = run_ids()
    shell(re.sub("<source>|SOURCE", "demo", line).replace("RUN", before[0]), answer="y\n")
    assert len(run_ids()) == len(before) + line.startswith("kedro run")


@pytest.mark.parametrize("line", ON_RECORDINGS)
def test_a_run_on_recordings_gets_as_far_as_missing_them(line, folder):
    line = re.sub("raw=(/[^,]+|<.+>)", "raw=not_here", line)
    source = re.search(r"--env=(\w+)", line)[1]
    if source == "table":  # the changelog's upgrade step
        line += ",source.table.length_unit=ft"
    raw = "not_here" if "raw=" in line else f"data/01_raw/{source}"
    assert f"{raw} does not exist" in shell(line, code=1)


@pytest.mark.parametrize("line", [*DOWNLOADS, "followlab download waymo_events --accept-licence"])
def test_a_download_gets_as_far_as_asking_for_a_file(line, tmp_path, monkeypatch):
    asked = []

    def not_found(adapter, request, **options):
        asked.append(request.url)
        response = requests.Response()
        response.status_code, response.url, response.raw = 404, request.url, io.BytesIO()
        return response

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", not_found)
    monkeypatch.chdir(tmp_path)
    printed = shell(line.replace("~", str(tmp_path)), code=1, answer="" if "--accept" in line else "y\n")
    assert len(asked) == 1 and asked[0] in printed and "404" in printed


@pytest.mark.parametrize("line", VIZ)
def test_kedro_viz_has_the_command(line, folder):
    """Its server checks online for a newer version, so it is not started."""
    assert line.removeprefix("kedro ") in shell(f"{line} --help")


def test_init_makes_a_folder_that_runs(tmp_path):
    with inside(tmp_path):
        shell(INIT)
    with inside(tmp_path / "study") as study:
        assert "rounds" in shell("followlab parameters")
        assert len(list(study.glob("notebooks/*.ipynb"))) >= 3 and list(study.glob("data/01_raw/demo/*"))


def test_a_run_on_dask(folder):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        1, processes=False, protocol="tcp://", threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        shell(ON_DASK.replace("tcp://127.0.0.1:8786", cluster.scheduler_address))
        assert cluster.scheduler.n_tasks > 0
    assert len(load("grpo.drivers")) == 5


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_more_of_the_demo_is_simulated_and_read(folder, monkeypatch):
    line = example("demo.md", "commands").splitlines()[0].replace("40", "1").replace("600", "20")
    module, *arguments = shlex.split(line)[2:]
    monkeypatch.setattr(sys, "argv", [module, *arguments])
    runpy.run_module(module, run_name="__main__")
    shell(f"{ON_LARGE} --pipeline=events")
    assert len(load("events", name="large"))


def test_a_sumo_run_is_read(folder, sumo_files):
    subprocess.run(example("data.md", "commands", "mkdir").replace(ON_SUMO, ""), shell=True, check=True)
    shell(f"{ON_SUMO} --pipeline=events")
    assert load("events", env="sumo")["follower"].nunique() == 3


def test_sumo_drives_an_exported_type(folder, sumo_files):
    shutil.copy(next(folder.glob("data/07_model_output/demo/export/sumo/**/idm-all-seed0.add.xml")), folder)
    subprocess.run(
        [*shlex.split(example("export.md", "commands", "sumo -n")), "--tripinfo=trips"], check=True
    )
    assert (folder / "trips").read_text().count('vType="idm-all-seed0"') == 4


def test_every_pipeline_of_the_table_exists(folder):
    stages = "ingestion events clustering evaluation traffic pareto pareto_sweep export report"
    models = "speed_match idm lstm gail airl iqlearn ppo sac grpo adaptive custom"
    named = {*stages.split(), *(f"train_{model}" for model in models.split())}
    assert named <= set(shell("kedro registry list").split())


@pytest.mark.parametrize(
    "options",
    [
        "--nodes=idm.train",
        "--pipeline=train_idm --from-nodes=idm.train",
        "--to-nodes=idm.train",
        "--pipeline=train_idm --from-inputs=training_events",
        "--namespaces=idm",
        "--pipeline=train_idm --only-missing-outputs --runner=ThreadRunner --async",
    ],
)
def test_an_option_of_kedro_refreshes_what_is_upstream(options, folder):
    printed = shell(f"kedro run {options} --params=split_seed=2")
    assert "ran idm.train" in printed and "split_seed" in printed


def test_load_versions_is_refused(folder):
    assert "--load-versions" in shell(f"kedro run --load-versions=events:{run_ids()[0]}", code=1)
