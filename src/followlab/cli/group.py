"""The `followlab` command."""

from typing import Any

import click

from followlab.cli import download, init, lineage, parameters, prune, runs
from followlab.cli.options import one_message
from followlab.workflow.console.terminal import escape_unencodable


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        escape_unencodable()
        with one_message():
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    commands=[download.download, init.init, lineage.lineage, parameters.parameters, prune.prune, runs.runs],
)
@click.version_option(package_name="followlab")
def main() -> None:
    """Set up, fetch data and look after runs. `kedro run` does the analysis."""
