"""Files that a user saves among the outputs are neither taken for outputs nor deleted."""

import os
import shutil

import pytest

from followlab.project import load
from followlab.workflow.datasets.contents import MANIFEST
from followlab.workflow.datasets.versioned import versions_in
from tests.cli.test_commands import followlab, snapshot

SCORES, DRIVERS = "07_model_output/demo/idm/scores.csv", "06_models/demo/idm/drivers"
UNFINISHED = ".unfinished-" + "a" * 32


@pytest.fixture(params=["with manifests", "without", "without, and copied"])
def saved(toy, request):
    """One run, and the user's files in its versions. Format version 1 does not require a manifest."""
    toy.run()
    drivers = toy.newest(DRIVERS)
    files = [toy.newest(SCORES).with_name("figure.png"), drivers.with_name("x.csv")]
    files += [drivers / "2.txt", drivers / "plots/0.txt"]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    if "without" in request.param:
        for manifest in toy.out.rglob(MANIFEST):
            manifest.unlink()
    if "copied" in request.param:
        for file in (files[2], drivers / "0.txt", files[3], drivers / "1.txt"):
            os.utime(file)
    return files


def test_they_do_not_alter_a_version_or_travel_with_it(toy, saved):
    assert toy.run() == set()
    assert list(load("idm.drivers")) == ["0.txt", "1.txt"]
    toy.run(name="borrower", drivers_from="demo")
    assert "The results match." in followlab("runs", "repeat", "last")
    toy.run(seed=1)
    assert toy.run() == set() and len(versions_in(toy.out / DRIVERS)) == 3
    assert sorted(path for path, content in snapshot(toy.out).items() if content == b"mine") == sorted(saved)


def test_prune_deletes_all_around_them(toy, saved):
    versions = [toy.newest(dataset).parent for dataset in (SCORES, DRIVERS)]
    untouched = toy.newest("06_models/demo/lstm/drivers").parent
    toy.run(seed=1)
    followlab("prune", "--keep", 1, "--yes")
    assert snapshot(versions[0]) | snapshot(versions[1]) == dict.fromkeys(saved, b"mine")
    assert not untouched.exists() and "nothing to prune" in followlab("prune", "--keep", 1, "--yes")


def test_prune_keeps_a_copy_of_a_dataset(toy):
    toy.run()
    toy.run(seed=1)
    backup = shutil.copytree(toy.out / SCORES, toy.out / "07_model_output/demo/paper/scores.csv")
    before = snapshot(backup)
    followlab("prune", "--keep", 1, "--yes")
    assert snapshot(backup) == before and len(versions_in(toy.out / SCORES)) == 1


def test_prune_keeps_an_output_that_was_edited(toy):
    toy.run()
    edited = toy.newest(SCORES)
    edited.write_text(edited.read_text() + "my own row\n")
    toy.run(seed=1)
    followlab("prune", "--keep", 1, "--yes")
    assert edited.read_text().endswith("my own row\n") and len(versions_in(toy.out / DRIVERS)) == 1


def test_prune_clears_what_interrupted_runs_left_but_for_the_user_s_files(toy, tmp_path):
    toy.run()
    before = snapshot(toy.out)
    repeat = toy.out / "runs/demo" / UNFINISHED
    shutil.copytree(toy.out, tmp_path / "store", ignore=shutil.ignore_patterns("01_raw"))
    shutil.move(tmp_path / "store", repeat)
    half = shutil.copytree(toy.newest(DRIVERS).parent, toy.out / DRIVERS / UNFINISHED)
    (half / "about.json").unlink()
    partitions = toy.out / "02_intermediate/demo/partitions"
    (partitions / UNFINISHED).write_text("half")
    mine = [half / "drivers/a.png", repeat / "runs/demo/a.json", partitions / f"{'0' * 64}.csv"]
    mine += [partitions / ".unfinished-thoughts"]
    for file in mine:
        file.write_text("mine")
    followlab("prune", "--yes")
    assert snapshot(toy.out) == before | dict.fromkeys(mine, b"mine")
