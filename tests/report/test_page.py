import re
from dataclasses import replace

import pandas as pd
import pytest

from followlab.core.errors import Unavailable, Unsupported
from followlab.learning.registry import ALGORITHMS
from followlab.pipelines.drawing import draw
from followlab.pipelines.report.pipeline import create_pipeline
from followlab.report.legend import Legend
from followlab.sources.settings import SourceSettings
from tests.report.results import LEGEND, results_of, written

MARKUP = '</script><!--<img src=x onerror="alert(1)"><a href="x">{{ 1 + 1 }}&amp;'
OFFSETS = {"idm": [1.0, 2.0, -21.0], "lstm": [30.0, 1.0, 2.0]}


def test_an_unsupported_part_is_one_line_with_its_reason():
    files, page = written(
        results_of(OFFSETS) | {"pareto_summary": Unavailable("Pairs have no `neighbours`.")}
    )
    section = re.search(r'<section id="pareto">(.*?)</section>', page, re.S)[1]
    assert (
        " ".join(re.sub(r"<.*?>", "", section).split())
        == "Pareto surface Left out. Pairs have no neighbours."
    )
    assert "tables/leaderboard.tex" in files
    assert not any("pareto" in name for name in files)


def test_the_same_results_give_the_same_page():
    assert written(results_of(OFFSETS)) == written(results_of(OFFSETS))


def test_a_source_without_events_still_gets_its_pareto_findings():
    front = {"size": 7, "imputed_on_front": 0, "steps": 900, "chance_size": 20.0, "chance_size_sd": 3.0}
    front |= {f"median_headroom_{name}": 0.1 for name in ("safety", "efficiency", "interaction")}
    results = dict.fromkeys(results_of(OFFSETS), Unavailable("The clips are too short.")) | {
        "track_quality": pd.DataFrame({"measure": ["rows read"], "value": [12345]}),
        "pareto_summary": {"front": front},
        "pareto_findings": "",
    }
    _, page = written(results)
    assert "<b>No model was scored.</b> The clips are too short." in page
    assert "7 of 900 timesteps are Pareto-optimal." in page
    assert "12,345" in page


def test_with_neither_events_nor_a_front_there_is_no_report():
    with pytest.raises(Unsupported, match="No event is left"):
        written(results_of(OFFSETS) | {"quality": Unavailable("No event is left.")})


def text_of(page):
    """All that a reader can see."""
    return " ".join(re.sub(r"<[^>]*>", " ", page.partition("</main>")[0]).split())


@pytest.mark.parametrize(
    ("chosen", "baselines"),
    [
        (["lstm"], None),
        (["idm"], "IDM is the baseline."),
        (["ppo", "sac"], None),
        (["ppo", "speed_match", "idm"], "IDM and Speed matching are the baselines."),
    ],
)
def test_the_page_speaks_only_of_the_chosen_models(chosen, baselines):
    text = text_of(written(results_of({model: [miss] * 10 for miss, model in enumerate(chosen, 1)}))[1])
    assert {model for model in ALGORITHMS if LEGEND[model].label in text} == set(chosen)
    assert not any(f"There is no {model}." in text for model in ALGORITHMS)
    assert baselines in text if baselines else "baseline" not in text
    assert (f"Difference from {LEGEND[chosen[0]].label} (best)" in text) == (len(chosen) > 1)


def test_a_chosen_models_missing_part_has_its_reason():
    assert "There is no airl.reward_maps_figure." in written(results_of({"airl": [1.0]}))[1]


def test_a_users_model_is_shown_as_it_declares_itself():
    mine = replace(ALGORITHMS["adaptive"], label="Our model", colour="#123456")
    assert {"mine.band_coverage", "mine.rollouts"} <= create_pipeline({"mine": mine}).inputs()
    bands = pd.DataFrame({"model": ["mine"], "group": "all", "coverage": 0.875, "mean_width": 3.0})
    results = results_of({"mine": [1.0] * 10}) | {"mine.band_coverage": bands}
    files, page = written(results, legend=Legend.of({"mine": mine}))
    assert "Our model is the only model scored." in page and "background: #123456" in page
    assert "Our model: 90\\% bands" in files["tables/mine_band_coverage.tex"].decode()


@pytest.mark.slow
def test_names_from_a_users_files_stay_text(visit, tmp_path):
    source = SourceSettings(title=MARKUP, credit=MARKUP, licence=MARKUP)
    results = results_of(OFFSETS | {MARKUP: [0.5] * 3}, source, prefix=MARKUP)
    chart = "followlab.report.figures.models:leaderboard"
    drawn = draw(source.label, results["leaderboard"], chart=chart, legend=LEGEND)
    results["leaderboard_figure"], results["leaderboard_print"] = drawn
    results["pareto_summary"] = Unavailable(f"{MARKUP} `{MARKUP}`")
    (file := tmp_path / "report.html").write_text(written(results, source, MARKUP)[1], encoding="utf-8")

    page = visit(file.as_uri(), within=file.as_uri())
    page.locator("#leaderboard .plot").scroll_into_view_if_needed()
    page.wait_for_selector("#leaderboard .drawn")
    for place in (
        "h1",
        ".claims b",
        "#event option",
        "#models label",
        "#event-plot .gtitle",
        ".drawn .y2tick text",
    ):
        assert MARKUP in page.locator(place).first.text_content()
    assert page.locator("img, a[href='x'], svg a").count() == 0
    assert (page.errors, page.refused) == ([], [])
