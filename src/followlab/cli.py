"""The `followlab` command. Kedro imports this module too, so each command imports what it needs."""

from __future__ import annotations

import json
import shlex
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from followlab.core.errors import InputError

if TYPE_CHECKING:
    from followlab.workflow.runs.records import RunRecord

cli = click.Group("followlab")  # Kedro requires this group of additions to its own commands; we have none

FOLDER = click.Path(file_okay=False, path_type=Path)
out_option = click.option("--out", type=FOLDER, help="The data root, if the runs were given `out=`.")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        from followlab.workflow.console.terminal import escape_unencodable

        escape_unencodable()
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands)
@click.version_option(package_name="followlab")
def main() -> None:
    """Set up, fetch data and look after runs. `kedro run` does the analysis."""


@main.command()
@click.argument("folder", type=FOLDER)
def init(folder: Path) -> None:
    """Make FOLDER a working folder, with conf and the demo data. Nothing is overwritten."""
    from kedro.utils import is_kedro_project

    from followlab.starter import WRITTEN, make_working_folder

    made, kept = make_working_folder(folder)
    click.echo(
        f"Added {len(made)} files to {folder}" + (f"; kept {len(kept)} that were there." if kept else ".")
    )
    if not is_kedro_project(folder):
        raise InputError(f"Add this to your {folder / 'pyproject.toml'}:\n\n{WRITTEN['pyproject.toml']}")
    click.echo("In that folder, try: kedro run --pipeline=train_iqlearn")


@main.command()
@click.argument("source")
@click.argument("sets", nargs=-1)
@click.option("--to", "folder", type=FOLDER, help="Where to put it; data/01_raw/SOURCE by default.")
@click.option("--accept-licence", is_flag=True, help="Accept the data's licence without being asked.")
def download(source: str, sets: tuple[str, ...], folder: Path | None, accept_licence: bool) -> None:
    """Fetch the public data of SOURCE, or only the named SETS of it, and verify the checksums."""
    from kedro.utils import find_kedro_project

    from followlab.core.progress import listening
    from followlab.sources.download.fetch import download
    from followlab.workflow.console.terminal import Terminal

    def accept(licence: str) -> bool:
        click.echo(licence)
        return accept_licence or click.confirm("Do you accept these terms?")

    raw = " " + shlex.quote(f"--params=raw={folder.resolve()}") if folder else ""
    folder = folder or (find_kedro_project(Path.cwd()) or Path()) / "data" / "01_raw" / source
    with Terminal() as terminal, listening(terminal.show):
        checks = download(source, folder, accept, sets)
    click.echo("\n".join(checks))
    click.echo(f"The files are in {folder}. Next: kedro run --env={source}{raw}")


@main.command()
@click.option("--env", help="The source; demo by default.")
def parameters(env: str | None) -> None:
    """Print every parameter with the value that a run would use."""
    import yaml

    from followlab.project import open_session

    values = open_session(env).load_context().config_loader["parameters"]
    # Kedro reads YAML as UTF-8, so in any other encoding only YAML's own escapes would be read back right.
    utf8 = sys.stdout.encoding.lower() == "utf-8"
    click.echo(yaml.safe_dump(values, sort_keys=False, allow_unicode=utf8, default_flow_style=None))


@main.command()
@click.option("--env", help="The source; demo by default.")
@click.option("--name", help="The name, if the runs were given `name=`.")
@out_option
def lineage(env: str | None, name: str | None, out: Path | None) -> None:
    """Write the kedro-viz lineage, with previews, as a static site in build/."""
    from followlab.lineage import build_site

    given = {"name": name, "out": out and str(out.expanduser().resolve())}
    site = build_site(env, **{key: value for key, value in given.items() if value})
    click.echo(f"To view it: python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(site))}")
    click.echo("The overview is then at http://127.0.0.1:8000/?types=nodes")


@main.group(invoke_without_command=True)
@out_option
@click.pass_context
def runs(context: click.Context, out: Path | None) -> None:
    """List the runs. A subcommand's RUN is any part of an id that only one run has, or `last`."""
    from followlab.workflow.runs.history import all_runs

    if context.invoked_subcommand:
        context.obj = out
        return
    found = all_runs(root := _data_root(out))
    for run_id, records in found:
        run = records.run(run_id)
        ran = f"ran {sum(node.ran for node in run.nodes.values())} of {len(run.nodes)}"
        click.echo(f"{run.id}  {run.name:<16} {run.title:<18} {run.status:<11} {ran}")
    if not found:
        click.echo(f"There is no run in {root}.")


