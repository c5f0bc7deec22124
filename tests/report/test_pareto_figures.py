import numpy as np
import pandas as pd
import pytest

from followlab.core.errors import Unavailable
from followlab.pareto.front.dominance import front_of, place
from followlab.pareto.front.surface import hull_faces
from followlab.pareto.settings import OBJECTIVES, ParetoSettings
from followlab.report.figures.pareto import pareto_charts
from followlab.report.render.pareto_figures import figure_page, interactive
from followlab.report.render.pareto_print import printed

NAME = "<img src=x> $\\bad$"


@pytest.fixture(scope="module")
def charts():
    random = np.random.default_rng(0)
    scores = pd.DataFrame(random.uniform(size=(20_000, 3)), columns=OBJECTIVES).assign(
        role="ego", driver="av"
    )
    objectives = place(scores, front := front_of(scores))
    metrics = scores.assign(
        context=NAME, risk=scores["safety"], headway=2.0, gain=np.nan, jerk=0.0, deceleration=0.0
    )
    summary = {"data": "toy (simulated)", "tail": {"threshold": 0.9}, "spacing": {}}
    summary["metrics"] = ParetoSettings().model_dump()["metrics"]
    grid = pd.DataFrame({"safety": [0, 0, 1, 1], "efficiency": [0, 1, 0, 1], "interaction": 0.5, "sd": 0.1})
    grid["supported"] = [True, True, True, False]
    return pareto_charts(
        summary, metrics, objectives, objectives[:0], grid, hull_faces(front), pd.DataFrame()
    )


def test_what_cannot_be_drawn_has_a_reason(charts):
    left_out = {name for name, chart in charts.items() if isinstance(chart, Unavailable)}
    assert left_out == {"gain", "deceleration", "added_metrics", "tail", "calibration", "drivers"}


def test_a_histogram_holds_the_timesteps_shares(charts):
    assert charts["risk"].panels[0].layers[0].y.sum() / 2 == pytest.approx(99.6, abs=0.1)


def test_the_front_is_light_and_its_surface_stops_where_support_does(charts):
    figure = interactive(charts["front"])
    assert np.isnan(figure.data[-1].z).tolist() == [[False, False], [False, True]]
    assert len(figure.to_json()) < 100_000 and "simulated" in figure.layout.title.subtitle.text


def test_names_stay_text_and_files_repeat(charts):
    figure = interactive(charts["risk"])
    assert figure.data[0].name.startswith("&lt;img")
    assert "<img src=x>" not in figure_page({"risk": figure})
    assert printed(charts["risk"]) == printed(charts["risk"])
    assert printed(charts["hull"]).startswith(b"%PDF")
