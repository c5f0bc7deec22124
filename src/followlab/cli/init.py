"""`followlab init`."""

from pathlib import Path

import click
from kedro.utils import is_kedro_project

from followlab.cli.migration import update_project
from followlab.cli.options import FOLDER
from followlab.cli.scaffold import KEDRO_TABLE, make_project, package_name
from followlab.core.errors import InputError


@click.command()
@click.argument("folder", type=FOLDER, required=False)
@click.option("--update", is_flag=True, help="Bring the folder of an older followlab up to date.")
def init(folder: Path | None, update: bool) -> None:
    """Make FOLDER a Kedro project that builds on followlab. Your own files and edits stay.

    With --update, FOLDER is the current one by default.
    """
    if folder is None and not update:
        raise click.UsageError("Name the FOLDER to make.")
    folder = folder or Path()
    if update:
        if not is_kedro_project(folder):
            raise InputError(f"{folder.resolve()} is no working folder. Make one with `followlab init DIR`.")
        for change in update_project(folder):
            click.echo(change)
    made, kept = make_project(folder, examples=not update)
    click.echo(
        f"Added {len(made)} files to {folder}" + (f"; kept {len(kept)} that were there." if kept else ".")
    )
    if not is_kedro_project(folder):
        table = KEDRO_TABLE.format(package=package_name(folder))
        raise InputError(f"Add this to your {folder / 'pyproject.toml'}:\n\n{table}")
    click.echo("In that folder, try: kedro run --pipeline=train_iqlearn")
