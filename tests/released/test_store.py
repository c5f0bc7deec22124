"""What release 0.1.0 stored opens whole, and gives what 0.1.0 itself read from it."""

import json
import runpy
import sys
import types
from pathlib import Path

import pytest

from followlab import load_reward
from followlab.project import load
from tests.released import answers
from tests.released.folders import contents, released_answers, shell, unpack_store

CHECKOUT = Path(__file__).parents[2]
THEN = released_answers()
RUNS = THEN["runs"]
FIRST, EVALUATION = RUNS[:2]
ROUNDING = {"rel": 1e-4, "abs": 1e-4}  # of float32, over 200 steps, on any processor


@pytest.fixture
def study(tmp_path):
    return unpack_store(tmp_path)


@pytest.fixture
def out(study, monkeypatch):
    """The old store, reached from the checkout."""
    monkeypatch.chdir(CHECKOUT)
    return study / "data"


def stored_files(data, runs=RUNS):
    """The bytes of the raw data, the records of `runs`, and every version that these name."""
    entries = [entry for run in runs for entry in run["datasets"].values()]
    folders = {data / entry["path"] / entry["version"] for entry in entries} | {data / "01_raw"}
    assert all(folder.is_dir() for folder in folders)
    records = [data / "runs" / run["name"] / f"{run['id']}.json" for run in runs]
    files = {path: content for folder in folders for path, content in contents(folder).items()}
    return files | {path: path.read_bytes() for path in records}


def assert_opens(run, datasets=None, **where):
    for dataset in datasets or run["datasets"]:
        value = load(dataset, name=run["name"], version=run["id"], **where)
        assert answers.summary(value) == run["datasets"][dataset]["holds"], dataset


def saved(kind, out):
    """Each file of drivers or rewards in the store, by its digest."""
    files = {answers.digest(path.read_bytes()): path for path in out.glob(f"06_models/*/*/{kind}/*/{kind}/*")}
    assert files.keys() == THEN[kind].keys()
    return files


@pytest.mark.slow
def test_every_version_of_every_dataset_opens_whole(out):
    """Each is asked for by the last run that used it, which is often not the run that wrote it."""
    before = contents(out)
    last_use = {
        (entry["path"], entry["version"]): (run, name)
        for run in RUNS
        for name, entry in run["datasets"].items()
    }
    for run, dataset in last_use.values():
        assert_opens(run, [dataset], out=out)
    assert contents(out) == before


@pytest.mark.slow
def test_the_newest_opens_without_a_version(out):
    newest = {(run["name"], name): entry for run in RUNS for name, entry in run["datasets"].items()}
    # A later run replaced its input. The changelog's upgrade step is to give the version, as above.
    del newest["demo", "idm.cross_validation"]
    with pytest.raises(ValueError, match=f"version='{FIRST['id']}'"):
        load("idm.cross_validation", out=out)
    for (name, dataset), entry in newest.items():
        if dataset.startswith(("idm.", "tracks", "pareto_", "exports")):
            assert answers.summary(load(dataset, name=name, out=out)) == entry["holds"], dataset


def test_drivers_drive_as_they_did(study, out, monkeypatch):
    own = types.SimpleNamespace(**runpy.run_path(study / "my_models.py", run_name="my_models"))
    monkeypatch.setitem(sys.modules, "my_models", own)
    events = load("test_events", out=out)
    for digest, path in saved("drivers", out).items():
        assert answers.driving(path, events) == pytest.approx(THEN["drivers"][digest], **ROUNDING), path.name


def test_rewards_score_as_they_did(out):
    for digest, path in saved("rewards", out).items():
        assert answers.rewarding(load_reward(path)) == pytest.approx(THEN["rewards"][digest], **ROUNDING)


def test_the_pareto_analysis_scores_as_it_did(out):
    now = answers.judging(load("pareto_analysis", out=out), load("tracks", out=out).concat())
    assert now == {name: pytest.approx(values, **ROUNDING) for name, values in THEN["analysis"].items()}


def test_runs_are_listed_shown_and_compared(out):
    listed = [line.split() for line in shell(f"followlab runs --out {out}").splitlines()]
    assert [line[:2] for line in listed] == [[run["id"], run["name"]] for run in RUNS]
    assert all("complete" in line for line in listed)
    for run in RUNS:
        shown = json.loads(shell(f"followlab runs show {run['id']} --out {out}"))
        written = json.loads((out / "runs" / run["name"] / f"{run['id']}.json").read_text())
        del written["format_version"]
        assert {key: shown[key] for key in written} == written
    difference = shell(f"followlab runs diff {FIRST['id']} {EVALUATION['id']} --out {out}")
    assert "seed: 1 -> 0" in difference and "idm.drivers: changed" in difference


def test_prune_deletes_only_what_no_kept_run_needs(out):
    kept = stored_files(out, RUNS[1:])
    replaced = FIRST["datasets"]["idm.drivers"]
    shell(f"followlab prune --keep 1 --keep-run {FIRST['id']} --yes --out {out}")
    assert_opens(FIRST, ["idm.drivers"], out=out)
    shell(f"followlab prune --keep 1 --yes --out {out}")
    assert not (out / replaced["path"] / replaced["version"]).exists()
    assert stored_files(out, RUNS[1:]) == kept
    assert_opens(EVALUATION, ["tracks", "event_parts", "idm.drivers"], out=out)


@pytest.mark.slow
def test_a_new_run_in_the_store_loses_nothing(out):
    before = stored_files(out)
    small = "groups=all,extraction.min_duration_s=10,idm.generations=5,idm.event_fits=0"
    shell(f"kedro run --pipeline=train_idm --params=out={out},raw={out}/01_raw/demo,{small}")
    assert len(shell(f"followlab runs --out {out}").splitlines()) == len(RUNS) + 1
    assert "idm.generations: 10 -> 5" in shell(f"followlab runs diff {EVALUATION['id']} last --out {out}")
    assert answers.summary(load("idm.scores", out=out)) != EVALUATION["datasets"]["idm.scores"]["holds"]
    assert stored_files(out) == before
    assert_opens(FIRST, out=out)


@pytest.mark.slow
def test_a_new_run_learns_from_the_old_pareto_analysis(out):
    small = "extraction.min_duration_s=10,groups=all,grpo.rounds=2,grpo.checks=1,grpo.windows=8"
    where = f"out={out},raw={out}/01_raw/demo,name=later"
    shell(f"kedro run --pipeline=train_grpo --params={where},surface_from=demo,{small}")
    assert list(load("grpo.drivers", name="later", out=out)) == ["grpo-all-seed0.safetensors"]
