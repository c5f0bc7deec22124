"""The lineage as kedro-viz shows it."""

import json
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from followlab.learning.registry import ALGORITHMS
from followlab.pipelines import models

pytestmark = pytest.mark.slow

LAYERS = ["raw", "intermediate", "primary", "feature", "model input", "models", "model output", "reporting"]


@pytest.fixture(scope="module")
def site(demo_run):
    subprocess.run([Path(sys.executable).with_name("followlab"), "lineage"], cwd=demo_run.path, check=True)
    return demo_run.path / "build"


@pytest.fixture(scope="module")
def graph(site):
    graph = json.loads((site / "api/main").read_bytes())
    nodes = {node["id"]: node for node in graph["nodes"] if node["type"] in ("task", "data")}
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


def test_every_table_and_figure_of_the_run_has_a_preview(graph, site):
    viewers = {"Table": "TablePreview", "Partitioned": "TablePreview", "Figure": "PlotlyPreview"}
    seen = set()
    for node in graph["nodes"].values():
        if viewer := viewers.get((node.get("dataset_type") or "").split(".")[-1]):
            details = json.loads((site / "api/nodes" / node["id"]).read_bytes())
            assert details.get("preview") and details["preview_type"] == viewer, node["name"]
            seen.add(viewer)
    assert seen == set(viewers.values())


def test_the_site_folds_each_algorithm_and_shows_previews(address, visit):
    page = visit(address, within=address)
    page.wait_for_selector(".pipeline-node--modularPipeline")
    boxes = page.locator(".pipeline-node--modularPipeline text").all_text_contents()
    assert set(models.boxes(ALGORITHMS)) <= set(boxes)
    assert page.locator(".pipeline-layer-name").all_text_contents() == LAYERS

    def click(name):
        page.locator(".pipeline-node").get_by_text(name, exact=True).dispatch_event("click")

    click("leaderboard")
    page.wait_for_selector(".pipeline-metadata th:text-is('rmspe_gap')", state="attached")
    click("iqlearn.reward_maps_figure")
    page.wait_for_selector(".pipeline-metadata .heatmaplayer image", state="attached")

    assert all(url.startswith("https://fonts.googleapis.com/") for url in page.refused)
    assert page.errors == []
