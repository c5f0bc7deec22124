"""`followlab download`."""

import shlex
from pathlib import Path

import click
from kedro.utils import find_kedro_project

from followlab.cli.options import FOLDER
from followlab.core.progress import listening
from followlab.sources.download import fetch
from followlab.workflow.console.terminal import Terminal


@click.command()
@click.argument("source")
@click.argument("sets", nargs=-1)
@click.option("--to", "folder", type=FOLDER, help="Where to put it; data/01_raw/SOURCE by default.")
@click.option("--accept-licence", is_flag=True, help="Accept the data's licence without being asked.")
def download(source: str, sets: tuple[str, ...], folder: Path | None, accept_licence: bool) -> None:
    """Fetch the public data of SOURCE, or only the named SETS of it, and verify the checksums."""

    def accept(licence: str) -> bool:
        click.echo(licence)
        return accept_licence or click.confirm("Do you accept these terms?")

    raw = " " + shlex.quote(f"--params=raw={folder.resolve()}") if folder else ""
    folder = folder or (find_kedro_project(Path.cwd()) or Path()) / "data" / "01_raw" / source
    with Terminal() as terminal, listening(terminal.show):
        checks = fetch.download(source, folder, accept, sets)
    click.echo("\n".join(checks))
    click.echo(f"The files are in {folder}. Next: kedro run --env={source}{raw}")
