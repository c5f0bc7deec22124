"""The parameters, YAML examples and output files in the manual of 0.1.0 are still as it says."""

import json
import runpy
from pathlib import PurePosixPath

import pandas as pd
import pytest
import yaml

from followlab.pareto.analysis import Analysis
from followlab.project import load
from tests.released.folders import append, example, examples, released_answers, shell, unpack_store

pytestmark = pytest.mark.slow

# The text names these within the block that it is speaking of.
BLOCKS = {"extra_events": "custom.mean_headway.", "rules": "extraction.", "follower": "pareto."}
PAIRS = "human human_behind_av human_behind_human av_behind_human av car truck all"
IN_TABLES = [
    *(f"pairs={value}" for value in PAIRS.split()),
    *(f"egos={value}" for value in ("automated", "human", "all", "[7, 'a:12']")),
    *(f"groups={value}" for value in ("[aggressive]", "[all, non_aggressive]")),
    *(f"pareto.context_by={value}" for value in ("road", "scene")),
]
MY_READER = """
import pandas as pd

from followlab.sources.reader import Reader
from followlab.tracks.schema import Recording


def read(unit, source):
    rows = pd.read_parquet(unit.path)
    yield Recording(unit.name, rows.assign(scene=unit.name, time=rows["frame"] / 10)[COLUMNS])


COLUMNS = ["scene", "track", "time", "x", "y", "length", "lane"]
READER = Reader(patterns=("*.parquet",), read=read, how_to_get="Ask for it.")
"""


def flat(block, prefix=""):
    if not isinstance(block, dict):
        return {prefix[:-1]: block}
    return {name: value for key in block for name, value in flat(block[key], f"{prefix}{key}.").items()}


def nested(name, value):
    key, _, rest = name.partition(".")
    return {key: nested(rest, value) if rest else value}


def printed_parameters():
    return flat(yaml.safe_load(shell("followlab parameters --env demo")))


def test_every_parameter_is_taken_with_its_old_value(folder, tmp_path):
    record = min(unpack_store(tmp_path).glob("data/runs/demo/*Z.json"))
    then = json.loads(record.read_text())["parameters"]
    (folder / "conf/demo/parameters.yml").write_text(yaml.safe_dump(then))
    now = printed_parameters()
    assert {name: now.get(name, "missing") for name in flat(then)} == flat(then)


def test_every_setting_in_the_text_is_taken(folder):
    for text in [text for text in examples("settings") if "READER" not in text] + IN_TABLES:
        name, _, value = text.removeprefix("--params=").replace("=N", "=2").replace("=", ": ").partition(": ")
        given = nested(BLOCKS.get(name.partition(".")[0], "") + name, yaml.safe_load(value))
        (folder / "conf/demo/parameters.yml").write_text(yaml.safe_dump(given))
        now = printed_parameters()
        assert all(now[name] in (value, [value]) for name, value in flat(given).items()), text


def test_the_own_models_enter_the_leaderboard(folder):
    assert {"two_seconds", "mean_headway", "idm", "adaptive"} <= set(load("leaderboard")["model"])


def test_the_grid_is_compared(folder):
    append(folder / "conf/demo/parameters.yml", example("pipelines.md", "yaml"))
    shell(example("pipelines.md", "commands", "folds=5").replace("folds=5", "folds=2"))
    assert load("grpo.cross_validation")["setting"].nunique() == 4


@pytest.mark.parametrize("module", ["my_metrics", "followlab.pareto.extra_metrics"])
def test_an_added_metric_enters_the_analysis(module, folder, monkeypatch):
    (source := folder / "src").mkdir(exist_ok=True)
    (source / "my_metrics.py").write_text(example("pareto.md", "python", "# my_metrics.py"))
    monkeypatch.syspath_prepend(source)
    append(folder / "conf/demo/parameters.yml", example("pareto.md", "yaml").replace("my_metrics", module))
    shell("kedro run --to-outputs=pareto_analysis")
    functions = {"ttc": runpy.run_path(source / "my_metrics.py")["time_to_collision"]}
    analysis = Analysis.load(load("pareto_analysis"))
    assert analysis.score(load("tracks").concat(), functions=functions).metrics["ttc"].between(0, 10).all()
    assert analysis.settings.objectives.safety == ("risk", "ttc")


def test_the_table_of_pairs_is_read(folder):
    events = load("events")
    feet = events[["gap", "speed", "leader_speed", "leader_length"]].astype(float) / 0.3048
    table = feet.set_axis(["spacing", "v_follower", "v_leader", "leader_length"], axis=1).assign(
        period=events["event"], follower_id=events["follower"], leader_id=events["leader"], t=events["time"]
    )
    table.to_csv("pairs.csv", index=False)
    (folder / "conf/table/parameters.yml").write_text(example("data.md", "yaml", "layout: pairs"))
    shell("kedro run --env=table --pipeline=events --params=raw=pairs.csv")
    assert sorted(load("events", env="table")["gap"]) == pytest.approx(sorted(events["gap"]), abs=1e-3)


def test_the_table_of_tracks_is_read(folder):
    frames = pd.DataFrame({"frame": range(500), "site": "A", "day": 1, "north": 0.0, "len": 12.0})
    trucks = [frames.assign(id=n, type=n, east=frames["frame"] * 20 / 25 - 42 * n) for n in (2, 3)]
    pd.concat(trucks).to_csv("trucks.csv", index=False)
    append(folder / "conf/trucks/parameters.yml", example("data.md", "yaml", "layout: tracks"))
    shell("kedro run --env=trucks --pipeline=events --params=raw=trucks.csv")
    events = load("events", env="trucks")
    assert set(zip(events["follower_type"], events["leader_type"], strict=True)) == {("av", "truck")}
    assert events[["gap", "speed"]].mean().tolist() == pytest.approx([30, 20], abs=1e-3)


def test_a_reader_of_ones_own_is_used(folder):
    (folder / "my_module.py").write_text(MY_READER)
    append(folder / "conf/mine/parameters.yml", example("events.md", "settings", "READER"))
    shell("kedro run --env=mine --pipeline=ingestion --params=raw=data/01_raw/demo")
    assert set(load("tracks", env="mine").concat()["vehicle"]) == set(load("tracks").concat()["vehicle"])


def test_each_file_lies_where_it_did_and_has_its_columns(folder):
    named = {name.rstrip("/") for name in examples("files")}
    then = {
        dataset: entry
        for run in released_answers()["runs"]
        for dataset, entry in run["datasets"].items()
        if run["name"] == "demo" and PurePosixPath(entry["path"]).name in named
    }
    assert len(then) > 100
    for dataset, entry in then.items():
        place = folder / "data" / entry["path"]
        assert place.is_dir(), dataset
        if place.stem in ("fold_scores", "cross_validation"):  # empty without `folds=`
            continue
        assert (file := max(place.glob("*Z")) / place.name).exists(), dataset
        if read := {".csv": pd.read_csv, ".parquet": pd.read_parquet}.get(file.suffix):
            assert set(entry["holds"]["columns"]) <= set(read(file)), dataset
    reports = folder / "data/08_reporting/demo"
    for pattern in (
        "report.html/*/report.html",
        *(f"paper/*/paper/{x}" for x in ("tables/*.csv", "tables/*.tex", "figures/*.pdf")),
    ):
        assert list(reports.glob(pattern)), pattern
