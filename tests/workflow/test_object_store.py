"""`raw=` and `out=` as URLs, against a real S3 server on loopback."""

import shutil
import threading

import numpy as np
import pandas as pd
import pytest
import yaml
from s3fs import S3FileSystem

from followlab.core.errors import InputError
from followlab.core.paths import files_in
from followlab.project import load
from followlab.sources.ingest import read_input_file, read_raw
from followlab.sources.settings import SourceSettings
from followlab.tracks.settings import TrackSettings
from followlab.workflow.datasets.versioned import versions_in
from followlab.workflow.runs import lock
from followlab.workflow.runs.history import find_run
from tests.cli.test_commands import followlab
from tests.sources import waymo_writers, writers
from tests.sources.traffic import motorway

pytestmark = pytest.mark.slow
TRAFFIC = motorway().assign(automated=lambda rows: np.where(rows["track"] == 1, "yes", "no"))
IDM = {"pipeline_names": ["train_idm"]}


@pytest.fixture
def urls(toy, bucket, s3_server):
    """The toy with its raw files and its outputs in a bucket."""
    (toy.folder / "conf/local").mkdir()
    (toy.folder / "conf/local/credentials.yml").write_text(
        yaml.safe_dump({"raw": s3_server, "out": s3_server})
    )
    for name, file in files_in(toy.raw).items():
        (bucket / "raw" / name).write_bytes(file.read_bytes())
    toy.out = bucket / "out [1]"
    return {"raw": str(bucket / "raw"), "out": str(toy.out)}


def test_a_bucket_gives_the_local_results_and_refresh(toy, bucket, urls, tmp_path, s3_server):
    assert len(toy.run(**urls)) == 10
    assert toy.run(**urls) == set()
    (bucket / "raw/b.txt").write_text("4\n9\n")
    (tmp_path / "read.log").unlink()
    toy.run(**urls)
    assert (tmp_path / "read.log").read_text() == "b.txt\n"
    assert list(load("events", out=urls["out"])["gap"]) == [1, 2, 3, 4, 9, 6, 7, 8]
    assert load("events", version=toy.runs()[0].id, out=urls["out"])["gap"][4] == 5
    assert [path.name for path in (toy.folder / "data").iterdir()] == ["01_raw"]
    assert not any(s3_server["secret"].encode() in file.read_bytes() for file in files_in(toy.out).values())

    in_bucket, toy.out = toy.results(), toy.folder / "data"
    (toy.raw / "b.txt").write_text("4\n9\n")
    toy.run()
    assert toy.results() == in_bucket


def test_runs_in_a_bucket_are_repeated_and_pruned(toy, urls):
    for seed in (0, 1, 0, 2):
        toy.run(IDM, **urls, seed=seed)
    drivers = toy.out / "06_models/demo/idm/drivers"
    mine = drivers / versions_in(drivers)[-1] / "drivers/notes.txt"
    mine.write_text("mine")
    before = set(files_in(toy.out))
    assert "4 of 4 outputs identical" in followlab("runs", "repeat", "last", "--out", urls["out"])
    assert {name for name in set(files_in(toy.out)) ^ before if "/lock/" not in name} == set()
    followlab("prune", "--keep", 1, "--yes", "--out", urls["out"])
    assert versions_in(drivers) == [toy.last_run().id] and mine.read_text() == "mine"
    assert toy.run(IDM, **urls, seed=2) == set()


def test_an_upload_interrupted_at_any_step_damages_nothing(toy, urls, monkeypatch):
    toy.run(IDM, **urls)
    first, put_file, step = load("idm.drivers", out=urls["out"]), S3FileSystem._put_file, 0
    while True:
        step, uploads = step + 1, iter(range(1, 1000))

        async def cut_off(self, source, target, *rest, step=step, uploads=uploads, **options):
            if "/idm/" in target and next(uploads) >= step:
                raise ConnectionResetError("Connection reset")
            await put_file(self, source, target, *rest, **options)

        with monkeypatch.context() as patch:
            patch.setattr(S3FileSystem, "_put_file", cut_off)
            S3FileSystem.clear_instance_cache()  # an instance binds its methods when it is made
            try:
                toy.run(IDM, **urls, seed=step)
                break
            except InputError as error:
                assert "Connection reset" in str(error)
            finally:
                S3FileSystem.clear_instance_cache()
        newest = toy.load("idm.drivers", **urls)
        assert newest == first if step <= 4 else len(newest) == 2  # the fourth upload is its about.json
    assert step == 7
    followlab("prune", "--keep", 1, "--yes", "--out", urls["out"])
    assert {name.partition("/")[0] for name in files_in(toy.out / "06_models/demo/idm/drivers")} == {
        toy.last_run().id
    }


