"""Whatever befalls a run, the next gives undisturbed results and earlier versions still load."""

import errno
import os
import random
import signal
import time
from pathlib import Path

import psutil
import pytest

from followlab.core.errors import InputError
from followlab.workflow.datasets.partitions import Partitions
from followlab.workflow.datasets.versioned import versions_in


def undisturbed(toy, **parameters):
    toy.run(name="undisturbed", **parameters)
    return toy.results("undisturbed")


def load_versions(toy, known=()):
    """Every stored version's value; those in `known` are not read again."""
    catalog, loaded = toy.session().load_context().catalog, dict(known)
    for name in toy.runs()[0].datasets:
        for version in versions_in(catalog[name].root):
            if (name, version) not in loaded:
                value = catalog.load(name, version)
                loaded[name, version] = repr(value.concat() if isinstance(value, Partitions) else value)
    return loaded


def check_recovery(toy, earlier, **parameters):
    toy.run(**parameters)
    assert toy.results() == undisturbed(toy, **parameters)
    return load_versions(toy, earlier)


def start_at_work(toy, *arguments):
    """A run that is past Python's and Kedro's start-up, in which nothing is written."""
    process = toy.start(*arguments)
    assert process.stdout.readline().startswith("Run ")
    return process


@pytest.mark.slow
def test_sigkill_at_30_moments(toy, monkeypatch):
    # With pandas loaded beforehand, the time at work is spent in the nodes and their writes.
    toy.edit("src/toy/settings.py", "from typing", "import pandas, pyarrow.parquet\nfrom typing")
    with start_at_work(toy) as process:
        started = time.monotonic()
        while "ran report" not in process.stdout.readline():
            assert process.poll() is None
        duration = time.monotonic() - started
    versions, moments, interrupted, attempt = load_versions(toy), random.Random(0), 0, 0
    while interrupted < 30:
        attempt += 1
        assert attempt < 90
        (toy.raw / "a.txt").write_text(f"{10 + attempt}\n")
        with start_at_work(toy, f"--params=seed={attempt}") as process:
            time.sleep(moments.uniform(0, duration))
            process.kill()
        if toy.last_run().status == "unfinished":
            interrupted += 1
            versions = check_recovery(toy, versions, seed=attempt)
        else:
            duration *= 0.8
    assert load_versions(toy).items() >= versions.items()


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_workers_end_with_their_run(toy, signal_number):
    toy.edit(
        "src/toy/idm.py", "    return", "    open('busy', 'w')\n    __import__('time').sleep(600)\n    return"
    )
    with start_at_work(toy, "--params=workers=2") as process:
        while not Path("busy").exists():
            assert process.poll() is None
            time.sleep(0.05)
        assert len(psutil.Process(process.pid).children()) >= 2
        process.send_signal(signal_number)
        output, _ = process.communicate(timeout=30)  # returns once no worker holds the pipe open
    assert process.returncode != 0 and "Traceback" not in output, output


@pytest.mark.slow
def test_a_failed_write_at_every_step(toy, monkeypatch):
    toy.run()
    versions, replace, step = load_versions(toy), os.replace, 0
    while True:
        step, writes = step + 1, iter(range(1, 1000))

        def fill_disk(source, target, step=step, writes=writes):
            if next(writes) >= step:
                raise OSError(errno.ENOSPC, "No space left on device", str(target))
            replace(source, target)

        (toy.raw / "a.txt").write_text(f"{10 + step}\n")
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", fill_disk)
            try:
                toy.run()
                break
            except InputError as error:
                assert "No space left on device" in str(error)
        assert not list(toy.out.rglob(".unfinished-*"))
        versions = check_recovery(toy, versions)
    assert step > 30
    assert load_versions(toy).items() >= versions.items()


@pytest.mark.slow
def test_a_write_cut_short_by_the_system(toy):
    import resource

    toy.run()
    versions = load_versions(toy)
    toy.edit("src/toy/page.html", "<p>", "<p>" + "long " * 200_000)
    process = toy.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)))
    output, _ = process.communicate()
    assert process.returncode == 1 and "File too large" in output and "Traceback" not in output
    assert load_versions(toy) == versions
    check_recovery(toy, versions)


@pytest.mark.slow
def test_two_runs_at_once(toy):
    toy.run()
    versions = load_versions(toy)
    (toy.raw / "d.txt").write_text("11\n")
    toy.edit("src/toy/step.py", "    return", "    __import__('time').sleep(1)\n    return")
    processes = [toy.start(f"--params=seed={seed}") for seed in (1, 2)]
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0]
    assert sum("Waiting for another run" in output for output in outputs) == 1

    toy.edit("src/toy/step.py", "    __import__('time').sleep(1)\n", "")
    for run in toy.runs()[-2:]:
        results = {name: entry["digest"] for name, entry in run.datasets.items()}
        assert results == undisturbed(toy, seed=run.parameters["seed"])
    check_recovery(toy, versions, seed=1)
    assert load_versions(toy).items() >= versions.items()
