"""The lineage as a static kedro-viz site."""

import inspect
import logging
import re
import warnings
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any

from kedro.pipeline import Node, Pipeline

from followlab.project import open_session, project_folder

# kedro-viz remembers the last view, so an address names all that it depends on.
OVERVIEW = "?pid=__default__&types=nodes&expandAllPipelines=false"
# The site's root leads to the overview, which kedro-viz's hints and minimap would cover on a first visit.
OPENING = f"""<script>
  if (!location.search) history.replaceState(null, "", "{OVERVIEW}");
  localStorage.KedroViz ??= JSON.stringify({{showFeatureHints: false, visible: {{miniMap: false}}}});
</script>"""


class StagedNode(Node):
    """A node as the site shows it: folded into its stage's box, under the name by which Kedro runs it.

    A real namespace would rename it. Without the boxes, the models side by side are too wide to read.
    """

    def __init__(self, node: Node) -> None:
        vars(self).update(vars(node))
        self.original = node

    @property
    def name(self) -> str:
        return self.original.name

    @property
    def namespace(self) -> str | None:
        # Tags name stages. Of several, its own is the one that its namespace or its module names.
        homes = (
            self.original.namespace,
            *getattr(self.func, "__module__", "").split("."),
            *sorted(self.tags),
        )
        stage = next((home for home in homes if home in self.tags), None)
        return ".".join(filter(None, dict.fromkeys([stage, self.original.namespace]))) or None

    @property  # type: ignore[misc]  # nothing sets it on a node that is only shown
    def func(self) -> Callable[..., Any]:
        """Unwrapped, so that the path beside its code is its own."""
        return inspect.unwrap(self.original.func)


def build_site(env: str | None = None, **parameters: Any) -> Path:
    """As `kedro viz build --include-previews`, for any source, `name=` and `out=`. Returns the folder."""
    with warnings.catch_warnings(action="ignore"):  # of kedro-viz's use of FastAPI
        from kedro_viz.api.rest.responses.metadata import MetadataAPIResponse, get_metadata_response
        from kedro_viz.data_access import data_access_manager
        from kedro_viz.integrations.deployment.local_deployer import LocalDeployer
        from kedro_viz.integrations.kedro.data_loader import load_data
        from kedro_viz.server import populate_data

    # It would miss the log of its own hooks, which are off, and ask for a `kedro run`.
    logging.getLogger("kedro_viz.api.rest.responses.run_events").setLevel(logging.ERROR)
    open_session(env, **parameters).load_context()  # a mistake gets its message here
    with chdir(folder := project_folder()):
        catalog, pipelines, extras = load_data(folder, env=env, extra_params=parameters)
        staged = {name: Pipeline(map(StagedNode, pipeline.nodes)) for name, pipeline in pipelines.items()}
        populate_data(data_access_manager, catalog, staged, extras)
        LocalDeployer().deploy(is_all_previews_enabled=True)
    site = folder / "build"
    # kedro-viz 12.5 asks every site for this file, but only its server provides it.
    metadata = MetadataAPIResponse.model_validate(get_metadata_response(), from_attributes=True)
    (site / "api/metadata").write_text(metadata.model_dump_json(), encoding="utf-8")
    page = (site / "index.html").read_text(encoding="utf-8")
    offline = re.sub(r'<link[^>]*href="https:[^>]*>', "", page)  # its web fonts
    (site / "index.html").write_text(offline.replace("</head>", f"{OPENING}</head>"), encoding="utf-8")
    return site