@runs.command()
@click.argument("run")
@out_option
def show(run: str, out: Path | None) -> None:
    """Print the full record of RUN as JSON."""
    click.echo(json.dumps(_find(run, out), indent=2, default=vars))


@runs.command()
@click.argument("old")
@click.argument("new")
@out_option
def diff(old: str, new: str, out: Path | None) -> None:
    """Show what differs between the runs OLD and NEW."""
    from followlab.workflow.runs.history import compare_runs

    sections = compare_runs(_find(old, out), _find(new, out))
    _print_sections(sections)
    if not sections:
        click.echo("Nothing differs.")


@runs.command()
@click.argument("run")
@out_option
@click.option("--raw", type=click.Path(exists=True, path_type=Path), help="Where its raw data lies now.")
@click.option("--scheduler", help="The address of a Dask scheduler.")
def repeat(run: str, out: Path | None, raw: Path | None, scheduler: str | None) -> None:
    """Compute RUN again from its raw files, and check that the results match."""
    from followlab.repeat import repeat
    from followlab.workflow.runs.matching import SHOWS_CLOCK

    result = repeat(_find(run, out), _data_root(out), raw, scheduler)
    click.echo()
    _print_sections({f"{title}, unlike then": lines for title, lines in result.changes.items()})
    for verdict, count in Counter(
        v for n, v in result.verdicts.items() if n not in result.mismatches
    ).items():
        names = [name for name in result.verdicts if result.verdicts[name] == verdict == SHOWS_CLOCK]
        click.echo(
            f"{count} of {len(result.verdicts)} outputs {verdict}" + "".join(f"\n  {n}" for n in names)
        )
    if result.mismatches:
        _print_sections({"Mismatches": [f"{name}: {why}" for name, why in result.mismatches.items()]})
        raise click.ClickException("The results do not match.")
    click.echo("The results match.")


@main.command()
@out_option
@click.option(
    "--keep", type=click.IntRange(1), default=3, show_default=True, help="Last runs to keep per name."
)
@click.option(
    "--keep-run", "pinned", multiple=True, metavar="RUN", help="Keep this run too; may be repeated."
)
@click.option("--yes", is_flag=True, help="Delete without asking.")
def prune(out: Path | None, keep: int, pinned: tuple[str, ...], yes: bool) -> None:
    """Show the stored versions that no kept run needs, and delete them if you confirm. Your files stay."""
    from rich.filesize import decimal

    from followlab.workflow.runs.prune import delete, unneeded
    from followlab.workflow.runs.records import Records

    names = Records.all_in(root := _data_root(out))
    with ExitStack() as locks:
        for records in names:
            locks.enter_context(records.locked(click.echo))
        old = unneeded(names, keep, [_find(run, out).id for run in pinned])
        sizes = {path: sum(file.stat().st_size for file in files) for path, files in old.items()}
        if not sizes:
            click.echo("There is nothing to prune.")
            return
        for folder, count in Counter(path.parent for path in sizes).items():
            size = sum(size for path, size in sizes.items() if path.parent == folder)
            click.echo(f"{decimal(size):>10}  {count:>4} in {folder.relative_to(root)}")
        total = f"{len(sizes)} old versions and files ({decimal(sum(sizes.values()))})"
        if not yes:
            click.confirm(f"Delete these {total} from {root}?", abort=True)
        for path, files in old.items():
            delete(path, files)
    click.echo(f"Deleted {total}.")


def _data_root(out: Path | None) -> Path:
    if given := out or click.get_current_context().obj:
        return given.expanduser().resolve()
    from followlab.project import open_session

    context = open_session().load_context()
    return context.located(context.config_loader.parameters.out)


def _find(run: str, out: Path | None) -> RunRecord:
    from followlab.workflow.runs.history import find_run

    return find_run(_data_root(out), run)


def _print_sections(sections: dict[str, list[str]]) -> None:
    for title, lines in sections.items():
        click.echo("\n  ".join([f"{title}:", *lines]))
