"""Kedro's `run` command, with lists in `--params`, and one message for a mistake."""

import copy
import re
from typing import Any

import click
from kedro.framework.cli.project import run as kedro_run
from kedro.framework.project import pipelines
from omegaconf import OmegaConf
from yaml import YAMLError

from followlab.cli.options import one_message
from followlab.workflow.config import hide_kedro_warnings
from followlab.workflow.runs.selection import check_request

_PARAMS = next(option for option in kedro_run.params if option.name == "params")


def _with_lists(context: click.Context, option: click.Parameter, text: Any) -> Any:
    """Kedro would split `models=[idm,lstm]` at its comma."""
    assert _PARAMS.callback
    if not isinstance(text, str) or not re.search(r"=\[[^]]*,", text):
        return _PARAMS.callback(context, option, text)
    items = [item.strip() for item in re.split(r",(?![^[]*\])", text) if item.strip()]
    try:
        return OmegaConf.to_container(OmegaConf.from_dotlist(items))
    except YAMLError as error:
        raise click.BadParameter(f"a list has the form name=[a,b]: {error}") from None


def _run(pipeline: str | None, **options: Any) -> Any:
    assert kedro_run.callback
    if pipeline and not options["pipelines"]:  # the spelling of our manual, of which Kedro would warn
        pipeline, options["pipelines"] = None, [pipeline]
    hide_kedro_warnings()
    with one_message():
        check_request(pipelines, options["pipelines"], options)
        return kedro_run.callback(pipeline=pipeline, **options)


_params = copy.copy(_PARAMS)
_params.callback = _with_lists
run = click.Command(
    "run",
    callback=_run,
    params=[_params if option is _PARAMS else option for option in kedro_run.params],
    help="Run the pipeline's stale nodes.",
)
cli = click.Group("followlab", commands=[run])
