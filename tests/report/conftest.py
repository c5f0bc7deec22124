import os
import shutil
import subprocess
import sys

import pytest
import yaml
from playwright.sync_api import sync_playwright

from followlab.cli.scaffold import make_project

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NEURAL = ("lstm", "gail", "airl", "iqlearn", "ppo", "sac", "grpo", "adaptive")
TINY_BUDGETS = {
    "groups": ["all"],
    "idm": {"generations": 10, "event_fits": 5},
    **{model: {"rounds": 2, "checks": 2, "windows": 16} for model in NEURAL},
    "pareto": {"max_steps": 5000, "compared_steps": 3000, "resamples": 20, "spacing": {"steps": 50}},
    "stress": {"cars": 10},
    "leaders": {"refits": 2, "rounds": 1},
    "report": {"explorer_events": 20},
}


class WorkingFolder:
    def __init__(self, path):
        self.path = path

    def kedro(self, *arguments):
        command = [sys.executable, "-m", "kedro", *arguments]
        done = subprocess.run(
            command, cwd=self.path, capture_output=True, text=True, env=os.environ | {"COLUMNS": "200"}
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def newest(self, name):
        return max(self.path.glob(f"data/0*/demo/{name}/*/{name.split('/')[-1]}"))


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """A working folder in which `kedro run` has run on demo, with tiny budgets; `.printed` is its output."""
    folder = WorkingFolder(tmp_path_factory.mktemp("demo_run"))
    make_project(folder.path)
    (folder.path / "conf/base/parameters.yml").write_text(yaml.safe_dump(TINY_BUDGETS))
    folder.printed = folder.kedro("run")
    return folder


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a page that may load only what starts with `within`. It collects `.errors` and `.refused`."""
    context = browser.new_context(viewport={"width": 1366, "height": 768}, service_workers="block")
    context.set_default_timeout(120_000)

    def open_page(url, within):
        page = context.new_page()
        page.errors, page.refused = [], []

        def guard(route):
            if route.request.url.startswith(within):
                route.continue_()
            else:
                page.refused.append(route.request.url)
                route.abort()

        def note(message):
            if message.type == "error" and message.location["url"] not in page.refused:
                page.errors.append(f"{message.text} at {message.location['url']}")

        context.route("**/*", guard)
        page.on("console", note)
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.goto(url)
        return page

    yield open_page
    context.close()
