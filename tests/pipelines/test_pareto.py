import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from followlab.pareto.analysis import Analysis
from followlab.pareto.settings import OBJECTIVES, ParetoSettings
from followlab.pareto.study import analyse
from followlab.project import load, open_session
from followlab.sources.ingest import read_tracks
from followlab.sources.settings import SourceSettings
from followlab.tracks.settings import TrackSettings

pytestmark = pytest.mark.slow


def stored(tmp_path, name):
    return max(path for path in (tmp_path / "out").rglob(name) if path.is_file())


def checked_summary(tmp_path):
    objectives = pd.read_parquet(stored(tmp_path, "objectives.parquet"))
    assert {"scene", "ego", "time", *OBJECTIVES, "on_front"} <= set(objectives)
    assert objectives.notna().all(axis=None)
    assert objectives[list(OBJECTIVES)].stack().between(0, 1).all()
    summary = json.loads(stored(tmp_path, "summary.json").read_text())
    assert summary["steps"] - summary["dropped"] == len(objectives)
    assert summary["front"]["size"] == objectives["on_front"].sum() > 0
    return summary


def test_demo_with_an_added_metric_equals_the_python_call(tmp_path):
    pareto = {
        "metrics": {
            "ttc": {"function": "followlab.pareto.extra_metrics:time_to_collision", "better": "higher"}
        },
        "objectives": {"safety": ["risk", "ttc"]},
        "spacing": {"steps": 200},
    }
    with open_session(out=tmp_path / "out", pareto=pareto) as session:
        session.run(pipeline_names=["pareto"])
    summary = checked_summary(tmp_path)
    assert summary["data"] == "demo (simulated)" and set(summary["ranges"]) == {"freeway", "arterial"}
    assert len(list((tmp_path / "out").rglob("*.pdf"))) == 12
    comparison = pd.read_csv(stored(tmp_path, "av_human_table.csv"), index_col="measure")
    assert comparison.loc["jerk", "difference_high"] < 0 and "ttc" in comparison.index

    tracks, _ = read_tracks("data/01_raw/demo", SourceSettings(), TrackSettings(smoothing_s=0))
    expected = pd.read_parquet(stored(tmp_path, "objectives.parquet"))[list(OBJECTIVES)].to_numpy()
    saved = Analysis.load(stored(tmp_path, "analysis.safetensors")).score(tracks).objectives
    assert saved[list(OBJECTIVES)].to_numpy() == pytest.approx(expected, abs=1e-3)
    refitted = analyse(tracks, settings=ParetoSettings(**pareto))[1].objectives.query("role == 'ego'")
    assert abs(refitted[list(OBJECTIVES)].to_numpy() - expected).mean() < 0.01


def test_a_borrowed_analysis_is_refitted_without_the_test_drivers_under_any_file_name(tmp_path):
    out, renamed = tmp_path / "out", tmp_path / "renamed"
    renamed.mkdir()
    for number, path in enumerate(sorted(Path("data/01_raw/demo").glob("*.parquet"))):
        shutil.copy(path, renamed / f"{number}.parquet")
    with open_session(out=out, pareto={"spacing": {"steps": 50}}) as session:
        session.run(to_outputs=["pareto_analysis", "ego_traffic"])
    for name, raw in {"same": "data/01_raw/demo", "renamed": renamed}.items():
        with open_session(out=out, name=name, raw=raw, surface_from="demo") as session:
            session.run(to_outputs=["grpo.surface"])
    same, other = (load("grpo.surface", out=out, name=name) for name in ("same", "renamed"))
    assert same == other != load("pareto_analysis", out=out)


def test_tgsim_has_no_av_and_runs_with_human_egos(kedro_run, real_data, tmp_path):
    refused = kedro_run("--env=tgsim", "--pipeline=pareto", raw=real_data / "tgsim")
    assert refused.returncode != 0 and "egos=human" in refused.stdout + refused.stderr
    run = kedro_run("--env=tgsim", "--pipeline=pareto", raw=real_data / "tgsim", egos="human")
    assert run.returncode == 0, run.stderr
    assert checked_summary(tmp_path)["surface"]["supported_share"] > 0


def test_waymo_sample_scenes_run_with_stated_fallbacks(kedro_run, waymo_data, tmp_path):
    (raw := tmp_path / "raw").mkdir()
    for name in ("motion_data_one_example", "motion_data_one_scenario", "womd_scenario_input"):
        (raw / f"{name}.tfrecord").symlink_to(waymo_data / "samples" / f"{name}.tfrecord")
    run = kedro_run("--env=waymo_motion", "--pipeline=pareto", raw=raw)
    assert run.returncode == 0, run.stderr
    notes = " ".join(checked_summary(tmp_path)["notes"])
    assert "Intervals need" in notes and "gain is left out" in notes
