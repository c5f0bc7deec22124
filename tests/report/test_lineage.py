"""The lineage as kedro-viz shows it."""

import json
import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from followlab.learning.registry import ALGORITHMS
from followlab.pipeline_registry import register_pipelines
from followlab.pipelines import models

pytestmark = pytest.mark.slow

LAYERS = ["raw", "intermediate", "primary", "feature", "model input", "models", "model output", "reporting"]
STAGES = {
    "ingestion",
    "events",
    "clustering",
    "training",
    "evaluation",
    "pareto",
    "traffic",
    "export",
    "report",
}
MANUAL = Path(__file__).parents[2] / "docs/report.md"
SECRET = "not-for-the-site"


@pytest.fixture(scope="module")
def site(demo_run):
    secrets = demo_run.path / "conf/local/credentials.yml"
    secrets.parent.mkdir(exist_ok=True)
    secrets.write_text(f"raw: {{secret: {SECRET}}}\nout: {{secret: {SECRET}}}\n")
    subprocess.run([Path(sys.executable).with_name("followlab"), "lineage"], cwd=demo_run.path, check=True)
    secrets.unlink()
    return demo_run.path / "build"


@pytest.fixture(scope="module")
def graph(site):
    graph = json.loads((site / "api/main").read_bytes())
    nodes = {
        node["id"]: json.loads((site / "api/nodes" / node["id"]).read_bytes()) | node
        for node in graph["nodes"]
        if node["type"] in ("task", "data")
    }
    edges = [edge for edge in graph["edges"] if {edge["source"], edge["target"]} <= nodes.keys()]
    return graph | {"nodes": nodes, "edges": [(nodes[e["source"]], nodes[e["target"]]) for e in edges]}


@pytest.fixture
def address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_data_flows_one_way_through_named_layers(graph):
    assert graph["layers"] == LAYERS
    made = [(task, data) for task, data in graph["edges"] if task["type"] == "task"]
    lowest = {task["id"]: len(LAYERS) for task, _ in made}
    for task, data in made:
        lowest[task["id"]] = min(lowest[task["id"]], LAYERS.index(data["layer"]))
    for data, task in graph["edges"]:
        if data["type"] == "data":
            assert LAYERS.index(data["layer"]) <= lowest[task["id"]], (data["name"], task["name"])


def test_test_events_feed_only_scoring(graph):
    readers = [task["name"] for data, task in graph["edges"] if data["name"] == "test_events"]
    assert len(readers) >= len(models.boxes(ALGORITHMS))
    assert all(name.startswith("score_") for name in readers)


def test_every_node_shows_its_own_code_and_the_name_that_runs_it(graph):
    tasks = {node["full_name"]: node for node in graph["nodes"].values() if node["type"] == "task"}
    nodes = register_pipelines()["__default__"].nodes
    assert tasks.keys() == {node.name for node in nodes}
    for node in nodes:
        task = tasks[node.name]
        assert f"def {node.func.__name__}(" in task["code"], node.name
        assert Path(task["filepath"]).stem == node.func.__module__.rpartition(".")[2]
        assert task["run_command"] == f"kedro run --to-nodes='{node.name}'"


def test_the_tags_are_the_stages(graph):
    assert {tag["id"] for tag in graph["tags"]} == STAGES


def test_every_table_and_figure_has_a_preview_that_leads_with_results(graph):
    seen = set()
    for node in graph["nodes"].values():
        if node["name"].endswith("_figure") and node["type"] == "data":
            assert node["preview_type"] == "PlotlyPreview" and node["preview"], node["name"]
        elif (node.get("filepath") or "").endswith((".csv", ".parquet")):
            assert node["preview"]["columns"][0] != "data", node["name"]
        seen.add(node.get("preview_type"))
    assert seen >= {"PlotlyPreview", "TablePreview", "JSONPreview"}


def test_the_site_holds_no_credentials(site):
    assert not [file for file in site.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]


def shown(page, kind):
    page.wait_for_selector(f".pipeline-node--{kind}")
    return set(page.locator(f".pipeline-node--{kind} text").all_text_contents())


def test_the_site_opens_on_the_stages_in_legible_text(address, visit):
    page = visit(address, within=address)
    assert shown(page, "modularPipeline") == STAGES - {"export"}
    page.wait_for_function(
        """[...document.querySelectorAll(".pipeline-node text")].every((text) => {
          const box = text.getBoundingClientRect();
          const size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
          const uncovered = document.elementFromPoint(box.x + 2, box.y + 2)?.closest(".pipeline-node");
          return size >= 11 && uncovered && box.bottom < innerHeight && box.right < innerWidth;
        })"""
    )
    assert (page.errors, page.refused) == ([], [])


def test_the_manuals_links_work_one_after_another(address, visit):
    stages, nodes, datasets = re.findall(r"^\| `(\?pid=.*?)`", MANUAL.read_text(encoding="utf-8"), re.M)
    page = visit(address, within=address)
    for link in (datasets, nodes, stages, datasets, stages, nodes, ""):
        page.wait_for_load_state("networkidle")  # leaving would abort a request, which logs an error
        page.goto(address + link)
        if link in (stages, ""):
            assert {"training", "report"} <= shown(page, "modularPipeline")
        else:
            assert {"ingest", "train", "map_reward"} <= shown(page, "task")
            assert "write_report" not in shown(page, "task")
        assert bool(page.locator(".pipeline-node--data").count()) == (link == datasets)
    assert (page.errors, page.refused) == ([], [])


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_a_figures_text_stands_out_in_either_theme(address, visit, theme):
    page = visit(f"{address}?pid=__default__&sn=report.leaderboard_figure", within=address)
    if theme == "light":
        page.get_by_label("Change to light theme").click()
    plot = page.locator(".pipeline-metadata .js-plotly-plot").first
    plot.locator(".annotation-text").first.wait_for(state="attached")
    fills = plot.locator("text").evaluate_all("(texts) => texts.map((text) => text.style.fill)")
    assert set(fills) == {"rgb(255, 255, 255)" if theme == "dark" else "rgb(0, 0, 0)"}
    assert (page.errors, page.refused) == ([], [])
