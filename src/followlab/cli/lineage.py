"""`followlab lineage`."""

import shlex

import click

from followlab.cli.options import env_option, out_option
from followlab.lineage import build_site


@click.command()
@env_option
@click.option("--name", help="The name, if the runs were given `name=`.")
@out_option
def lineage(env: str | None, name: str | None, out: str | None) -> None:
    """Write the kedro-viz lineage, with previews, as a static site in build/."""
    given = {"name": name, "out": out}
    site = build_site(env, **{key: value for key, value in given.items() if value})
    click.echo(f"To view it: python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(site))}")
    click.echo("The overview is then at http://127.0.0.1:8000/")
