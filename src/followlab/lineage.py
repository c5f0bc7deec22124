"""The lineage as a static kedro-viz site."""

import logging
import warnings
from contextlib import chdir
from pathlib import Path
from typing import Any

from followlab.project import open_session, project_folder


def build_site(env: str | None = None, **parameters: Any) -> Path:
    """As `kedro viz build --include-previews`, for any source, `name=` and `out=`. Returns the folder."""
    with warnings.catch_warnings(action="ignore"):  # of kedro-viz's use of FastAPI
        from kedro_viz.api.rest.responses.metadata import MetadataAPIResponse, get_metadata_response
        from kedro_viz.integrations.deployment.local_deployer import LocalDeployer
        from kedro_viz.server import load_and_populate_data

    # It would miss the log of its own hooks, which are off, and ask for a `kedro run`.
    logging.getLogger("kedro_viz.api.rest.responses.run_events").setLevel(logging.ERROR)
    open_session(env, **parameters).load_context()  # a mistake gets its message here
    with chdir(folder := project_folder()):
        load_and_populate_data(folder, env=env, extra_params=parameters)
        LocalDeployer().deploy(is_all_previews_enabled=True)
    # kedro-viz 12.5 asks every site for this file, but only its server provides it.
    metadata = MetadataAPIResponse.model_validate(get_metadata_response(), from_attributes=True)
    (folder / "build/api/metadata").write_text(metadata.model_dump_json(), encoding="utf-8")
    return folder / "build"
