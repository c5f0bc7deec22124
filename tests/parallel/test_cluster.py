"""A real scheduler and two worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from followlab.cli.scaffold import make_project
from followlab.core.errors import InputError
from followlab.core.progress import listening, progress
from followlab.parallel import cluster
from followlab.parallel.tasks import parallel_map, spread_over
from followlab.workflow.runs.history import find_run
from followlab.workflow.runs.matching import MATCHES, match_results

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow


def wait_for(condition):
    deadline = time.monotonic() + 600
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture
def start_cluster(tmp_path):
    processes = []

    def dask(command, *arguments):
        options = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        line = [sys.executable, "-m", "dask", command, *arguments, *options]
        processes.append(subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.DEVNULL))
        return processes[-1]

    def start():
        file = tmp_path / "scheduler.json"
        dask("scheduler", "--port=0", f"--scheduler-file={file}")
        address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
        workers = [dask("worker", address, "--nthreads=1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        return address, {worker.pid: worker for worker in workers}

    yield start
    for process in processes:
        process.kill()
        process.wait()


def test_results_equal_the_local_ones_though_a_worker_is_killed(toy, start_cluster, monkeypatch):
    # The first task to come this far says who it is and hangs, so the kill always falls midway.
    hang = f"""
    if os.environ.get("TOY_HANG") and seed == 0 and not os.path.lexists({str(toy.folder / "victim")!r}):
        os.symlink(str(os.getpid()), {str(toy.folder / "victim")!r})
        __import__("time").sleep(600)
    generator ="""
    toy.edit("src/toy/lstm.py", "\n    generator =", hang)
    toy.run(name="local")
    monkeypatch.setenv("TOY_HANG", "1")
    monkeypatch.setenv("PYTHONPATH", str(toy.folder / "src"), prepend=os.pathsep)
    address, workers = start_cluster()

    run = toy.start(f"--params=scheduler={address}")
    wait_for(lambda: Path("victim").is_symlink() or run.poll() is not None)
    assert run.poll() is None, run.stdout.read()
    workers[int(str(Path("victim").readlink()))].kill()
    output, _ = run.communicate(timeout=120)
    assert run.returncode == 0, output
    assert toy.results() == toy.results("local")


def test_the_real_pipeline_gives_the_local_results_though_a_worker_is_killed(
    start_cluster, kedro_run, tmp_path
):
    budget = {"seeds": 2, "groups": "all", "lstm.rounds": 4, "lstm.checks": 2}
    pipelines, out = "--pipelines=train_speed_match,train_lstm", tmp_path / "out"
    assert kedro_run(pipelines, **budget).returncode == 0
    address, workers = start_cluster()

    def kill_a_training_worker(client):
        def busy():
            tasks = client.processing().items()
            return [
                worker for worker, keys in tasks if any(str(key).startswith("lstm.train") for key in keys)
            ]

        victim = wait_for(busy)[0]
        workers[client.run(os.getpid, workers=[victim])[victim]].kill()

    with distributed.Client(address, set_as_default=False) as client, ThreadPoolExecutor() as threads:
        killing = threads.submit(kill_a_training_worker, client)
        remote = kedro_run(pipelines, **budget, scheduler=address, out=tmp_path / "remote")
        assert remote.returncode == 0, remote.stderr
        killing.result()
    runs = find_run(out, "last"), out, find_run(tmp_path / "remote", "last"), tmp_path / "remote"
    verdicts = match_results(*runs)
    assert "lstm.drivers" in verdicts
    assert {name: verdict for name, verdict in verdicts.items() if verdict not in MATCHES} == {}


def test_workers_that_share_no_disk_read_and_write_a_bucket(start_cluster, bucket, s3_server, tmp_path):
    make_project(study := tmp_path / "study")
    (study / "conf/local/credentials.yml").write_text(json.dumps({"raw": s3_server, "out": s3_server}))
    for file in (study / "data/01_raw/demo").iterdir():
        (bucket / "raw" / file.name).write_bytes(file.read_bytes())
    command = [sys.executable, "-m", "kedro", "run", "--pipeline=events"]
    subprocess.run(command, cwd=study, check=True)
    (study / "data").rename(local := tmp_path / "local")

    address, _ = start_cluster()
    where = f"--params=raw={bucket / 'raw'},out={bucket / 'out'},scheduler={address}"
    subprocess.run([*command, where], cwd=study, check=True)
    with distributed.Client(address, set_as_default=False) as client:
        log = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.transition_log))
    assert {str(entry[0]).rpartition("-")[0] for entry in log} >= {"ingest", "extract"}
    assert not (study / "data").exists()
    verdicts = match_results(find_run(local, "last"), local, find_run(bucket / "out", "last"), bucket / "out")
    assert "events" in verdicts and set(verdicts.values()) == {"identical"}


def test_progress_arrives_and_another_installation_is_refused(start_cluster, monkeypatch):
    address, workers = start_cluster()
    updates = []
    with listening(updates.append, "node"), spread_over(scheduler=address):
        assert set(parallel_map(lambda _: progress("epoch", 1, 2) or os.getpid(), [0])) <= workers.keys()
        wait_for(lambda: ("node", "epoch", 1, 2, "") in updates)
    monkeypatch.setattr(cluster, "installation", lambda: {"torch": "0.1"})
    with spread_over(scheduler=address), pytest.raises(InputError, match="another version of torch"):
        parallel_map(abs, [1])


def test_an_address_without_a_scheduler_gives_one_message(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with spread_over(scheduler=address), pytest.raises(InputError, match="No Dask scheduler answers"):
            parallel_map(abs, [1])
