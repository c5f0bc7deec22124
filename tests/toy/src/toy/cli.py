from followlab.cli import cli, run  # noqa: F401
