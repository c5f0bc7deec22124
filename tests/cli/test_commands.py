import json
import shutil
import subprocess
import sys

import pytest
import yaml
from click.testing import CliRunner

from followlab.cli import main
from followlab.workflow.datasets.versioned import versions_in


def followlab(*arguments, answer=None, code=0):
    result = CliRunner().invoke(main, [str(part) for part in arguments], input=answer, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_runs_are_listed_shown_and_compared(toy):
    toy.run()
    (toy.raw / "d.txt").write_text("1\n")
    toy.install("2.0", gain=2)
    toy.edit("src/toy/idm.py", "rate *", "2 * rate *")
    toy.run(seed=3)
    first, second = (run.id for run in toy.runs())
    assert [line.split()[0] for line in followlab("runs").splitlines()] == [first, second]

    record = json.loads(followlab("runs", "show", first))
    assert record["raw"]["b.txt"] == "ab2fafd33682c9e5457b36098c493a9f06572e6bd9b562f2513943b7869560a1"
    assert record["parameters"]["seed"] == 0 and record["libraries"]["toylib"] == "1.0"
    assert record["datasets"]["events"]["version"] == first

    difference = followlab("runs", "diff", first, "last")
    for line in ["d.txt: added", "seed: 0 -> 3", "toy.idm: changed", "toylib: 1.0 -> 2.0", "report: changed"]:
        assert line in difference
    assert "toy.lstm" not in difference and "front" not in difference
    assert "2 runs" in followlab("runs", "show", "T", code=1)


def test_repeat_uses_the_old_parameters_and_changes_nothing(toy):
    toy.run(seed=4)
    old = toy.last_run().id
    toy.edit("conf/demo/parameters.yml", "Demo", "Changed")
    toy.run(seed=5)
    before = snapshot(toy.out)
    output = followlab("runs", "repeat", old)
    assert "10 of 10 outputs identical" in output and output.count("  ran ") == 10
    assert snapshot(toy.out) == before


def test_repeat_overlooks_only_the_clock(toy, monkeypatch):
    monkeypatch.setenv("TOY_CLOCK", "1")
    toy.run()
    output = followlab("runs", "repeat", "last")
    assert "3 of 10 outputs identical but for training_s" in output and "The results match." in output
    monkeypatch.setenv("TOY_UNSEEDED", "1")
    output = followlab("runs", "repeat", "last", code=1)
    assert "lstm.scores: scores.csv differs in error (by up to" in output and "idm.scores" not in output


def test_repeat_goes_on_without_a_node_that_has_since_gone(toy):
    toy.run()
    toy.edit(toy.out / f"runs/demo/{toy.last_run().id}.json", '"compare": {', '"old_name": {')
    assert "10 of 10 outputs identical" in followlab("runs", "repeat", "last")


def test_repeat_needs_the_same_raw_files(toy):
    toy.run({"node_names": ["extract"]})
    shutil.copytree(toy.raw, "archive")
    (toy.raw / "a.txt").write_text("0\n")
    assert "a.txt has changed since" in followlab("runs", "repeat", "last", code=1)
    assert "2 of 2 outputs identical" in followlab("runs", "repeat", "last", "--raw", "archive")


def test_what_a_kept_run_borrowed_outlives_pruning_and_is_repeated(toy):
    toy.run(seed=1)
    toy.run(name="borrower", drivers_from="demo")
    borrower = toy.last_run("borrower").id
    toy.run(seed=2)
    followlab("prune", "--keep", 1, "--yes")
    assert "The results match." in followlab("runs", "repeat", borrower)


def test_prune_asks_first_and_keeps_what_is_needed(toy, tmp_path):
    for number in range(4):
        (toy.raw / "a.txt").write_text(f"{10 + number}\n")
        toy.run()
    toy.run({"node_names": ["extract"]})
    ids = [run.id for run in toy.runs()]
    (toy.out / "03_primary/demo/my notes.txt").write_text("mine")
    before, raw = snapshot(toy.out), snapshot(toy.raw)

    assert "03_primary/demo/events.parquet" in followlab("prune", "--keep", 1, answer="n\n", code=1)
    assert snapshot(toy.out) == before
    followlab("prune", "--keep", 1, "--keep-run", ids[1], answer="y\n")
    for dataset in ["03_primary/demo/events.parquet", "08_reporting/demo/report.html"]:
        assert versions_in(toy.out / dataset) == [ids[3], ids[1]]
    assert len(list(toy.out.glob("02_intermediate/demo/partitions/*.parquet"))) == 4
    assert toy.load("tracks", ids[1]).concat()["gap"][0] == 11
    assert snapshot(toy.raw) == raw and (toy.out / "03_primary/demo/my notes.txt").exists()

    assert toy.run() == set()
    (tmp_path / "read.log").unlink()
    (toy.raw / "d.txt").write_text("1\n")
    toy.run()
    assert (tmp_path / "read.log").read_text() == "d.txt\n"


def test_prune_spares_an_output_that_served_as_raw_data(toy):
    toy.run()
    old = toy.newest("06_models/demo/idm/drivers")
    toy.run(name="second", raw=str(old))
    toy.run(seed=1)
    followlab("prune", "--keep", 1, "--yes")
    assert old.exists()
    assert len(versions_in(toy.out / "06_models/demo/lstm/drivers")) == 1


def test_init_overwrites_nothing(tmp_path):
    mine = tmp_path / "conf/demo/parameters.yml"
    mine.parent.mkdir(parents=True)
    mine.write_text("seed: 7\n")
    assert "kept 1" in followlab("init", tmp_path)
    assert mine.read_text() == "seed: 7\n" and any((tmp_path / "data/01_raw/demo").iterdir())
    before = snapshot(tmp_path)
    assert "Added 0 files" in followlab("init", tmp_path)
    assert snapshot(tmp_path) == before


def test_init_says_what_another_projects_pyproject_lacks(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[project]\n")
    assert "[tool.kedro]" in followlab("init", tmp_path, code=1)
    assert (tmp_path / "pyproject.toml").read_text() == "[project]\n"


def test_parameters_are_printed_with_their_defaults(toy):
    values = yaml.safe_load(followlab("parameters", "--env", "other"))
    assert (values["title"], values["raw"], values["idm"]) == ("Other", "data/01_raw/other", {"rate": 1.0})


@pytest.mark.parametrize("command", ["runs", "prune", "parameters"])
def test_outside_a_working_folder_a_command_says_so(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert "followlab init" in followlab(command, code=1)


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_output_may_be_redirected_in_a_narrow_encoding(toy, monkeypatch, encoding):
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    toy.edit("src/toy/nodes.py", "Few test drivers.", "Few drivers \\u2264 2 m\\u00b2.")
    (toy.folder / "conf/demo/parameters.yml").write_text("title: © 路\nname: 路\n", encoding="utf-8")
    for seed in (0, 1):
        run = toy.start(f"--params=seed={seed}", encoding=encoding)
        output = run.communicate()[0]
        assert run.returncode == 0 and "Leaderboard" in output and "Few drivers \\u2264 2 m" in output, output

    def redirected(*arguments):
        command = [sys.executable, "-c", "from followlab.cli import main; main()", *arguments]
        return subprocess.check_output(command)

    assert yaml.safe_load(redirected("parameters").decode("utf-8"))["title"] == "© 路"
    assert redirected("runs").count(b"complete") == 2
    assert b"The results match." in redirected("runs", "repeat", "last")
    assert b"Deleted" in redirected("prune", "--keep", "1", "--yes")
    assert b"Added" in redirected("init", "路")
