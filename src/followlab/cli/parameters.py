"""`followlab parameters`."""

import sys

import click
import yaml

from followlab.cli.options import env_option
from followlab.project import open_session


@click.command()
@env_option
def parameters(env: str | None) -> None:
    """Print every parameter with the value that a run would use."""
    values = open_session(env).load_context().config_loader["parameters"]
    # Kedro reads YAML as UTF-8, so in any other encoding only YAML's own escapes would be read back right.
    utf8 = sys.stdout.encoding.lower() == "utf-8"
    click.echo(yaml.safe_dump(values, sort_keys=False, allow_unicode=utf8, default_flow_style=None))
