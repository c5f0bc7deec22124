"""What the commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from followlab.core.errors import InputError
from followlab.core.paths import without_file_scheme
from followlab.project import data_root
from followlab.workflow.console.terminal import printable

FOLDER = click.Path(file_okay=False, path_type=Path)
env_option = click.option("--env", help="The source; demo by default.")


def absolute(context: click.Context, option: click.Parameter, place: str | None) -> str | None:
    """On the command line a path is relative to the current folder, and in parameters to the project's."""
    if place is None or "://" in (place := without_file_scheme(place)):
        return place
    return str(Path(place).resolve())


out_option = click.option("--out", callback=absolute, help="The data root, if the runs were given `out=`.")


def root_of(out: str | None) -> Path:
    """`out` may also have been given to the command's group."""
    return data_root(out or click.get_current_context().obj)


@contextmanager
def one_message() -> Iterator[None]:
    """A user's mistake needs no traceback."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (InputError, OSError) as error:
        raise click.ClickException(printable(str(error))) from None
