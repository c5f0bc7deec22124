"""`python -m followlab` is `kedro run`, as for any packaged Kedro project."""

import sys
from typing import Any

from kedro.framework.cli.utils import find_run_command
from kedro.framework.project import configure_project


def main(*arguments: Any, package: str = "followlab", **options: Any) -> Any:
    configure_project(package)
    return find_run_command(package)(*arguments, **{"standalone_mode": not hasattr(sys, "ps1")} | options)


if __name__ == "__main__":
    main()
