"""Each Python example in the manual and notebooks of 0.1.0 still runs."""

import pkgutil
import shutil

import matplotlib.pyplot as plt
import pytest

from followlab.project import load
from tests.released.folders import MANUAL, example, examples

pytestmark = pytest.mark.slow

# A word of each example, and what must hold of the names that it leaves.
OUTCOMES = {
    ("demo.md", "simulate"): "tracks['lane'].nunique() == 5",
    ("events.md", "extract_events"): "0 < len(behind_avs) < len(events) and len(quality) and len(funnel)",
    ("export.md", "onnxruntime"): "gap[0] > 0 and 0 < speed[0] != 10",
    ("export.md", "libsumo"): "vehicle == 'car.3'",
    ("pareto.md", "Analysis"): "len(objectives) and scores.shape == headroom.shape == (2, 3)",
    ("pipelines.md", "follow("): "len(trip) == 300 and trip['gap'][0] == 25",
    ("pipelines.md", "bands("): "type(driver).__name__ == 'AdaptiveDriver'",
    ("refresh.md", "load("): "{'event', 'time', 'gap', 'speed', 'leader_speed'} <= set(events)",
    ("styles.md", "make_roster"): "0 < len(roster) == len(style_points(roster, styling))",
    ("traffic.md", "stress_test"): "tables['summary']['equilibrium'].tolist() == ['stable']",
    ("1_events_and_styles.ipynb", ""): "len(gaps) and 'simulated' in label",
    ("2_drive_behind_your_leader.ipynb", ""): "[len(run) for run in runs.values()] == [600, 600]",
    ("3_pareto_space.ipynb", ""): "scores.objectives.shape == (100, 3) and len(vehicles)",
}
SMALLER = {"duration_s=300": "duration_s=5", "rounds=50": "rounds=2"}
MODULES = ("# my_models.py", "# my_metrics.py")  # run with their YAML, in test_settings.py


def test_no_example_is_left_out():
    tested = {example(page, "python", word) for page, word in OUTCOMES}
    assert tested == {code for code in examples("python") if not code.startswith(MODULES)}


@pytest.mark.parametrize(("page", "word"), OUTCOMES)
def test_an_example_runs(page, word, folder, sumo_files, monkeypatch):
    # The export's examples name files that the user has taken from these documented places.
    for place in ("07_model_output/demo/export/onnx", "06_models/demo/adaptive/drivers"):
        path = max(folder.glob(f"data/{place}/**/adaptive-all-seed0*"))
        (shutil.copytree if path.is_dir() else shutil.copy)(path, folder / path.name)
    if page.endswith(".ipynb"):
        monkeypatch.chdir(folder / "notebooks")
    code = example(page, "python", word)
    for large, small in SMALLER.items():
        code = code.replace(large, small)
    exec(compile(code, page, "exec"), names := {})
    plt.close("all")
    assert eval(OUTCOMES[page, word], names)


@pytest.mark.parametrize("name", examples("names"))
def test_a_name_in_the_text_can_be_imported(name):
    assert callable(pkgutil.resolve_name(name.partition("(")[0]))


def test_an_analysis_is_fitted_without_kedro(folder):
    assert MANUAL["pareto.md"]["names"][-1] == "followlab.pareto.study.analyse(tracks)"
    tracks = load("tracks").concat()
    analysis, scored = pkgutil.resolve_name("followlab.pareto.study.analyse")(
        tracks[tracks["frame"] < tracks["frame"].min() + 60]
    )
    assert 0 < len(analysis.front) < len(scored.objectives)
