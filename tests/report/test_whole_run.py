"""The report of a real run, in a browser."""

import pandas as pd
import pytest

from tests.report.results import LEGEND

pytestmark = pytest.mark.slow


@pytest.fixture
def page(demo_run, visit):
    url = demo_run.newest("report.html").as_uri()
    page = visit(url, within=url)
    yield page
    assert (page.errors, page.refused) == ([], [])


def test_a_run_ends_with_the_path_of_the_report(demo_run):
    path = demo_run.newest("report.html").relative_to(demo_run.path)
    assert demo_run.printed.splitlines()[-1] == f"Report: {path}"


def test_a_run_sums_up_in_its_findings_and_prints_no_table(demo_run):
    ending = demo_run.printed.partition("\nFindings\n")[2]
    best = pd.read_csv(demo_run.newest("leaderboard.csv"))["model"][0]
    assert ending.startswith(f"data: demo (simulated)\n- {LEGEND[best].label} has the least gap error")
    assert "─" not in demo_run.printed and "Left out" not in ending


def test_the_report_pipeline_reuses_all_that_the_run_made(demo_run):
    assert "  ran " not in demo_run.kedro("run", "--pipeline=report")


def test_every_section_is_there_and_every_figure_draws(page, demo_run):
    for summary in page.locator("summary").all():
        summary.click()
    assert page.locator(".left-out").all_inner_texts() == ["Left out. Cross-validation needs folds=."]
    paper = demo_run.newest("paper")
    plots = page.locator(".plot").all()
    assert len(plots) == len(list(paper.glob("figures/*.pdf"))) > 20
    for plot in plots:
        plot.scroll_into_view_if_needed()
        name = plot.get_attribute("data-figure")
        page.wait_for_selector(f"[data-figure={name}].drawn")
        assert "demo (simulated)" in plot.text_content(), name
    assert page.locator("[data-figure=pareto_front] #scene canvas").count() == 1
    for table in paper.glob("tables/*.tex"):
        assert "demo (simulated)" in table.read_text(encoding="utf-8"), table.name


def test_the_findings_agree_with_the_leaderboard(page, demo_run):
    best = pd.read_csv(demo_run.newest("leaderboard.csv")).nsmallest(1, "mse_gap").iloc[0]
    assert (
        page.locator(".claims b")
        .first.inner_text()
        .startswith(f"{LEGEND[best['model']].label} has the least")
    )
    assert "The data is simulated." in page.locator(".caveats").inner_text()


def test_the_explorer_steps_through_events_and_shows_the_chosen_models(page, demo_run):
    def lines():
        return page.evaluate("document.getElementById('event-plot').data")

    scores = pd.read_parquet(demo_run.newest("grpo/event_scores.parquet"))
    worst = scores.sort_values(["crashed", "mse_gap"]).iloc[-1]
    rollout = pd.read_parquet(demo_run.newest("grpo/rollouts.parquet")).query("event == @worst.event")

    assert page.locator("#event option").count() == 20
    page.select_option("#ranking", label="GRPO")
    assert page.locator("#event option:checked").inner_text() == f"1. {worst['event']}"
    gap = next(line for line in lines() if line["name"] == "GRPO")
    assert gap["y"][-1] == pytest.approx(rollout["gap"].iloc[-1], abs=0.01)
    assert gap["line"]["color"] == LEGEND["grpo"].colour
    assert page.locator("#previous").is_disabled()

    first = lines()[0]["y"]
    page.click("#next")
    second = lines()[0]["y"]
    page.click("#previous")
    assert lines()[0]["y"] == first != second
    page.select_option("#event", index=1)
    assert lines()[0]["y"] == second
    page.locator("#models").get_by_label("GRPO").uncheck()
    assert "GRPO" not in [line["name"] for line in lines()]


def test_tables_sort_and_download_and_the_menu_leads_to_a_section(page, demo_run):
    page.get_by_role("link", name="Leaderboard").click()
    page.wait_for_selector("nav [aria-current][href='#leaderboard']")

    table = page.locator("#leaderboard-table")
    scores = pd.read_csv(demo_run.newest("leaderboard.csv"))["rmspe_speed"]
    cells = table.locator("td:nth-child(4)")
    for ascending in (True, False):
        table.get_by_role("button", name="Speed RMSPE").click()
        shown = [float(cell.get_attribute("data-value")) for cell in cells.all()]
        assert shown[:-1] == pytest.approx(list(scores.sort_values(ascending=ascending)))
        assert table.locator("td.model").last.inner_text() == "Recorded"

    files = {
        "CSV": "tables/leaderboard.csv",
        "LaTeX": "tables/leaderboard.tex",
        "PDF": "figures/leaderboard.pdf",
    }
    for label, name in files.items():
        with page.expect_download() as download:
            page.locator("#leaderboard").get_by_role("link", name=label).first.click()
        assert download.value.path().read_bytes() == (demo_run.newest("paper") / name).read_bytes()


def test_the_sweep_ends_with_its_figure(demo_run):
    parameters = "--params=name=sweep,surface_from=demo,grpo.pareto_sweep=[3]"
    last = demo_run.kedro("run", "--pipeline=pareto_sweep", parameters).splitlines()[-1]
    assert (demo_run.path / last.split(": ")[-1]).read_bytes().startswith(b"%PDF")
