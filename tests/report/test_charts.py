import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlab.learning.registry import ALGORITHMS
from followlab.report.figures import models as model_charts
from followlab.report.figures import rewards as reward_charts
from followlab.report.figures import traffic as traffic_charts
from followlab.report.figures.charts import Bars, Chart, Dots, Heat, Line, Panel
from followlab.report.render.geometry import lay_out
from followlab.report.render.paper import in_print
from followlab.report.render.screen import on_screen
from tests.report.results import LEGEND, driven, results_of

NAME = r"<b>$\nothing$"
EVERY_LAYER = Chart(
    NAME,
    [
        Panel(NAME, "y", [Line(NAME, [0, 1], [1, 2], ([1, 1], [2, 3]))], (0.5, NAME), NAME),
        Panel("x", "y", [Line(NAME, [0, 1], [1, 20])], y_limits=(1, 30), log_y=True),
        Panel("x", "", [Bars("", [1], labels=[NAME])], rows=[NAME], remarks=[NAME]),
        Panel("x", "y", [Dots("dots", [1], [1], whiskers=([0], [3]), labels=[NAME], hollow=True)]),
        Panel("x", "y", [Heat(NAME, [0, 1], [0, 1], [[0, np.nan], [1, 2]], (0, 2), "viridis")]),
    ],
    columns=5,
)


def test_the_screen_figure_is_valid_plotly_and_its_names_stay_text():
    figure = on_screen(EVERY_LAYER, NAME)
    assert [trace.name for trace in go.Figure(figure).data if trace.showlegend] == [
        r"&lt;b&gt;$\nothing$",
        "dots",
    ]
    assert "<b>" not in str(figure)
    (whiskers,) = (trace["error_x"] for trace in figure["data"] if "error_x" in trace)
    assert (whiskers["arrayminus"], whiskers["array"]) == ([1], [2])


def test_the_print_figure_is_a_repeatable_pdf_with_embedded_fonts():
    pdf = in_print(EVERY_LAYER, NAME)
    assert pdf.startswith(b"%PDF")
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert pdf == in_print(EVERY_LAYER, NAME)


@given(st.integers(1, 30), st.integers(1, 4), st.booleans(), st.lists(st.text(max_size=200), max_size=3))
def test_panels_lie_inside_the_figure_and_apart(count, columns, alike, rows):
    frames = lay_out(Chart("", [Panel("", "", [], rows=rows)] * count, columns, alike)).frames
    for number, frame in enumerate(frames):
        assert 0 < frame.left < frame.left + frame.width < 1
        assert 0 < frame.bottom < frame.bottom + frame.height < 1
        assert all(
            f.left + f.width < frame.left or f.bottom > frame.bottom + frame.height for f in frames[:number]
        )


def test_every_model_has_a_colour_of_its_own():
    assert len({LEGEND[model].colour for model in [*ALGORITHMS, "mine", "yours"]}) == len(ALGORITHMS) + 2


def test_a_runaway_model_is_given_in_words_and_a_lead_by_chance_is_hollow():
    spread = np.linspace(1, 2, 20)
    results = results_of(
        {"idm": spread, "lstm": spread[::-1] + 0.01, "gail": spread + 1, "sac": [400.0] * 20}
    )
    errors, differences = model_charts.leaderboard(results["leaderboard"], LEGEND).panels
    assert errors.remarks == ["", "", "", "20 →"]
    assert [(dots.colour, dots.hollow) for dots in differences.layers] == [
        (LEGEND["lstm"].colour, True),
        (LEGEND["gail"].colour, False),
    ]


def test_an_interval_off_the_scale_is_given_in_words():
    board = results_of({model: np.linspace(1, 2, 20) for model in ("idm", "lstm", "sac")})["leaderboard"]
    board.loc[2, ["rmspe_gap_low", "rmspe_gap_high"]] = 0.05, 40
    errors = model_charts.leaderboard(board, LEGEND).panels[0]
    assert errors.remarks == ["", "", "[0.050, 40] →"]
    assert errors.layers[2].whiskers is None


@pytest.mark.parametrize(
    "offsets", [{"idm": [1.0], "sac": [2.0]}, {"idm": [1.0, 2.0]}, {"idm": [0.0] * 2, "sac": [np.nan] * 2}]
)
def test_the_leaderboard_draws_without_intervals_rivals_or_a_score(offsets):
    results = results_of(offsets)
    chart = model_charts.leaderboard(results["leaderboard"], LEGEND)
    assert on_screen(chart, "d")["data"][0]["marker"]["color"] == LEGEND["idm"].colour
    assert in_print(chart, "d").startswith(b"%PDF")


def test_the_trade_off_marks_the_weights_that_crash():
    sweep = pd.DataFrame({"weight": [0, 3], "mse_gap": [5, 9], "crashes": [0, 0.5]}).assign(
        jerk=1, ttc=9, safety=1
    )
    _, safe, crashing = reward_charts.trade_off(sweep, LEGEND["grpo"]).panels[0].layers
    assert (safe.labels, safe.hollow, crashing.labels, crashing.hollow) == (["0"], False, ["3"], True)


def test_overlap_is_the_share_of_time_in_the_recorded_cells():
    rollouts = pd.concat([driven("idm", [0.0] * 4)[0], driven("sac", [0.0, -10.0, -10.0, 500.0])[0]])
    titles = [panel.title for panel in model_charts.density(rollouts, legend=LEGEND).panels]
    assert titles == ["Recorded", "IDM (100%)", "SAC (25%)"]


def test_a_learning_curve_is_the_mean_over_seeds():
    curves = pd.DataFrame({"seed": [0, 0, 1, 1], "round": [5, 10, 5, 10], "mse_gap": [8.0, 2.0, 4.0, 4.0]})
    (line,) = (
        model_charts.learning_curves(curves.assign(model="ppo", group="all"), legend=LEGEND).panels[0].layers
    )
    assert (list(line.x), list(line.y), list(line.band[0])) == ([50, 100], [6, 3], [4, 2])


def test_a_reward_map_keeps_its_orientation_its_blanks_and_its_agreement():
    cells = pd.DataFrame({"x": [5, 5, 9, 9], "y": [10, 30, 10, 30], "reward": [1, 2, 3, np.nan]}).assign(
        x_feature="speed",
        y_feature="gap",
        held_feature="closing_speed",
        held_at=-0.01,
        seeds=3,
        agreement=0.62,
    )
    (panel,) = reward_charts.reward_maps(
        cells.assign(model="airl", group="aggressive"), LEGEND["airl"]
    ).panels
    np.testing.assert_array_equal(panel.heat.z, [[1, 3], [2, np.nan]])
    assert (panel.x_label, panel.y_label) == ("Speed, m/s (at closing speed 0.0 m/s)", "Gap, m")
    assert panel.title == "Aggressive, r = 0.62"


def test_the_time_space_diagram_has_speeds_only_where_the_platoon_is():
    cars = pd.DataFrame({"time": [0, 0, 10, 10], "car": [0, 1] * 2, "position": [0, -100, 200, 100]})
    cars = cars.assign(speed=[20, 10] * 2, crashed=False, model="idm", group="all")
    heat = traffic_charts.platoon(cars, LEGEND).panels[0].heat
    road, at_start = np.asarray(heat.y), np.asarray(heat.z)[:, 0]
    assert np.isnan(at_start[road > 0]).all()
    assert at_start[road <= 0] == pytest.approx(20 + 100 * road[road <= 0])
