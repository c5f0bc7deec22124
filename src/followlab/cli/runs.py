"""`followlab runs`."""

import json
from collections import Counter
from pathlib import Path

import click
import pandas as pd

from followlab.cli.options import absolute, out_option, root_of
from followlab.core.errors import InputError, Unavailable
from followlab.core.spreadsheet import to_csv
from followlab.project import load_as_of, open_session
from followlab.workflow.console.printed_table import print_table
from followlab.workflow.console.terminal import open_console
from followlab.workflow.datasets.files import atomically
from followlab.workflow.runs.history import all_runs, changed_parameters, compare_runs, find_run
from followlab.workflow.runs.matching import OUTSIDE, SHOWS_CLOCK
from followlab.workflow.runs.records import RunRecord

PAIRED = ["model", "group", "events", "mse_gap_old", "mse_gap_new", "mse_gap_difference", "real"]
PAIRED += ["rmspe_gap_old", "rmspe_gap_new", "rmspe_gap_difference"]


@click.group(invoke_without_command=True)
@out_option
@click.pass_context
def runs(context: click.Context, out: str | None) -> None:
    """List the runs. A subcommand's RUN is any part of an id that only one run has, or `last`."""
    if context.invoked_subcommand:
        context.obj = out
        return
    found = all_runs(root := root_of(out))
    for run_id, records in found:
        run = records.run(run_id)
        ran = f"ran {sum(node.ran for node in run.nodes.values())} of {len(run.nodes)}"
        click.echo(f"{run.id}  {run.name:<16} {run.title:<18} {run.status:<11} {ran}")
    if not found:
        click.echo(f"There is no run in {root}.")


@runs.command()
@click.argument("run")
@out_option
def show(run: str, out: str | None) -> None:
    """Print the full record of RUN as JSON."""
    click.echo(json.dumps(_find(run, out), indent=2, default=vars))


@runs.command()
@click.argument("old")
@click.argument("new")
@out_option
def diff(old: str, new: str, out: str | None) -> None:
    """Show what differs between the runs OLD and NEW."""
    sections = compare_runs(_find(old, out), _find(new, out))
    _print_sections(sections)
    if not sections:
        click.echo("Nothing differs.")


@runs.command()
@click.argument("run")
@out_option
@click.option("--raw", callback=absolute, help="Where its raw data lies now.")
@click.option("--scheduler", help="The address of a Dask scheduler.")
def repeat(run: str, out: str | None, raw: str | None, scheduler: str | None) -> None:
    """Compute RUN again from its raw files, and check that the results match."""
    from followlab.workflow.runs.repeat import repeat  # brings in Kedro's project, which configures logging

    record = _find(run, out)
    result = repeat(record, open_session(record.env).load_context(), root_of(out), raw, scheduler)
    click.echo()
    _print_sections({f"{title}, unlike then": lines for title, lines in result.changes.items()})
    for verdict, count in Counter(
        v for n, v in result.verdicts.items() if n not in result.mismatches
    ).items():
        names = [
            name for name in result.verdicts if result.verdicts[name] == verdict in (SHOWS_CLOCK, OUTSIDE)
        ]
        click.echo(
            f"{count} of {len(result.verdicts)} outputs {verdict}" + "".join(f"\n  {n}" for n in names)
        )
    if result.mismatches:
        _print_sections({"Mismatches": [f"{name}: {why}" for name, why in result.mismatches.items()]})
        raise click.ClickException("The results do not match.")
    click.echo("Those compared match." if OUTSIDE in result.verdicts.values() else "The results match.")


@runs.command()
@click.argument("old")
@click.argument("new")
@out_option
@click.option("--csv", type=click.Path(dir_okay=False, path_type=Path), help="Also write the table here.")
def compare(old: str, new: str, out: str | None, csv: Path | None) -> None:
    """Give the scores of the runs OLD and NEW on the test events that they share, and NEW less OLD."""
    from followlab.scoring.paired import paired_scores  # brings in torch

    root, records = root_of(out), [_find(run, out) for run in (old, new)]
    scores = []
    for run in records:
        tables = [load_as_of(run, name, root) for name in run.datasets if name.endswith(".event_scores")]
        if not (tables := [table for table in tables if not isinstance(table, Unavailable)]):
            raise InputError(f"Run {run.id} ({run.title}) scored no model.")
        scores.append(pd.concat(tables, ignore_index=True))
    table = paired_scores(*scores)
    _print_sections({"Parameters": changes} if (changes := changed_parameters(*records)) else {})
    click.echo("On the shared test events. A difference is NEW less OLD, with simultaneous 95% intervals.")
    print_table(open_console(), table, PAIRED, rest="--csv also gives")
    if csv:
        with atomically(csv) as unfinished:
            unfinished.write_bytes(to_csv(table).encode())


def _find(run: str, out: str | None) -> RunRecord:
    return find_run(root_of(out), run)


def _print_sections(sections: dict[str, list[str]]) -> None:
    for title, lines in sections.items():
        click.echo("\n  ".join([f"{title}:", *lines]))
