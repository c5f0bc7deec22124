import re

import pandas as pd
import pytest

from followlab.core.errors import Unavailable, Unsupported
from followlab.pipelines.drawing import draw
from followlab.sources.settings import SourceSettings
from tests.report.results import results_of, written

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
    assert "<b>No driver was scored.</b> The clips are too short." in page
    assert "7 of 900 timesteps are Pareto-optimal." in page
    assert "12,345" in page


def test_with_neither_events_nor_a_front_there_is_no_report():
    with pytest.raises(Unsupported, match="No event is left"):
        written(results_of(OFFSETS) | {"quality": Unavailable("No event is left.")})


@pytest.mark.slow
def test_names_from_a_users_files_stay_text(visit, tmp_path):
    source = SourceSettings(title=MARKUP, credit=MARKUP, licence=MARKUP)
    results = results_of(OFFSETS | {MARKUP: [0.5] * 3}, source, prefix=MARKUP)
    chart = "followlab.report.figures.models:leaderboard"
    drawn = draw(source.label, results["leaderboard"], chart=chart)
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
        ".drawn .ytick text",
    ):
        assert MARKUP in page.locator(place).first.text_content()
    assert page.locator("img, a[href='x'], svg a").count() == 0
    assert (page.errors, page.refused) == ([], [])
