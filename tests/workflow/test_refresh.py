import os
import shutil

import pytest

from followlab.core.errors import InputError, Unavailable

IDM, LSTM = {"idm.train", "idm.score"}, {"lstm.train", "lstm.score"}
END = {"compare", "report"}
EVERYTHING = {"ingest", "extract", "front", "surface"} | IDM | LSTM | END


def edit(file, old, new):
    return lambda toy: toy.edit(f"src/toy/{file}", old, new)


def same_size_and_time(toy):
    before = (toy.raw / "c.txt").stat()
    (toy.raw / "c.txt").write_text("6\n7\n9\n")
    os.utime(toy.raw / "c.txt", ns=(before.st_atime_ns, before.st_mtime_ns))


def move_raw(toy):
    shutil.move(toy.raw, toy.folder / "moved")
    return {"raw": "moved"}


# A change may return the parameters of the second run.
CHANGES = {
    "nothing": (lambda toy: None, set()),
    "raw file touched": (lambda toy: (toy.raw / "a.txt").touch(), set()),
    "raw folder moved": (move_raw, set()),
    "hidden file in raw": (lambda toy: (toy.raw / ".DS_Store").touch(), set()),
    "raw content, same size and time": (same_size_and_time, EVERYTHING),
    "raw file removed": (lambda toy: (toy.raw / "c.txt").unlink(), EVERYTHING),
    "raw file that no reader takes": (lambda toy: (toy.raw / "README").touch(), {"ingest"}),
    "shared parameter": (lambda toy: {"seed": 1}, IDM | LSTM | END),
    "one algorithm's parameter": (lambda toy: {"idm": {"rate": 2}}, IDM | END),
    "parameter set to its default": (lambda toy: {"idm": {"rate": 1}}, set()),
    "parameter in conf": (lambda toy: toy.edit("conf/demo/parameters.yml", "Demo", "New"), {"report"}),
    "where the work is done": (lambda toy: {"workers": 1, "scheduler": "unused://"}, set()),
    "force": (lambda toy: {"force": True}, EVERYTHING),
    "report's code": (edit("page.py", "to_html()", "to_html(index=False)"), {"report"}),
    "report's template": (edit("page.html", "h1", "h2"), {"report"}),
    "one algorithm's code": (edit("idm.py", "rate *", "2 * rate *"), IDM | END),
    "code that two import": (edit("step.py", "sum(values)", "max(values)"), IDM | LSTM | END),
    "code with the same result": (edit("idm.py", "rate *", "1 * rate *"), {"idm.train"}),
    "one node of a shared file": (edit("nodes.py", '2 * front["', '3 * front["'), {"surface", "report"}),
    "constant of a shared file": (
        edit("nodes.py", "DIGITS = 6", "DIGITS = 2"),
        {"idm.score", "lstm.score"} | END,
    ),
    "comment and docstring": (edit("step.py", 'average."""', 'mean."""  # of all'), set()),
    "wiring": (
        edit("pipeline_registry.py", '"idm.scores", "lstm.scores"', '"lstm.scores", "idm.scores"'),
        END,
    ),
    "library version": (lambda toy: toy.install("2.0", gain=3), LSTM | END),
    "output deleted": (lambda toy: toy.newest("07_model_output/demo/idm/scores.csv").unlink(), {"idm.score"}),
    "output edited": (
        lambda toy: (toy.newest("06_models/demo/idm/drivers") / "0.txt").write_text("0") and None,
        {"idm.train"},
    ),
    "partition deleted": (
        lambda toy: next(toy.out.glob("02_*/demo/partitions/*.parquet")).unlink(),
        {"ingest"},
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_exactly_the_right_nodes_rerun(toy, change):
    make_change, expected = CHANGES[change]
    assert toy.run() == EVERYTHING
    parameters = make_change(toy) or {}
    assert toy.run(**parameters) == expected

    refreshed = toy.results()
    toy.run(**parameters | {"name": "afresh", "scheduler": None})
    assert refreshed == toy.results("afresh")


def test_a_new_shard_is_the_only_one_parsed(toy, tmp_path, capsys):
    toy.run()
    (toy.raw / "b2.txt").write_text("9\n")
    toy.run()
    assert (tmp_path / "read.log").read_text().split() == ["a.txt", "b.txt", "c.txt", "b2.txt"]
    assert list(toy.load("events")["gap"]) == [1, 2, 3, 4, 5, 9, 6, 7, 8]
    assert "raw data changed: b2.txt (3 of 4 parts reused)" in capsys.readouterr().out


def test_a_companion_of_a_single_raw_file_counts(toy):
    raw = str(toy.raw / "b.txt")
    (toy.raw / "b.offset").write_text("10")
    toy.run(raw=raw)
    (toy.raw / "a.txt").write_text("0")
    assert toy.run(raw=raw) == set()
    (toy.raw / "b.offset").write_text("20")
    toy.run(raw=raw)
    assert list(toy.load("events")["gap"]) == [24, 25]


def test_outputs_inside_the_raw_folder_are_not_raw_data(toy):
    toy.out = toy.raw / "results"
    toy.run(out=str(toy.out))
    assert toy.run(out=str(toy.out)) == set()


def test_going_back_reuses_the_old_result_and_makes_it_the_newest(toy):
    toy.run()
    first = toy.load("report")
    toy.run(seed=1)
    assert toy.load("report") != first
    assert toy.run() == set()
    assert toy.load("report") == first


@pytest.mark.parametrize(
    "options",
    [
        {"node_names": ["compare"]},
        {"from_nodes": ["idm.score"]},
        {"from_inputs": ["lstm.scores"]},
        {"to_outputs": ["leaderboard"]},
        {"tags": ["pages"]},
        {"only_missing_outputs": True},
    ],
    ids=lambda options: next(iter(options)),
)
def test_a_slice_refreshes_what_it_rests_on(toy, options):
    toy.run()
    assert toy.run(options, seed=1) >= IDM | LSTM | {"compare"}
    toy.run(seed=1, name="afresh")
    assert toy.results()["leaderboard"] == toy.results("afresh")["leaderboard"]


def test_code_edited_during_a_run_is_not_trusted(toy):
    edit_itself = "open(__file__, 'a').write('#')\n    return rate"
    toy.edit("src/toy/idm.py", "return rate", edit_itself)
    toy.run()
    assert toy.run() == {"idm.train"}


def test_borrowed_drivers_follow_their_lender(toy):
    toy.run({"pipeline_names": ["train_idm"]}, seed=5)
    borrow = {"env": "other", "raw": str(toy.raw), "drivers_from": "demo"}
    toy.run(**borrow)
    assert toy.load("idm.drivers", env="other") == toy.load("idm.drivers")
    assert toy.run(**borrow) == set()
    toy.run({"pipeline_names": ["train_idm"]}, seed=6)
    assert toy.run(**borrow) == IDM | END


def test_an_unsupported_analysis_fails_only_its_own_pipeline(toy, capsys):
    toy.run(pairs="av")
    assert toy.load("surface") == Unavailable("This source has no automated vehicle.")
    assert "no automated vehicle" in toy.load("report")
    assert "Left out: This source has no automated vehicle." in capsys.readouterr().out
    with pytest.raises(InputError, match="no automated vehicle"):
        toy.run({"pipeline_names": ["pareto"]}, pairs="av")


def test_a_run_that_reuses_everything_still_shows_results_and_notes(toy, capsys):
    toy.run()
    capsys.readouterr()
    toy.run()
    whole = capsys.readouterr().out
    assert "Reused 10 of 10 nodes" in whole and "Note: Few test drivers." in whole
    assert "Leaderboard" in whole and "Scores of idm" not in whole
    assert whole.endswith(f"{toy.newest('08_reporting/demo/report.html').relative_to(toy.folder)}\n")
    toy.run({"pipeline_names": ["train_idm"]})
    assert "Scores of idm\ndata: toy" in capsys.readouterr().out


@pytest.mark.parametrize(
    "file", ["03_primary/demo/events.parquet/*/about.json", "runs/demo/nodes/ingest/?????*.json"]
)
def test_a_run_refuses_a_newer_format_by_name(toy, file):
    toy.run()
    path = next(toy.out.glob(file))
    toy.edit(path, '"format_version": 1', '"format_version": 2')
    with pytest.raises(InputError, match=f"{path} has format version 2"):
        toy.run()


@pytest.mark.slow
def test_a_cached_kernel_follows_the_functions_that_it_imports(toy):
    (toy.folder / "src/toy/law.py").write_text("import numba\n@numba.njit\ndef law():\n    return 100.0\n")
    kernel = (
        "import numba\nfrom toy.law import law\n@numba.njit(cache=True)\ndef kernel():\n    return law()\n"
    )
    toy.edit("src/toy/idm.py", "def learn", f"{kernel}def learn")
    toy.edit("src/toy/idm.py", "mean(gaps)", "kernel()")
    toy.run()
    toy.edit("src/toy/law.py", "100.0", "200.0")
    assert toy.run() == IDM | END
    assert 200 < toy.load("idm.scores")["error"].min() < 201
