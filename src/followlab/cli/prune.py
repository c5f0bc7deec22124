"""`followlab prune`."""

from collections import Counter
from contextlib import ExitStack

import click
from rich.filesize import decimal

from followlab.cli.options import out_option, root_of
from followlab.core.paths import relative
from followlab.workflow.runs.history import find_run
from followlab.workflow.runs.prune import delete, unneeded
from followlab.workflow.runs.records import Records


@click.command()
@out_option
@click.option(
    "--keep", type=click.IntRange(1), default=3, show_default=True, help="Last runs to keep per name."
)
@click.option(
    "--keep-run", "pinned", multiple=True, metavar="RUN", help="Keep this run too; may be repeated."
)
@click.option("--yes", is_flag=True, help="Delete without asking.")
def prune(out: str | None, keep: int, pinned: tuple[str, ...], yes: bool) -> None:
    """Show the stored versions that no kept run needs, and delete them if you confirm. Your files stay."""
    names = Records.all_in(root := root_of(out))
    with ExitStack() as locks:
        for records in names:
            locks.enter_context(records.locked(click.echo))
        old = unneeded(names, keep, [find_run(root, run).id for run in pinned])
        sizes = {path: sum(file.stat().st_size for file in files) for path, files in old.items()}
        if not sizes:
            click.echo("There is nothing to prune.")
            return
        for folder, count in Counter(path.parent for path in sizes).items():
            size = sum(size for path, size in sizes.items() if path.parent == folder)
            click.echo(f"{decimal(size):>10}  {count:>4} in {relative(folder, root)}")
        total = f"{len(sizes)} old versions and files ({decimal(sum(sizes.values()))})"
        if not yes:
            click.confirm(f"Delete these {total} from {root}?", abort=True)
        for path, files in old.items():
            delete(path, files)
    click.echo(f"Deleted {total}.")