def test_a_killed_run_loses_its_lock_and_a_live_one_keeps_it(toy, urls, monkeypatch):
    toy.edit("src/toy/idm.py", "    return", "    __import__('time').sleep(600 * (rate == 2))\n    return")
    with toy.start(
        "--pipeline=train_idm", f"--params=raw={urls['raw']},out='{urls['out']}',idm.rate=2"
    ) as run:
        while "ran extract" not in (line := run.stdout.readline()):
            assert line
        run.kill()
    monkeypatch.setattr(lock, "HEARTBEAT_S", 0.2)
    assert toy.run(IDM, **urls) == {"idm.train", "idm.score"}
    assert [run.status for run in toy.runs()] == ["unfinished", "complete"]

    order, folder = [], toy.out / "runs/demo"

    def second():
        with lock.locked(folder, lambda: order.append("waiting")):
            order.append("second")

    with lock.locked(folder, lambda: order.append("first waits")):
        (thread := threading.Thread(target=second)).start()
        thread.join(2 * lock.HEARTBEAT_S * lock.MISSED_BEATS)
        order.append("first")
    thread.join()
    assert order == ["waiting", "first", "second"]


def test_a_users_dataset_is_watched_in_the_store_that_its_entry_names(toy, bucket, s3_server):
    entry = {"type": "text.TextDataset", "filepath": str(bucket / "report.html"), "fs_args": s3_server}
    (toy.folder / "conf/demo/catalog.yml").write_text(yaml.safe_dump({"report": entry}))
    toy.run()
    assert toy.run() == set()
    (bucket / "report.html").write_text("altered")
    assert toy.run() == {"report"}


def test_a_file_url_is_a_folder(toy, tmp_path):
    toy.out = tmp_path / "my results"
    toy.run(IDM, raw=toy.raw.as_uri(), out=toy.out.as_uri())
    assert find_run(toy.out, "last").status == "complete" and not list(toy.folder.glob("file*"))


def test_a_wrong_url_gets_one_message_and_no_bucket_is_made(toy, bucket, urls):
    for given, message in [
        ({"out": "s4://results"}, "no URL that fsspec knows"),
        ({"out": "s3://absent/out"}, "bucket does not exist"),
        ({"raw": "s3://me:hidden@data/raw"}, "^The URL in `raw` holds a password[^@]*$"),
    ]:
        with pytest.raises(InputError, match=message):
            toy.run(**urls | given)
    assert not bucket.fs.exists("absent")


WRITERS = {
    "waymo_motion": lambda folder: waymo_writers.write_scenario(TRAFFIC, folder / "a.tfrecord"),
    "waymo_perception": lambda folder: waymo_writers.write_parquet(TRAFFIC, folder),
    "sumo": lambda folder: writers.write_sumo(TRAFFIC, folder),
    "highd": lambda folder: writers.write_highd(motorway(rate=25), folder),
}


@pytest.mark.parametrize("source", WRITERS)
def test_a_source_reads_from_a_bucket_as_from_a_folder(bucket, tmp_path, source):
    (folder := tmp_path / "raw").mkdir()
    WRITERS[source](folder)
    shutil.make_archive(tmp_path / "download", "zip", folder)
    shutil.move(tmp_path / "download.zip", folder)
    (folder / "README.txt").write_text("Some notes.")
    (folder / ".DS_Store").write_text("x")
    for name, file in files_in(folder).items():
        (bucket / "raw" / name).write_bytes(file.read_bytes())
    settings = SourceSettings(format=source)

    def read(raw):
        def read_jobs(jobs):
            parts = {name: read_input_file(job, settings, TrackSettings()) for name, job in jobs.items()}
            return {f"{name}#{n}": part for name in parts for n, part in enumerate(parts[name])}

        tracks, quality, files = read_raw(raw, settings, read_jobs)
        return pd.concat(tracks.values()), quality, files

    for theirs, ours in zip(read(bucket / "raw"), read(folder), strict=True):
        pd.testing.assert_frame_equal(theirs, ours)
