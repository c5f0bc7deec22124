import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from followlab.core.errors import Unavailable
from followlab.pareto.front.dominance import front_of, place
from followlab.pareto.front.surface import hull_faces
from followlab.pareto.settings import OBJECTIVES, ParetoSettings
from followlab.report.figures.pareto import pareto_charts
from followlab.report.render.paper import in_print
from followlab.report.render.screen import figure_page, on_screen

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
    summary = {"tail": {"threshold": 0.9}, "spacing": {}}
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
    figure = go.Figure(on_screen(charts["front"], "toy (simulated)"))
    (surface,) = figure.select_traces({"type": "surface"})
    assert np.isnan(surface.z).tolist() == [[False, False], [False, True]]
    assert len(figure.to_json()) < 100_000 and "simulated" in figure.layout.title.subtitle.text


def test_the_hull_on_screen_has_the_charts_triangles(charts):
    (mesh,) = go.Figure(on_screen(charts["hull"], "toy")).select_traces({"type": "mesh3d"})
    drawn = np.transpose([mesh.x, mesh.y, mesh.z])[np.transpose([mesh.i, mesh.j, mesh.k])]
    np.testing.assert_allclose(drawn, charts["hull"].panels[0].layers[0].triangles, atol=1e-6)


def test_names_stay_text_on_the_page(charts):
    page = figure_page("Figures", {"risk": on_screen(charts["risk"], NAME)})
    assert "lt;img src=x" in page and "<img src=x>" not in page


@pytest.mark.parametrize("name", ["front", "hull"])
def test_a_3d_figure_prints_to_the_same_bytes(charts, name):
    pdf = in_print(charts[name], NAME)
    assert pdf.startswith(b"%PDF") and pdf == in_print(charts[name], NAME)
