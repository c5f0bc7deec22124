"""The working folder that 0.1.0 made, edited by its user, and `followlab init --update`."""

import subprocess
import sys

import pytest

from followlab.project import load
from tests.released import answers
from tests.released.folders import append, contents, inside, released_answers, shell, unpack_store

pytestmark = pytest.mark.slow

# Her parameters and `my_models.py` are in the archive. These are her edits to the other files.
EDITS = {
    "conf/base/catalog_training.yml": (
        "show: Test scores, with 95% intervals",
        "show: My scores  # for Ch. 3",
    ),
    "conf/base/catalog_events.yml": ("03_primary/quality.csv", "03_primary/checks/quality.csv"),
    "pyproject.toml": ("[tool.kedro]", "[tool.ruff]\nline-length = 100\n\n[tool.kedro]"),
}
OWN_ENTRY = "\nmy_notes:\n  type: followlab.storage.datasets.Text\n  filepath: 08_reporting/notes.txt\n"


@pytest.fixture
def study(tmp_path):
    folder = unpack_store(tmp_path)
    for name, (old, new) in EDITS.items():
        assert old in (text := (folder / name).read_text())
        (folder / name).write_text(text.replace(old, new))
    append(folder / "conf/base/catalog.yml", OWN_ENTRY)
    with inside(folder):
        yield folder


def test_a_run_says_in_one_message_that_the_folder_is_outdated(study):
    before = contents(study)
    done = subprocess.run([sys.executable, "-B", "-m", "kedro", "run"], capture_output=True, text=True)
    (message,) = (done.stdout + done.stderr).splitlines()
    assert done.returncode == 1 and "followlab init --update" in message
    assert contents(study) == before


def test_the_update_keeps_the_edits_and_the_results(study):
    before = contents(study)
    shell("followlab init --update")
    after = contents(study)
    changed = {path.name for path in before if after.get(path) != before[path]}
    assert {name for name in changed if not name.startswith("catalog")} == {"pyproject.toml", "logging.yml"}
    assert [path.name for path in study.glob("data/01_raw/demo/*")] == ["arterial_1.parquet"]
    for name, (_, edit) in EDITS.items():
        assert edit in (study / name).read_text()
    shell("followlab init --update")
    assert contents(study) == after

    evaluation = released_answers()["runs"][1]
    # One of each type of catalog entry, and two whose entries she has edited.
    for name in ("tracks", "events", "leaderboard", "style_model", "airl.rewards", "idm.scores", "quality"):
        assert answers.summary(load(name)) == evaluation["datasets"][name]["holds"], name


def test_the_updated_folder_runs_as_she_set_it_up(study):
    shell("followlab init --update")
    old_runs = shell("followlab runs")
    assert "My scores" in shell("kedro run --pipeline=train_custom")
    assert set(load("custom.scores")["model"]) == {"two_seconds", "mean_headway"}
    assert load("events").groupby("event")["time"].max().min() < 14  # her `min_duration_s`
    shell("kedro run --pipeline=events")
    assert list(study.glob("data/03_primary/demo/checks/quality.csv/*/quality.csv"))
    assert shell("followlab runs").startswith(old_runs)
    with pytest.raises(ValueError, match="No run has stored 'my_notes'"):
        load("my_notes")
